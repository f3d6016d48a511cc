package dev.dibs.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Future;
import org.awaitility.core.ConditionFactory;

/** Waiting for a signal, with patience enough for a loaded machine. */
public final class Waits {
  private Waits() {}

  public static ConditionFactory eventually() {
    return await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25));
  }

  /** Asserts that a call stays unanswered for a moment, which also lets it settle into its wait. */
  public static void assertStillWaiting(Future<?> call) {
    eventually().during(Duration.ofMillis(300)).failFast(call::isDone).until(() -> !call.isDone());
  }
}
