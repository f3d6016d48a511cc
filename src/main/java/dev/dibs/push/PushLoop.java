package dev.dibs.push;

import dev.dibs.api.Problem;
import dev.dibs.job.claim.ClaimedJob;
import dev.dibs.push.exchange.Target;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Looks for push queues with work, claims what there is room for, and looks again whenever room
 * comes free. It has no timer of its own. Used on the pusher's event loop only.
 */
final class PushLoop {
  /** A claim may bring 5 MiB, and takes a connection that callers need too. */
  private static final int CLAIMS_AT_ONCE = 2;

  /** A queue that looked due but gave nothing, its jobs being locked, is left for this long. */
  private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /**
   * A look at all queues costs as they are many, so between two of those it reads only this few.
   */
  private static final int QUEUES_A_LOOK = 8;

  private static final Logger LOG = Logger.getLogger(PushLoop.class);

  /** What sets a live instance apart from one invocation of a function. */
  interface Pace {
    /** Whether this queue's jobs may still be claimed. */
    boolean mayStart(Target target);

    /** The time that a delivery which starts now gets. */
    Duration clip(Duration timeout);

    /** Told after each look at all queues what it found, which is nothing if it failed. */
    void looked(List<Target> targets);

    /** Told when nothing is in flight and nothing more was found. */
    void idle();
  }

  private final PushStore store;
  private final PushSender sender;
  private final InFlightLimit inFlight;
  private final Pace pace;
  private final Set<String> claiming = new HashSet<>();

  /** The queues whose next job must be sent with no other in flight. */
  private final Set<String> oneAtATime = new HashSet<>();

  private final Map<String, Long> restingSince = new HashMap<>();

  /** The queues that may have work, in the order of their turns. */
  private final Set<String> pending = new LinkedHashSet<>();

  private final Promise<Void> stopped = Promise.promise();
  private boolean looking;
  private boolean lookAgain;
  private boolean lookAtAll;
  private boolean stopping;
  private boolean failing;
  private int delivered;

  PushLoop(PushStore store, PushSender sender, InFlightLimit inFlight, Pace pace) {
    this.store = store;
    this.sender = sender;
    this.inFlight = inFlight;
    this.pace = pace;
  }

  /** Looks at all queues. However often this is called, one look runs at a time. */
  void look() {
    lookAtAll = true;
    goOn();
  }

  void lookAt(String queue) {
    pending.add(queue);
    goOn();
  }

  /** Claims no more. The future completes once nothing is in flight. */
  Future<Void> stop() {
    stopping = true;
    reportIfIdle();
    return stopped.future();
  }

  /** How many deliveries have ended, in any way. */
  int delivered() {
    return delivered;
  }

  private void goOn() {
    if (looking) {
      lookAgain = true;
      return;
    } else if (stopping) {
      reportIfIdle();
      return;
    }
    lookAgain = false;
    List<String> few =
        pending.stream()
            .filter(queue -> roomFor(queue) > 0 && !claiming.contains(queue))
            .limit(QUEUES_A_LOOK)
            .toList();
    // Only a look at all queues can show that there is nothing left to do.
    if (lookAtAll || (few.isEmpty() && inFlight.isEmpty())) {
      lookAtAll = false;
      read(null);
    } else if (!few.isEmpty() && claiming.size() < CLAIMS_AT_ONCE) {
      read(few);
    }
  }

  private void read(@Nullable List<String> few) {
    looking = true;
    if (few != null) {
      few.forEach(pending::remove);
    }
    sender.bring(store.targetsAmong(few)).onComplete(result -> looked(result, few == null));
  }

  private void looked(AsyncResult<List<Target>> result, boolean atAll) {
    looking = false;
    List<Target> targets = result.failed() ? List.of() : result.result();
    if (result.failed() && !failing) {
      LOG.warnf("Push is held up: %s", Problem.from(result.cause()).detail());
    }
    failing = result.failed();
    restingSince.values().removeIf(since -> System.nanoTime() - since > REST_NANOS);
    if (!stopping) {
      inTurn(targets).forEach(this::claimIfThereIsRoom);
      if (atAll) {
        pace.looked(targets);
      }
    }
    if (lookAgain || !atAll) {
      goOn();
    } else {
      reportIfIdle();
    }
  }

  /** The queues with the least in flight go first, and chance settles a tie. */
  private List<Target> inTurn(List<Target> targets) {
    List<Target> due = new ArrayList<>(targets.stream().filter(Target::due).toList());
    Collections.shuffle(due, ThreadLocalRandom.current());
    due.sort(Comparator.comparingInt(target -> inFlight.slotsOf(target.queue())));
    return due;
  }

  private void claimIfThereIsRoom(Target target) {
    String queue = target.queue();
    if (restingSince.containsKey(queue) || !pace.mayStart(target)) {
      return;
    }
    int limit = roomFor(queue);
    if (limit <= 0 || claiming.size() >= CLAIMS_AT_ONCE || claiming.contains(queue)) {
      pending.add(queue);
      return;
    }
    pending.remove(queue);
    claiming.add(queue);
    inFlight.take(queue, limit, 0);
    long askedNanos = System.nanoTime();
    sender
        .bring(store.claim(target, limit))
        .otherwise(failure -> nothingClaimed(queue, failure))
        .onSuccess(
            jobs -> {
              claiming.remove(queue);
              inFlight.give(queue, limit, 0);
              if (jobs.isEmpty()) {
                restingSince.put(queue, System.nanoTime());
              } else if (jobs.size() == limit) {
                pending.add(queue);
              }
              Duration claimTook = Duration.ofNanos(System.nanoTime() - askedNanos);
              deliverAll(target, jobs, pace.clip(target.timeoutAfter(claimTook)));
              goOn();
            });
  }

  private static List<ClaimedJob> nothingClaimed(String queue, Throwable failure) {
    LOG.warnf("Could not claim from the push queue %s: %s", queue, Problem.from(failure).detail());
    return List.of();
  }

  private int roomFor(String queue) {
    int free = inFlight.freeFor(queue);
    return oneAtATime.contains(queue) ? Math.min(free, 1 - inFlight.slotsOf(queue)) : free;
  }

  /** A job that must run alone goes only if nothing is in flight, and those behind it go back. */
  private void deliverAll(Target target, List<ClaimedJob> jobs, Duration timeout) {
    String queue = target.queue();
    oneAtATime.remove(queue);
    for (ClaimedJob job : jobs) {
      boolean alone = job.alone() != null;
      boolean mustWait = oneAtATime.contains(queue) || (alone && inFlight.slotsOf(queue) > 0);
      if (alone) {
        oneAtATime.add(queue);
      }
      deliver(target, job, stopping || mustWait ? Duration.ZERO : timeout);
    }
  }

  private void deliver(Target target, ClaimedJob job, Duration timeout) {
    PushSender.Delivery delivery = sender.deliver(target, job, timeout);
    inFlight.take(target.queue(), 1, delivery.bytes());
    delivery
        .done()
        .onComplete(
            done -> {
              inFlight.give(target.queue(), 1, delivery.bytes());
              restingSince.remove(target.queue());
              delivered++;
              lookAt(target.queue());
            });
  }

  private void reportIfIdle() {
    if (!looking && inFlight.isEmpty()) {
      pace.idle();
      if (stopping) {
        stopped.tryComplete();
      }
    }
  }
}
