package dev.dibs.trigger.lambda;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Undelivered;
import dev.dibs.api.function.Dispatcher;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.TimeoutException;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Does one invocation's work on the event loop, and waits for it no longer than Lambda will. */
final class Invocation {
  private static final Logger LOG = Logger.getLogger(Invocation.class);

  /** Kept back, to tell Lambda what was done before it ends the process. */
  private static final Duration TIME_TO_ANSWER = Duration.ofMillis(500);

  private final Vertx vertx;
  private final Dispatcher dispatcher;
  private final long deadlineNanos;
  private volatile @Nullable Undelivered latest;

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
    Caller watched = watch(caller.watchingDelivery());
    // Not cancelled when the time is up: a claim has to get far enough to be taken back.
    return await(() -> dispatcher.call(function, request, watched).memoize().indefinitely());
  }

  /** Makes this the caller whose reply {@link #dropReply} is about. */
  Caller watch(Caller caller) {
    latest = caller.undelivered();
    // A claim that still waits when the time is up must take no job after the thaw.
    return caller.whoLeavesWhen(() -> timeLeft().isNegative());
  }

  /** Whether the latest call's reply carries jobs. */
  boolean hasClaimed() {
    Undelivered undelivered = latest;
    return undelivered != null && undelivered.isArmed();
  }

  /** Nobody will read the latest call's reply, so gives back what it claimed, before the freeze. */
  void dropReply() {
    Undelivered undelivered = latest;
    if (undelivered == null) {
      return;
    }
    Duration left = timeLeft().plus(TIME_TO_ANSWER.dividedBy(2));
    Uni<Void> takenBack =
        onLoop(() -> Uni.createFrom().voidItem().invoke(undelivered).chain(undelivered::settled));
    try {
      takenBack.await().atMost(Duration.ofMillis(Math.max(1, left.toMillis())));
    } catch (TimeoutException e) {
      LOG.warn("The jobs of a lost reply wait for the next invocation, or for their leases to end");
    }
  }

  <T> T await(Supplier<Uni<? extends T>> work) {
    Duration left = timeLeft();
    if (left.toMillis() <= 0) {
      throw new Problem(ErrorCode.TIMEOUT, "the invocation has no time left; nothing was written");
    }
    try {
      return this.<T>onLoop(work).await().atMost(left);
    } catch (TimeoutException e) {
      throw new Problem(
          ErrorCode.UNAVAILABLE,
          "the invocation ran out of time; repeat the call with the same key or receipt");
    } catch (RuntimeException e) {
      throw Problem.from(e);
    }
  }

  private <T> Uni<T> onLoop(Supplier<Uni<? extends T>> work) {
    Context loop = VertxContext.createNewDuplicatedContext(vertx.getOrCreateContext());
    return Uni.createFrom()
        .<T>deferred(work)
        .runSubscriptionOn(task -> loop.runOnContext(entered -> task.run()));
  }
}
