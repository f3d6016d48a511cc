package dev.dibs.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.client.api.DibsException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;

/** Which calls may be repeated, and how long to leave between tries. */
public final class Retries {
  private static final String INTERRUPTED = "interrupted";
  private static final long LONGEST_BACKOFF_MILLIS = 2000;
  private static final Set<String> ALWAYS_REPEATABLE =
      Set.of(
          "preview-schedule",
          "verify-ledger",
          "check-database",
          "fail",
          "heartbeat",
          "checkpoint",
          "set-progress",
          "signal-workflow",
          "set-queue",
          "set-schedule",
          "pause-schedule",
          "resume-schedule",
          "cancel-job",
          "cancel-workflow",
          "tick",
          "reap");

  private Retries() {}

  /**
   * Makes the call until it succeeds, or until {@code again} says no to a failure and the number of
   * tries so far.
   */
  public static JsonNode run(Supplier<JsonNode> call, BiPredicate<DibsException, Integer> again) {
    boolean mayHaveWritten = false;
    for (int tries = 1; ; tries++) {
      try {
        return call.get();
      } catch (DibsException failure) {
        // A later try that wrote nothing says nothing of an earlier one that may have.
        boolean hidesAWrite = mayHaveWritten && !failure.outcomeUnknown();
        mayHaveWritten |= failure.outcomeUnknown();
        if (wasInterrupted(failure)) {
          throw interrupted(mayHaveWritten);
        } else if (!again.test(failure, tries)) {
          throw hidesAWrite && isPassing(failure) ? unknown(failure) : failure;
        }
        try {
          Thread.sleep(backoffMillis(failure, tries));
        } catch (InterruptedException e) {
          throw interrupted(mayHaveWritten);
        }
      }
    }
  }

  /** Whether the same call may succeed later. */
  public static boolean isPassing(DibsException failure) {
    return failure.code().equals("unavailable")
        || (isPassing(failure.status()) && !wasInterrupted(failure));
  }

  /** Whether the server said that it had no time for the call, and wrote nothing. */
  public static boolean isBusy(String code) {
    return code.equals("timeout") || code.equals("overloaded");
  }

  public static boolean wasInterrupted(DibsException failure) {
    return failure.code().equals(INTERRUPTED);
  }

  /** Whether the call has its effect once, however often it is made. */
  public static boolean isRepeatable(String function, JsonNode request) {
    return switch (function) {
      case "enqueue" -> holdsItsKey(request);
      case "enqueue-batch" -> all(request.path("jobs"), Retries::holdsItsKey);
      case "post-transaction", "start-workflow" -> request.hasNonNull("key");
      case "post-transaction-batch" ->
          all(request.path("transactions"), post -> post.hasNonNull("key"));
      case "claim" -> request.hasNonNull("requestId");
      case "complete", "complete-batch" ->
          !request.hasNonNull("next") || request.path("next").hasNonNull("requestId");
      default ->
          function.startsWith("get-")
              || function.startsWith("list-")
              || ALWAYS_REPEATABLE.contains(function);
    };
  }

  static boolean hasKey(JsonNode job) {
    return job.hasNonNull("key") || job.path("unique").asBoolean() || job.hasNonNull("oncePer");
  }

  static boolean isPassing(int status) {
    return status == 0 || status == 408 || status == 429 || status >= 502;
  }

  /** Sets the thread's flag again, for its caller to see. */
  static DibsException interrupted(boolean outcomeUnknown) {
    Thread.currentThread().interrupt();
    return new DibsException(0, INTERRUPTED, "interrupted", outcomeUnknown, Duration.ZERO);
  }

  /** A key that lets go may be free again by the time of the repeat, which would make a job. */
  private static boolean holdsItsKey(JsonNode job) {
    return hasKey(job)
        && !job.path("replace").asBoolean()
        && (!job.hasNonNull("keyUntil")
            || job.path("keyUntil").asText().equalsIgnoreCase("pruned"));
  }

  private static boolean all(JsonNode items, Predicate<JsonNode> test) {
    return StreamSupport.stream(items.spliterator(), false).allMatch(test);
  }

  private static DibsException unknown(DibsException last) {
    return new DibsException(last.status(), "unavailable", last.detail(), true, last.retryAfter());
  }

  /** From 100 ms, doubling. The jitter keeps a fleet from coming back all at once. */
  private static long backoffMillis(DibsException failure, int tries) {
    long most = Math.min(LONGEST_BACKOFF_MILLIS, 50L << Math.min(tries, 6));
    long jitter = ThreadLocalRandom.current().nextLong(most / 2 + 1);
    return Math.max(most / 2, failure.retryAfter().toMillis()) + jitter;
  }
}
