package dev.dibs.fault.check;

import dev.dibs.fault.Time;
import org.jspecify.annotations.Nullable;

/**
 * What a worker saw of one receipt. Times are from {@link Time}.
 *
 * @param serial sent as the job's result, so the database can say which receipt completed it
 * @param granted when the claim's reply came
 * @param leaseEnd the earliest that the lease can have ended
 * @param endAsked when the worker first tried to end the claim
 * @param endAnswered when it had a definite answer
 */
public record Hold(
    long serial,
    long job,
    String queue,
    String executor,
    @Nullable Step step,
    long granted,
    long leaseEnd,
    long endAsked,
    long endAnswered,
    Ending ending) {

  public record Step(String workflow, String name, boolean undo) {}

  public enum Ending {
    COMPLETED,
    FAILED,
    FAILED_WITHOUT_EFFECT,
    RELEASED,
    /** Refused with claim_lost. */
    LOST,
    /** The worker walked away, or cannot know whether its release came first. */
    UNKNOWN
  }

  /**
   * The receipt held its job from {@code granted} to this time, whatever else happened. An accepted
   * ending proves that the claim was never reaped; otherwise only the lease vouches for it.
   */
  long heldUntil() {
    boolean accepted = ending != Ending.LOST && ending != Ending.UNKNOWN;
    return accepted ? endAsked : Math.min(endAsked, leaseEnd);
  }
}
