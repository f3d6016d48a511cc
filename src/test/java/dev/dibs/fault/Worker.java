package dev.dibs.fault;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.fault.check.History;
import dev.dibs.fault.check.Hold;
import dev.dibs.fault.check.Hold.Ending;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Claims and ends jobs, and writes what became of each receipt into the history. */
public final class Worker {
  public static final Duration LEASE = Duration.ofSeconds(2);

  /** Leases run on the database's wall clock, which may be slewed against the monotonic one. */
  private static final Duration CLOCK_SLACK = Duration.ofMillis(50);

  public record Held(long serial, JsonNode job, String executor, long granted, long leaseEnd) {
    long payload() {
      return job.get("payload").asLong();
    }

    public JsonNode workflow() {
      return job.path("workflow");
    }
  }

  private final RetryingClient client;
  private final History history;

  public Worker(RetryingClient client, History history) {
    this.client = client;
    this.history = history;
  }

  /** A claim request that is safe to repeat. */
  public ObjectNode claimRequest(String queue, String executor, int limit, Duration lease) {
    String requestId = "r" + history.nextSerial();
    return obj("queue", queue, "executor", executor, "limit", limit)
        .put("lease", lease.toString())
        .put("requestId", requestId);
  }

  public List<Held> claim(ObjectNode request) {
    long asked = Time.now();
    JsonNode reply = client.call("claim", request.put("wait", "500ms"));
    return held(request, asked, reply.get("jobs"));
  }

  /** Completes with a ledger post, or follow-ups, and returns the reply unless it was refused. */
  public Optional<JsonNode> complete(Held held, ObjectNode effects) {
    return end(held, "complete", effects.put("result", held.serial()), Ending.COMPLETED);
  }

  /** Completes one job and claims the next in one call. A refused call claims nothing. */
  public List<Held> completeAndClaim(Held held, ObjectNode next, Runnable ifCompleted) {
    long asked = Time.now();
    Optional<JsonNode> reply = complete(held, obj("next", next));
    reply.ifPresent(completed -> ifCompleted.run());
    return reply.map(completed -> held(next, asked, completed.get("next"))).orElse(List.of());
  }

  /** Completes a batch and claims the next in one call. */
  List<Held> completeAndClaim(List<Held> batch, ObjectNode next) {
    JsonNode jobs =
        arrayOf(
            batch.size(),
            i ->
                obj("receipt", batch.get(i).job().get("receipt"))
                    .put("result", batch.get(i).serial()));
    long asked = Time.now();
    JsonNode reply = client.call("complete-batch", obj("jobs", jobs, "next", next));
    for (int i = 0; i < batch.size(); i++) {
      boolean lost = reply.get("jobs").get(i).has("code");
      record(batch.get(i), asked, lost ? Ending.LOST : Ending.COMPLETED);
    }
    return held(next, asked, reply.get("next"));
  }

  public void fail(Held held, boolean retry, boolean noEffect) {
    ObjectNode request = obj("retry", retry, "noEffect", noEffect, "retryIn", 0);
    end(held, "fail", request, noEffect ? Ending.FAILED_WITHOUT_EFFECT : Ending.FAILED);
  }

  void release(Held held) {
    end(held, "release", obj(), Ending.RELEASED);
  }

  void abandon(Held held) {
    record(held, Long.MAX_VALUE, Ending.UNKNOWN);
  }

  /** A post with no key, so that only the receipt keeps it from counting twice. */
  public static ObjectNode post(String account, String token, long mark) {
    ObjectNode buy = obj("account", account, "token", token, "side", "buy", "quantity", 1);
    return obj("post", arr(buy.put("unitPrice", mark)));
  }

  private Optional<JsonNode> end(Held held, String function, ObjectNode request, Ending ending) {
    request.set("receipt", held.job().get("receipt"));
    long asked = Time.now();
    Optional<JsonNode> reply = client.callUnless("claim_lost", function, request);
    // A repeated release is refused although the first was not.
    Ending refused = ending == Ending.RELEASED ? Ending.UNKNOWN : Ending.LOST;
    record(held, asked, reply.isPresent() ? ending : refused);
    return reply;
  }

  private List<Held> held(JsonNode request, long asked, JsonNode jobs) {
    long granted = Time.now();
    Duration lease = Duration.parse(request.get("lease").asText());
    long leaseEnd = asked + lease.minus(CLOCK_SLACK).toNanos();
    String executor = request.get("executor").asText();
    return list(jobs).stream()
        .map(job -> new Held(history.nextSerial(), job, executor, granted, leaseEnd))
        .toList();
  }

  private void record(Held held, long endAsked, Ending ending) {
    JsonNode workflow = held.workflow();
    Hold.Step step =
        workflow.isObject()
            ? new Hold.Step(
                workflow.get("id").asText(),
                workflow.get("step").asText(),
                workflow.path("undo").asBoolean())
            : null;
    history.add(
        new Hold(
            held.serial(),
            held.job().get("id").asLong(),
            held.job().get("queue").asText().intern(),
            held.executor(),
            step,
            held.granted(),
            held.leaseEnd(),
            endAsked,
            Time.now(),
            ending));
  }
}
