package dev.dibs.bench.report;

/** A bound that a figure or a ratio should keep. */
public record Target(double bound, boolean isFloor) {
  public static Target atLeast(double bound) {
    return new Target(bound, true);
  }

  public static Target atMost(double bound) {
    return new Target(bound, false);
  }

  boolean metBy(double value) {
    return isFloor ? value >= bound : value <= bound;
  }
}
