package dev.dibs.push.exchange;

import dev.dibs.api.json.Json;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How one delivery ended. */
public sealed interface Outcome {
  /** The receiver answered 2xx. */
  record Accepted(@Nullable Json result) implements Outcome {}

  /** The receiver answered with another status. */
  record Refused(int status, String error, @Nullable Duration retryIn) implements Outcome {}

  /** There was no usable reply. */
  record Broken(String error, Reach reach) implements Outcome {}

  /** How far a broken delivery got. */
  enum Reach {
    /** There was no connection, so the receiver cannot have seen the job. */
    NONE,
    /** The receiver hung up, as it does when it crashes. */
    HUNG_UP,
    /** The receiver replied, with a result that cannot be stored. */
    REPLIED
  }

  /** The reply did not arrive, whole, in time. */
  record TimedOut(String error) implements Outcome {}

  /** This instance is stopping or out of time, which is not the job's fault. */
  record Abandoned(boolean connected) implements Outcome {}

  /** Its name in the metrics. */
  default String label() {
    if (this instanceof Accepted) {
      return "accepted";
    } else if (this instanceof TimedOut) {
      return "timed_out";
    }
    return this instanceof Abandoned ? "abandoned" : "failed";
  }
}
