package dev.dibs.push;

import dev.dibs.push.exchange.Target;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;

/** Pushes what is due within one invocation, after which the process may be frozen. */
final class BudgetedPush implements PushLoop.Pace {
  /** Kept back for storing the last outcomes. */
  private static final Duration RESERVE = Duration.ofMillis(500);

  /** A delivery with less time than this would only use up an attempt. */
  private static final Duration SHORTEST = Duration.ofMillis(500);

  private final Vertx vertx;
  private final PushSender sender;
  private final PushLoop loop;
  private final Duration budget;
  private final long startedNanos = System.nanoTime();
  private final Promise<Integer> delivered = Promise.promise();

  BudgetedPush(
      Vertx vertx, PushStore store, PushSender sender, InFlightLimit inFlight, Duration budget) {
    this.vertx = vertx;
    this.sender = sender;
    this.budget = budget;
    this.loop = new PushLoop(store, sender, inFlight, this);
  }

  /** Completes when nothing more is due, and at the end of the budget if the database is slow. */
  Future<Integer> run() {
    sender.run(
        () -> {
          long timer = vertx.setTimer(Math.max(1, budget.toMillis()), id -> giveUp());
          delivered.future().onComplete(done -> vertx.cancelTimer(timer));
          loop.look();
        });
    return delivered.future();
  }

  /**
   * A timeout that does not fit is cut short, or its queue would never be served. That is done only
   * early on, so that a job which runs out of time has had most of what any invocation can give.
   */
  @Override
  public boolean mayStart(Target target) {
    Duration left = left();
    return target.timeout().compareTo(left) <= 0
        || (left.compareTo(SHORTEST) >= 0 && spent().compareTo(budget.dividedBy(4)) <= 0);
  }

  @Override
  public Duration clip(Duration timeout) {
    Duration left = left();
    return timeout.compareTo(left) <= 0 ? timeout : left;
  }

  @Override
  public void looked(List<Target> targets) {
    // What falls due later is for a later invocation.
  }

  @Override
  public void idle() {
    delivered.tryComplete(loop.delivered());
  }

  private void giveUp() {
    loop.stop();
    idle();
  }

  private Duration spent() {
    return Duration.ofNanos(System.nanoTime() - startedNanos);
  }

  private Duration left() {
    return budget.minus(RESERVE).minus(spent());
  }
}
