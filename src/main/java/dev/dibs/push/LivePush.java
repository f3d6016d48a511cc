package dev.dibs.push;

import dev.dibs.push.exchange.Target;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Pushes for as long as the instance lives: at once for what it sees, and by polling otherwise. */
final class LivePush implements PushLoop.Pace {
  private static final long POLL_MS = 250;
  private static final long POLL_WITH_NO_QUEUE_MS = 1000;

  /**
   * Any job's ending may free a push queue, but a stream of endings must not multiply looks. Each
   * queue makes a look dearer, and adds to this.
   */
  private static final long AFTER_A_CHANGE_MS = 25;

  private static final Logger LOG = Logger.getLogger(LivePush.class);

  private final Vertx vertx;
  private final PushSender sender;
  private final PushLoop loop;
  private final AtomicBoolean changeNoticed = new AtomicBoolean();
  private volatile Set<String> queues = Set.of();
  private long pollTimer = -1;

  LivePush(Vertx vertx, PushStore store, PushSender sender, InFlightLimit inFlight) {
    this.vertx = vertx;
    this.sender = sender;
    this.loop = new PushLoop(store, sender, inFlight, this);
  }

  void lookNow() {
    sender.run(loop::look);
  }

  /** Runs within every enqueue and ending, so it does nothing unless a push queue may be meant. */
  void wake(@Nullable String queue) {
    if (queue != null && queues.contains(queue)) {
      sender.run(() -> loop.lookAt(queue));
    } else if (queue == null && !queues.isEmpty() && changeNoticed.compareAndSet(false, true)) {
      sender.run(
          () -> vertx.setTimer(AFTER_A_CHANGE_MS + queues.size() / 2, id -> lookAfterChange()));
    }
  }

  /** Gives receivers the grace period, and then hands their jobs back. */
  Future<Void> stop(Duration grace) {
    queues = Set.of();
    return Future.future(
        stopped ->
            sender.run(
                () -> {
                  vertx.cancelTimer(pollTimer);
                  long timer = vertx.setTimer(grace.toMillis(), id -> sender.abandonAll());
                  loop.stop().andThen(idle -> vertx.cancelTimer(timer)).onComplete(stopped);
                  if (sender.awaitedReplies() > 0) {
                    LOG.infof(
                        "Waiting up to %d s for %d push deliveries",
                        grace.toSeconds(), sender.awaitedReplies());
                  }
                }));
  }

  @Override
  public boolean mayStart(Target target) {
    return true;
  }

  @Override
  public Duration clip(Duration timeout) {
    return timeout;
  }

  @Override
  public void looked(List<Target> targets) {
    queues = targets.stream().map(Target::queue).collect(Collectors.toSet());
    long waitMs = targets.isEmpty() ? POLL_WITH_NO_QUEUE_MS : POLL_MS;
    for (Target target : targets) {
      // A time in the past is an expired lease that someone has locked: no reason to spin.
      if (target.nextDueAt() != null && target.nextDueAt().isAfter(target.readAt())) {
        long dueInMs = Duration.between(target.readAt(), target.nextDueAt()).toMillis();
        waitMs = Math.min(waitMs, dueInMs + 1);
      }
    }
    vertx.cancelTimer(pollTimer);
    pollTimer = vertx.setTimer(waitMs, id -> loop.look());
  }

  @Override
  public void idle() {
    // The poll that is already set carries on.
  }

  private void lookAfterChange() {
    changeNoticed.set(false);
    loop.look();
  }
}
