package dev.dibs.client.loop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Retries;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Claims for the slots that no completion has refilled, and waits at the server when idle. */
final class Claimer {
  /** The longest that the server allows, so that an idle worker costs next to nothing. */
  private static final Duration WAIT = Duration.ofSeconds(25);

  private static final Duration PAUSE_WHEN_EMPTY = Duration.ofMillis(250);
  private static final Duration LAST_CALL = Duration.ofSeconds(3);

  /** By then the server has the claim, and a repeat cannot overtake it. */
  private static final Duration ABORT_AFTER = Duration.ofMillis(500);

  private final Settings settings;
  private final PatientCalls calls;
  private final Holdings holdings;
  private final Rotation rotation;
  private final StopSignal stopSignal;
  private final Runnable startReady;
  private volatile long askedAt = System.nanoTime();
  private boolean mayAbort = true;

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

  /** Claims until the worker stops. When it drains, it stops the worker once no work is left. */
  void run(boolean drain, Runner runner) {
    try {
      for (var room = holdings.awaitFreeSlots(); room != null; room = holdings.awaitFreeSlots()) {
        if (claim(room, !drain)) {
          continue;
        }
        // A job that ended during the claim may have made more work, so it takes a claim with
        // nothing held to show that there is none.
        if (drain && room.wasIdle() && !stopSignal.isStopping() && !runner.expectsMore()) {
          return;
        }
        // A claim that has waited is made again at once, so that no job arrives unseen.
        if (drain || System.nanoTime() - askedAt < WAIT.toNanos() / 2) {
          holdings.awaitChange(room, PAUSE_WHEN_EMPTY);
        }
      }
    } catch (InterruptedException stopping) {
      // Only a worker that is stopping interrupts this thread.
    } catch (RuntimeException | Error failure) {
      boolean cutOff =
          failure instanceof DibsException call
              && (PatientCalls.isOutage(call) || Retries.wasInterrupted(call));
      if (!(cutOff && stopSignal.isStopping())) {
        stopSignal.fail(
            failure instanceof RuntimeException known ? known : new IllegalStateException(failure));
      }
    } finally {
      stopSignal.stop();
    }
  }

  /** Ends the waiting claim of a worker that is stopping, on the thread that runs this. */
  synchronized void abortWait(Thread thread) {
    if (mayAbort && System.nanoTime() - askedAt > ABORT_AFTER.toNanos()) {
      mayAbort = false;
      thread.interrupt();
    }
  }

  /** The claim to make with a completion, or null for none. */
  @Nullable ObjectNode next(Holdings.Room room) {
    String queue = room.jobs() == 0 ? null : rotation.forCompletion();
    return queue == null ? null : request(List.of(queue), room.jobs());
  }

  /** Ends a completion's reservation, with what its claim got. */
  void receive(Holdings.Room room, List<HeldJob> reported, JsonNode next, JsonNode jobs) {
    if (next.isObject() && jobs.isEmpty()) {
      rotation.foundEmpty(next.path("queue").asText());
    }
    holdings.settle(room, reported, held(jobs), next.isObject());
    startReady.run();
  }

  /** Returns whether it got any job. */
  private boolean claim(Holdings.Room room, boolean wait) {
    List<HeldJob> jobs = List.of();
    try {
      jobs = held(send(request(rotation.startPlainClaim(), room.jobs()), wait).path("jobs"));
    } finally {
      rotation.endPlainClaim(jobs.isEmpty() ? null : jobs.get(0).queue());
      holdings.settle(room, List.of(), jobs, jobs.isEmpty());
    }
    startReady.run();
    return !jobs.isEmpty();
  }

  private JsonNode send(ObjectNode request, boolean wait) {
    ObjectNode asked = wait ? request.deepCopy().put("wait", WAIT.toString()) : request;
    Duration timeout = PatientCalls.REPLY_TIMEOUT.plus(wait ? WAIT : Duration.ZERO);
    try {
      return Retries.run(
          () -> {
            beginTry();
            return calls.once("claim", asked, timeout);
          },
          (failure, tries) -> PatientCalls.isOutage(failure) && !stopSignal.isStopping());
    } catch (DibsException failure) {
      if (!stopSignal.isStopping() || !failure.outcomeUnknown()) {
        throw failure;
      }
      // The claim may have got jobs just as it was cut off. The same request id fetches them, so
      // that they are given back and lose no attempt.
      beginLastCall();
      return calls.once("claim", request, LAST_CALL);
    }
  }

  /** Each try gets its own time to reach the server before it may be aborted. */
  private synchronized void beginTry() {
    askedAt = System.nanoTime();
  }

  /** An abort that has come, or is still to come, must not cut off this call too. */
  private synchronized void beginLastCall() {
    mayAbort = false;
    Thread.interrupted();
  }

  /** With a request id, repeating a claim whose reply was lost returns the same jobs. */
  private ObjectNode request(List<String> queues, int limit) {
    ObjectNode request = Json.object();
    if (queues.size() == 1) {
      request.put("queue", queues.get(0));
    } else {
      queues.forEach(request.putArray("queues")::add);
    }
    return request
        .put("executor", settings.executor())
        .put("limit", limit)
        .put("maxHeld", settings.maxHeld())
        .put("lease", Objects.toString(settings.lease(), null))
        .put("requestId", UUID.randomUUID().toString());
  }

  private static List<HeldJob> held(JsonNode jobs) {
    return StreamSupport.stream(jobs.spliterator(), false).map(HeldJob::new).toList();
  }
}
