package dev.dibs.trigger.lambda;

/** An invocation's response, and whether due jobs are to be pushed before it is returned. */
final class Answer {
  private final byte[] json;
  private final boolean pushes;

  Answer(byte[] json, boolean pushes) {
    this.json = json;
    this.pushes = pushes;
  }

  byte[] json() {
    return json;
  }

  boolean pushes() {
    return pushes;
  }
}
