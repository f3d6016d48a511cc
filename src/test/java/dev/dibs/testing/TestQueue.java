package dev.dibs.testing;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A queue of its own for one test. Fields are given as names and values in turn. */
public record TestQueue(String name, Client server) {
  /** A new queue on the shared instances, with these settings. */
  public static TestQueue create(@Nullable Object... settings) {
    return on(Shared.a(), settings);
  }

  public static TestQueue on(Client server, @Nullable Object... settings) {
    TestQueue queue = new TestQueue(Shared.name("queue"), server);
    if (settings.length > 0) {
      queue.set(settings);
    }
    return queue;
  }

  public static List<String> ids(List<JsonNode> jobs) {
    return jobs.stream().map(job -> text(job, "id")).toList();
  }

  /** The same queue through one of the two shared instances. */
  public TestQueue via(int caller) {
    return new TestQueue(name, Shared.instance(caller));
  }

  /** The executor of claims that name none. */
  public String executor() {
    return name + "-worker";
  }

  /** A request with this queue's name and the fields. */
  public ObjectNode request(@Nullable Object... fields) {
    return obj("queue", name).setAll(obj(fields));
  }

  public ObjectNode claimRequest(@Nullable Object... fields) {
    return request("executor", executor()).setAll(obj(fields));
  }

  public JsonNode set(@Nullable Object... settings) {
    return server.call("set-queue", request(settings));
  }

  /** Returns the job's id. */
  public String enqueue(@Nullable Object... fields) {
    return text(server.call("enqueue", request(fields)), "id");
  }

  /** Enqueues jobs whose payloads count from 0, and returns their ids. */
  public List<String> fill(int count) {
    return fill(count, i -> obj("payload", i));
  }

  public List<String> fill(int count, IntFunction<ObjectNode> fields) {
    List<String> ids = new ArrayList<>();
    while (ids.size() < count) {
      int first = ids.size();
      JsonNode jobs =
          arrayOf(Math.min(1000, count - first), i -> fields.apply(first + i).put("queue", name));
      ids.addAll(texts(server.call("enqueue-batch", "jobs", jobs).path("jobs"), "id"));
    }
    return ids;
  }

  public List<JsonNode> claim(@Nullable Object... fields) {
    return list(server.call("claim", claimRequest(fields)).path("jobs"));
  }

  /** Asserts that the claim gets exactly one job. */
  public JsonNode claimOne(@Nullable Object... fields) {
    List<JsonNode> jobs = claim(fields);
    assertThat(jobs).as("jobs claimed from %s", name).hasSize(1);
    return jobs.get(0);
  }

  /** Starts a claim that waits as long as it may. */
  public CompletableFuture<List<JsonNode>> claimWaiting(@Nullable Object... fields) {
    return server
        .sendAsync("claim", claimRequest(fields).put("wait", "25s"))
        .thenApply(reply -> list(reply.ok().path("jobs")));
  }

  /** Calls complete, fail or release with a claimed job's receipt. */
  public Reply send(String function, JsonNode job, @Nullable Object... fields) {
    return server.send(function, obj(fields).put("receipt", text(job, "receipt")));
  }

  public JsonNode complete(JsonNode job, @Nullable Object... fields) {
    return send("complete", job, fields).ok();
  }

  public JsonNode fail(JsonNode job, @Nullable Object... fields) {
    return send("fail", job, fields).ok();
  }

  public JsonNode release(JsonNode job, @Nullable Object... fields) {
    return send("release", job, fields).ok();
  }

  /** The entry for this one claim in a heartbeat's reply. */
  public JsonNode heartbeat(JsonNode job, @Nullable Object... fields) {
    ObjectNode request = obj(fields).set("receipts", arr(text(job, "receipt")));
    return server.call("heartbeat", request).at("/claims/0");
  }

  public JsonNode job(String id) {
    return server.call("get-job", "id", id);
  }

  public String state(String id) {
    return text(job(id), "state");
  }

  /** Every job that list-jobs gives with these fields, over all its pages. */
  public List<JsonNode> jobs(@Nullable Object... fields) {
    return pages("list-jobs", request("limit", 1000).setAll(obj(fields)), "jobs");
  }

  /** This queue's entry in list-queues. */
  public JsonNode listed() {
    return pages("list-queues", obj(), "queues").stream()
        .filter(queue -> text(queue, "queue").equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("list-queues does not have " + name));
  }

  private List<JsonNode> pages(String function, ObjectNode request, String field) {
    List<JsonNode> items = new ArrayList<>();
    JsonNode page;
    do {
      page = server.call(function, request);
      items.addAll(list(page.path(field)));
      request.set("cursor", page.get("cursor"));
    } while (page.hasNonNull("cursor"));
    return items;
  }
}
