package dev.dibs.trigger.lambda;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.function.Dispatcher;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.TimeoutException;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.function.Supplier;

/** Does one invocation's work on the event loop, and waits for it no longer than Lambda will. */
final class Invocation {
  /** Kept back, to tell Lambda what was done before it ends the process. */
  private static final Duration TIME_TO_ANSWER = Duration.ofMillis(500);

  private final Vertx vertx;
  private final Dispatcher dispatcher;
  private final long deadlineNanos;

  Invocation(Vertx vertx, Dispatcher dispatcher, Duration remaining) {
    this.vertx = vertx;
    this.dispatcher = dispatcher;
    this.deadlineNanos = System.nanoTime() + remaining.minus(TIME_TO_ANSWER).toNanos();
  }

  Duration timeLeft() {
    return Duration.ofNanos(deadlineNanos - System.nanoTime());
  }

  /** The function's reply. Throws nothing but a {@link Problem}. */
  byte[] call(String function, byte[] request, Caller caller) {
    // A claim that still waits when the time is up must take no job after the thaw.
    Caller untilDeadline = caller.whoLeavesWhen(() -> timeLeft().isNegative());
    return await(() -> dispatcher.call(function, request, untilDeadline));
  }

  <T> T await(Supplier<Uni<? extends T>> work) {
    Duration left = timeLeft();
    if (left.toMillis() <= 0) {
      throw new Problem(ErrorCode.TIMEOUT, "the invocation has no time left; nothing was written");
    }
    Context loop = VertxContext.createNewDuplicatedContext(vertx.getOrCreateContext());
    try {
      return Uni.createFrom()
          .<T>deferred(work)
          .runSubscriptionOn(task -> loop.runOnContext(entered -> task.run()))
          .await()
          .atMost(left);
    } catch (TimeoutException e) {
      throw new Problem(
          ErrorCode.UNAVAILABLE,
          "the invocation ran out of time; repeat the call with the same key or receipt");
    } catch (RuntimeException e) {
      throw Problem.from(e);
    }
  }
}
