package dev.dibs.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.loop.HeldJob;
import dev.dibs.client.loop.PatientCalls;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Sender;
import dev.dibs.client.wire.Values;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs a handler on a made-up job, with no server. To run a real queue's jobs in a test, use {@link
 * Worker#drain()}.
 *
 * <pre>{@code
 * var ran = TestJob.of(new Order(17)).checkpoint("charge", "ch_1").run(shop::fulfil);
 * assertEquals(1, ran.enqueued().size());
 * }</pre>
 *
 * @param <T> the payload
 */
public final class TestJob<T> {
  /**
   * What a handler did, as the JSON that the server would get.
   *
   * @param result a JSON null if there is none
   * @param checkpoints those that it was given, and those that its steps made
   * @param snoozedFor null unless it snoozed, and then there is no result and no follow-up
   */
  public record Ran(
      JsonNode result,
      List<JsonNode> enqueued,
      List<JsonNode> posted,
      List<JsonNode> spawned,
      List<JsonNode> progress,
      Map<String, JsonNode> checkpoints,
      @Nullable Duration snoozedFor) {}

  private final T payload;
  private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();
  private final Map<String, @Nullable Object> checkpoints = new LinkedHashMap<>();
  private Values values = new Values(null);
  private @Nullable StopReason stopReason;

  private TestJob(T payload) {
    this.payload = payload;
    fields.putAll(Map.of("id", "1", "queue", "test", "attempt", 1, "maxAttempts", 5));
    fields.putAll(Map.of("uid", UUID.randomUUID().toString(), "receipt", "test"));
  }

  public static <T> TestJob<T> of(T payload) {
    return new TestJob<>(payload);
  }

  /** Sets a field of the claimed job, such as {@code attempt}, {@code key} or {@code workflow}. */
  public TestJob<T> with(String field, Object value) {
    fields.put(field, value);
    return this;
  }

  /** A step that an earlier attempt has done. */
  public TestJob<T> checkpoint(String name, @Nullable Object value) {
    checkpoints.put(name, value);
    return this;
  }

  /** Makes {@link Job#stopReason} say this from the start. */
  public TestJob<T> stopped(StopReason reason) {
    stopReason = reason;
    return this;
  }

  /** The application's mapper, if its client has one. */
  public TestJob<T> mapper(ObjectMapper mapper) {
    values = new Values(mapper);
    return this;
  }

  /** Runs the handler on this thread, and throws what it throws. */
  public Ran run(Handler<T> handler) throws Exception {
    ObjectNode json = Json.object();
    fields.forEach((name, value) -> json.set(name, values.toJson(value)));
    ObjectNode stored = json.putObject("checkpoints");
    checkpoints.forEach((name, value) -> stored.set(name, values.toJson(value)));
    HeldJob held = new HeldJob(json);
    if (stopReason != null) {
      held.stop(stopReason);
    }
    List<JsonNode> progress = new CopyOnWriteArrayList<>();
    // A checkpoint's reply has the value that its request has.
    Sender echo =
        (function, request, timeout) -> {
          if (function.equals("set-progress")) {
            progress.add(request.path("progress"));
          }
          return request;
        };
    Attempt attempt = new Attempt(held, new PatientCalls(echo, message -> {}), values, null);
    Object result = null;
    try {
      result = handler.handle(new Job<>(attempt, payload));
    } catch (RuntimeException thrown) {
      if (attempt.snoozedFor() == null) {
        throw thrown;
      }
    }
    JsonNode done = attempt.snoozedFor() == null ? attempt.completion(result) : Json.object();
    return new Ran(
        done.has("result") ? done.path("result") : NullNode.getInstance(),
        list(done.path("enqueue")),
        list(done.path("post")),
        list(done.path("spawn")),
        List.copyOf(progress),
        attempt.checkpoints(),
        attempt.snoozedFor());
  }

  private static List<JsonNode> list(JsonNode array) {
    return StreamSupport.stream(array.spliterator(), false).toList();
  }
}
