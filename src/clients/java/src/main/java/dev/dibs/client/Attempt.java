package dev.dibs.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Request;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.loop.HeldJob;
import dev.dibs.client.loop.PatientCalls;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Retries;
import dev.dibs.client.wire.Values;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a handler has done so far in one attempt at a job, and the calls that it makes. */
final class Attempt {
  private static final Duration PROGRESS_TIMEOUT = Duration.ofSeconds(5);

  private final HeldJob held;
  private final PatientCalls calls;
  private final Values values;
  private final @Nullable Duration patience;
  private final Map<String, JsonNode> checkpoints = new ConcurrentHashMap<>();
  private final ObjectNode effects = Json.object();
  private volatile @Nullable Duration snoozedFor;

  /**
   * The patience is how long a checkpoint waits out an outage; null for as long as the job runs.
   */
  Attempt(HeldJob held, PatientCalls calls, Values values, @Nullable Duration patience) {
    this.held = held;
    this.calls = calls;
    this.values = values;
    this.patience = patience;
    for (Map.Entry<String, JsonNode> stored : held.json().path("checkpoints").properties()) {
      checkpoints.put(stored.getKey(), stored.getValue());
    }
  }

  HeldJob held() {
    return held;
  }

  Values values() {
    return values;
  }

  Map<String, JsonNode> checkpoints() {
    return Map.copyOf(checkpoints);
  }

  @Nullable Duration snoozedFor() {
    return snoozedFor;
  }

  void snooze(Duration delay) {
    snoozedFor = delay;
  }

  JsonNode step(String name, Callable<?> step) throws Exception {
    JsonNode known = checkpoints.get(name);
    if (known != null) {
      return known;
    } else if (held.stopReason() != null) {
      throw new CancellationException("the step " + name + " was not begun: " + held.stopReason());
    }
    JsonNode value = values.toJson(step.call());
    JsonNode stored = checkpoint(request().put("name", name).set("value", value)).path("value");
    JsonNode stands = stored.isMissingNode() ? NullNode.getInstance() : stored;
    checkpoints.put(name, stands);
    return stands;
  }

  void progress(Object value) {
    JsonNode request = request().set("progress", values.toJson(value));
    try {
      if (calls
          .once("set-progress", request, PROGRESS_TIMEOUT)
          .path("cancelRequested")
          .asBoolean()) {
        held.stop(StopReason.CANCELLED);
      }
    } catch (DibsException failure) {
      if (PatientCalls.isClaimLost(failure)) {
        held.stop(StopReason.CLAIM_LOST);
      } else if (!PatientCalls.isOutage(failure) && !Retries.wasInterrupted(failure)) {
        throw failure;
      }
    }
  }

  synchronized void addEffect(String field, Request<?> effect) {
    refuseBoth(held.endsElsewhere());
    JsonNode json = effect.toJson(values::toJson);
    effects.withArrayProperty(field).add(json);
  }

  /** The handler is about to end the job in a transaction of its own. */
  synchronized void endElsewhere() {
    refuseBoth(!effects.isEmpty());
    held.markEndsElsewhere();
  }

  /** The fields of complete. */
  synchronized ObjectNode completion(@Nullable Object result) {
    ObjectNode fields = Json.object().setAll(effects);
    return result == null ? fields : fields.set("result", values.toJson(result));
  }

  private JsonNode checkpoint(JsonNode request) {
    // The step has had its effect, so its value is worth one try even after a stop.
    boolean interrupted = Thread.interrupted();
    long began = System.nanoTime();
    try {
      return calls.insist(
          "checkpoint",
          request,
          failure ->
              held.stopReason() != null
                  || (patience != null && System.nanoTime() - began > patience.toNanos()));
    } catch (DibsException failure) {
      if (PatientCalls.isClaimLost(failure)) {
        held.stop(StopReason.CLAIM_LOST);
      }
      throw failure;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private ObjectNode request() {
    return Json.object().put("receipt", held.receipt());
  }

  private static void refuseBoth(boolean both) {
    if (both) {
      throw new IllegalStateException(
          "job.enqueue, job.post and job.spawn cannot commit with a job that is ended in a"
              + " transaction. Enqueue in that transaction instead.");
    }
  }
}
