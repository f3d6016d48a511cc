package dev.dibs.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.loop.HeldJob;
import dev.dibs.client.loop.Outcome;
import dev.dibs.client.loop.PatientCalls;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Sender;
import dev.dibs.client.wire.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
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
   * @param enqueued like the next two, has those made inside the steps that ran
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
  private final List<Handler.Middleware> middleware = new ArrayList<>();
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

  /** A step that an earlier attempt has done. With null, it may name a sleep that is over. */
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

  /** As {@link Worker#use}. */
  public TestJob<T> use(Handler.Middleware layer) {
    middleware.add(layer);
    return this;
  }

  /**
   * Runs the handler on this thread, and throws what it throws. If JSON cannot hold the result or a
   * step's value, which would fail a real job for good, it throws PermanentError.
   */
  public Ran run(Handler<T> handler) throws Exception {
    return call(inMiddleware(jobs -> handler.handle(jobs.get(0))));
  }

  /** As {@link #run}, on a batch of one. An error in the result's place is thrown. */
  public Ran runBatch(BatchHandler<T> handler) throws Exception {
    Route.Call<T> batch = inMiddleware(handler::handle);
    return call(
        jobs -> {
          Route.Ran own = new Route.Ran(batch.on(jobs), null).share(0, 1);
          if (own.thrown() != null) {
            throw own.thrown() instanceof Exception error
                ? error
                : new ExecutionException(own.thrown());
          }
          return own.result();
        });
  }

  private Route.Call<T> inMiddleware(Route.Call<T> handler) {
    return handler.inside(middleware);
  }

  private Ran call(Route.Call<T> handler) throws Exception {
    ObjectNode json = Json.object().put("leaseUntil", Instant.now().toString());
    fields.forEach((name, value) -> json.set(name, values.toJson(value)));
    ObjectNode stored = json.putObject("checkpoints");
    checkpoints.forEach((name, value) -> stored.set(name, values.toJson(value)));
    HeldJob held = new HeldJob(json);
    if (stopReason != null) {
      held.stop(stopReason);
    }
    List<JsonNode> requests = new CopyOnWriteArrayList<>();
    // A checkpoint's reply has the value that its request has.
    Sender echo =
        (function, request, timeout) -> {
          requests.add(request);
          return request;
        };
    Attempt attempt =
        new Attempt(held, new PatientCalls(echo, message -> {}, false), values, Duration.ZERO);
    Object result = null;
    try {
      result = handler.on(List.of(new Job<>(attempt, payload)));
    } catch (Exception thrown) {
      if (attempt.snoozedFor() == null && attempt.stepFailure() == null) {
        throw thrown;
      }
    }
    Outcome stepFailure = attempt.stepFailure();
    if (stepFailure != null) {
      throw new PermanentError(stepFailure.fields().path("error").asText());
    }
    List<JsonNode> progress = all(requests, "progress").toList();
    if (attempt.snoozedFor() == null) {
      requests.add(completion(attempt, result));
    } else {
      requests.clear();
    }
    Map<String, JsonNode> made = new HashMap<>();
    attempt.checkpoints().forEach((name, value) -> made.put(name, Json.tree(value)));
    return new Ran(
        all(requests, "result").findFirst().orElse(NullNode.getInstance()),
        effects(requests, "enqueue"),
        effects(requests, "post"),
        effects(requests, "spawn"),
        progress,
        Map.copyOf(made),
        attempt.snoozedFor());
  }

  private static JsonNode completion(Attempt attempt, @Nullable Object result) {
    try {
      return attempt.completion(result);
    } catch (IllegalArgumentException unwritable) {
      Outcome failure = Outcome.notStored(Route.RESULT, unwritable.getMessage());
      throw new PermanentError(failure.fields().path("error").asText(), unwritable);
    }
  }

  private static Stream<JsonNode> all(List<JsonNode> requests, String field) {
    return requests.stream().filter(one -> one.has(field)).map(one -> Json.tree(one.path(field)));
  }

  private static List<JsonNode> effects(List<JsonNode> requests, String field) {
    return all(requests, field)
        .flatMap(array -> StreamSupport.stream(array.spliterator(), false))
        .toList();
  }
}
