package dev.dibs.client.loop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Retries;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gets jobs. A busy worker gets them in the replies to its completions. For slots that stay free
 * this makes a plain claim, which is a call of its own and may wait at the server for a job.
 */
final class Claimer {
  /** The longest that the server allows, so that an idle worker costs next to nothing. */
  private static final Duration WAIT = Duration.ofSeconds(25);

  /** Only a reply shows that an outage is over, so a claim made during one waits less. */
  private static final Duration WAIT_WHEN_AWAY = Duration.ofSeconds(1);

  private static final Duration PAUSE_WHEN_EMPTY = Duration.ofMillis(250);
  private static final Duration LAST_CALL = Duration.ofSeconds(3);

  /**
   * How long a claim is given to reach the server. A stop ends a waiting claim by repeating it, and
   * the repeat must not arrive first.
   */
  private static final long HEAD_START_NANOS = Duration.ofMillis(500).toNanos();

  private final Settings settings;
  private final PatientCalls calls;
  private final Holdings holdings;
  private final Rotation rotation;
  private final StopSignal stopSignal;
  private final Runnable startReady;
  private volatile long askedAt = System.nanoTime();
  private boolean mayAbort = true;

  /** Whether the last claim's reply was too large for something on its way here. */
  private boolean tooLarge;

  Claimer(
      Settings settings,
      PatientCalls calls,
      Holdings holdings,
      StopSignal stopSignal,
      Runnable startReady) {
    this.settings = settings;
    this.calls = calls;
    this.holdings = holdings;
    this.rotation = new Rotation(settings.queues());
    this.stopSignal = stopSignal;
    this.startReady = startReady;
  }

  /** Claims until the worker stops. When it drains, it stops the worker once no job is due. */
  void run(boolean drain) {
    try {
      for (var room = holdings.awaitRoom(); room != null; room = holdings.awaitRoom()) {
        JsonNode reply = claim(room, !drain && room.ahead() == 0);
        if (!reply.path("jobs").isEmpty() || room.ahead() > 0) {
          continue;
        }
        // A job that ended during the claim may have made more work, so it takes a claim with
        // nothing held to show that there is none.
        if (drain && room.wasIdle() && !tooLarge && !reply.path("heldBack").asBoolean()) {
          break;
        }
        // A claim that waited at the server is made again at once, so that a new job is seen
        // without delay. One that came back early is followed by a pause, or this loop would spin.
        if (drain || System.nanoTime() - askedAt < WAIT.toNanos() / 2) {
          holdings.awaitChange(room, PAUSE_WHEN_EMPTY);
        }
      }
    } catch (InterruptedException stopping) {
      // Only a worker that is stopping interrupts this thread.
    } catch (DibsException failure) {
      boolean cutOff = PatientCalls.isOutage(failure) || Retries.wasInterrupted(failure);
      if (!(cutOff && stopSignal.isStopping())) {
        stopSignal.fail(failure);
      }
    }
    stopSignal.stop();
  }

  /**
   * Hangs up on the waiting claim of a worker that is stopping, by interrupting the thread that is
   * in {@link #run}.
   */
  synchronized void abortWait(Thread thread) {
    if (mayAbort && System.nanoTime() - askedAt > HEAD_START_NANOS) {
      mayAbort = false;
      thread.interrupt();
    }
  }

  /**
   * Claims the rest of a batch, on the thread that will run it. These jobs already have a slot, so
   * they do not count as fetched ahead.
   */
  void fill(Slot slot, Duration patience) {
    long began = System.nanoTime();
    try {
      for (int missing = holdings.missing(slot); missing > 0; missing = holdings.missing(slot)) {
        // A stop does not cut this off at once, since it may have jobs that must be given back.
        JsonNode reply =
            calls.insist(
                "claim",
                request(List.of(slot.queue), missing, 0),
                failure -> stopSignal.hasBeenStoppingFor(LAST_CALL));
        List<HeldJob> jobs = held(reply.path("jobs"));
        holdings.add(jobs);
        startReady.run();
        Duration left = patience.minusNanos(System.nanoTime() - began);
        if (jobs.stream().anyMatch(HeldJob::runsAlone) || (jobs.isEmpty() && left.isNegative())) {
          break;
        } else if (jobs.isEmpty()) {
          holdings.awaitFull(slot, Collections.min(List.of(left, PAUSE_WHEN_EMPTY)).toNanos());
        }
      }
    } catch (InterruptedException leftByAHandler) {
      // The batch begins with the jobs that it has.
    } catch (DibsException failure) {
      if (failure.status() != 413 && !PatientCalls.isOutage(failure)) {
        stopSignal.fail(failure);
      }
    } finally {
      holdings.seal(slot);
    }
  }

  /** The claim to send with a completion, or null for none. */
  @Nullable ObjectNode next(Holdings.Room room) {
    String queue = room.jobs() == 0 ? null : rotation.forCompletion();
    return queue == null ? null : request(List.of(queue), room.jobs(), room.ahead());
  }

  /**
   * Takes in the jobs that came with a completion's reply, and frees the room set aside for them.
   */
  void receive(Holdings.Room room, List<HeldJob> reported, @Nullable JsonNode next, JsonNode jobs) {
    if (next != null && jobs.size() < room.jobs()) {
      holdings.cameShort(jobs.size());
      if (jobs.isEmpty()) {
        rotation.foundEmpty(next.path("queue").asText());
      }
    }
    holdings.settle(room, reported, held(jobs));
    startReady.run();
  }

  private JsonNode claim(Holdings.Room room, boolean wait) {
    JsonNode reply = Json.object();
    try {
      int limit = tooLarge ? 1 : room.jobs();
      int ahead = Math.max(0, limit - (room.jobs() - room.ahead()));
      reply = send(request(rotation.startPlainClaim(), limit, ahead), wait);
      tooLarge = false;
    } catch (DibsException failure) {
      if (failure.status() != 413) {
        throw failure;
      }
      // Jobs are now taken singly, so that one that is too large keeps no other from arriving.
      tooLarge = true;
    } finally {
      List<HeldJob> jobs = held(reply.path("jobs"));
      rotation.endPlainClaim(jobs.isEmpty() ? null : jobs.get(0).queue());
      if (jobs.isEmpty() || (room.ahead() > 0 && jobs.size() < room.jobs())) {
        holdings.cameShort(jobs.size());
      }
      holdings.settle(room, List.of(), jobs);
    }
    startReady.run();
    return reply;
  }

  private JsonNode send(ObjectNode request, boolean wait) {
    try {
      return Retries.run(
          () -> tryOnce(request, wait),
          (failure, tries) -> PatientCalls.isOutage(failure) && !stopSignal.isStopping());
    } catch (DibsException failure) {
      if (stopSignal.isStopping() && failure.outcomeUnknown()) {
        return lastCall(request);
      }
      throw failure;
    }
  }

  private JsonNode tryOnce(ObjectNode request, boolean wait) {
    synchronized (this) {
      askedAt = System.nanoTime();
    }
    if (!wait) {
      return calls.once("claim", request, PatientCalls.REPLY_TIMEOUT);
    }
    Duration time = calls.outage() == null ? WAIT : WAIT_WHEN_AWAY;
    ObjectNode waiting = request.deepCopy().put("wait", time.toString());
    return calls.once("claim", waiting, PatientCalls.REPLY_TIMEOUT.plus(time));
  }

  /**
   * Repeats a claim that a stop cut off, with no wait. Behind a gateway the server may never learn
   * that the worker hung up, and this ends its waiting. It also fetches the jobs that the claim got
   * unseen, so that they can be given back and lose no attempt. For their sake a server that is
   * only slow or busy gets the whole grace to answer.
   */
  private JsonNode lastCall(ObjectNode request) {
    synchronized (this) {
      // An abort that has come, or is still to come, must not cut off this call too.
      mayAbort = false;
      Thread.interrupted();
    }
    while (System.nanoTime() - askedAt < HEAD_START_NANOS) {
      LockSupport.parkNanos(askedAt + HEAD_START_NANOS - System.nanoTime());
    }
    ObjectNode repeat = request.deepCopy().set("ahead", request.path("limit"));
    long began = System.nanoTime();
    Duration patience = Collections.max(List.of(LAST_CALL, settings.grace()));
    Duration timeout = Collections.min(List.of(patience, PatientCalls.REPLY_TIMEOUT));
    return Retries.run(
        () -> calls.once("claim", repeat, timeout),
        (failure, tries) -> {
          Duration limit = failure.code().equals("overloaded") ? patience : LAST_CALL;
          return PatientCalls.isOutage(failure)
              && failure.retryAfter().plusNanos(System.nanoTime() - began).compareTo(limit) < 0;
        });
  }

  /** With a request id, repeating a claim whose reply was lost returns the same jobs. */
  private ObjectNode request(List<String> queues, int limit, int ahead) {
    ObjectNode request = Json.object();
    if (queues.size() == 1) {
      request.put("queue", queues.get(0));
    } else {
      queues.forEach(request.putArray("queues")::add);
    }
    return request
        .put("executor", settings.executor())
        .put("limit", limit)
        .put("ahead", ahead)
        .put("maxHeld", settings.maxHeld())
        .put("lease", Objects.toString(settings.lease(), null))
        .put("requestId", UUID.randomUUID().toString());
  }

  private static List<HeldJob> held(JsonNode jobs) {
    return StreamSupport.stream(jobs.spliterator(), false).map(HeldJob::new).toList();
  }
}
