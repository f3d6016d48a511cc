package dev.dibs.upgrade;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rounds of work that use all that revision 1 offered. Each round has a name of its own, and checks
 * its own outcome. A 503 is tried again; any other refusal fails the round.
 */
final class MixedLoad {
  static final String BUSY_QUEUE = "busy";

  /** The functions that have answered 200 since this was last cleared. */
  final Set<String> answered = ConcurrentHashMap.newKeySet();

  /** The ids of the jobs that the busy queue has acknowledged. */
  final Set<String> enqueued = ConcurrentHashMap.newKeySet();

  private volatile List<Client> servers;

  MixedLoad(Client server) {
    servers = List.of(server);
  }

  void spreadOver(Client... all) {
    servers = List.of(all);
  }

  /** Three work on one queue, so that their calls share statements. */
  Map<String, Consumer<String>> kinds() {
    return Map.of(
        "worker-a", this::busyWorker,
        "worker-b", this::busyWorker,
        "worker-c", this::busyWorker,
        "groups", this::groupsAndEndings,
        "ledger", this::followUpsAndPosts,
        "schedule", this::schedule,
        "workflow", this::workflow,
        "reads", this::reads);
  }

  private void busyWorker(String name) {
    JsonNode batch = arrayOf(4, i -> obj("queue", BUSY_QUEUE, "key", name + "-" + i));
    List<String> ids = texts(call("enqueue-batch", "jobs", batch).get("jobs"), "id");
    enqueued.addAll(ids);
    assertThat(text(call("enqueue", "queue", BUSY_QUEUE, "key", name + "-0"), "id"))
        .isEqualTo(ids.get(0));
    JsonNode jobs = claim(BUSY_QUEUE, 1);
    while (!jobs.isEmpty()) {
      JsonNode next = obj("queue", BUSY_QUEUE, "executor", name, "requestId", UUID.randomUUID());
      jobs = call("complete", "receipt", receipt(jobs), "next", next).get("next");
    }
  }

  private void groupsAndEndings(String queue) {
    call("set-queue", "queue", queue, "fifo", true, "concurrency", 5);
    call(
        "enqueue-batch",
        "jobs",
        arrayOf(4, i -> obj("queue", queue, "key", "k" + i, "group", "g" + i % 2)));
    JsonNode heads = claim(queue, 9);
    assertThat(texts(heads, "key")).containsExactly("k0", "k1");
    call("heartbeat", "receipts", texts(heads, "receipt"));
    call("fail", "receipt", receipt(heads), "error", "no", "retry", false);
    call("release", "receipt", heads.get(1).get("receipt"));
    call("cancel-job", "id", heads.get(1).get("id"));
    call("retry-job", "id", heads.get(1).get("id"));
    call("retry-failed", "queue", queue);
    for (List<String> keys : List.of(List.of("k0", "k1"), List.of("k2", "k3"))) {
      JsonNode jobs = claim(queue, 9);
      assertThat(texts(jobs, "key")).containsExactlyInAnyOrderElementsOf(keys);
      call("complete-batch", "jobs", arrayOf(2, i -> obj("receipt", jobs.get(i).get("receipt"))));
    }
    assertThat(call("get-queue", "queue", queue).at("/counts/completed").asInt()).isEqualTo(4);
    assertThat(call("get-job", "queue", queue, "key", "k0").get("attempts")).hasSize(2);
  }

  private void followUpsAndPosts(String name) {
    JsonNode job = arr(obj("queue", name));
    String first = text(call("post-transaction", trade(name, "a")), "id");
    call("post-transaction", trade(name, "b").<ObjectNode>set("enqueue", job));
    call("post-transaction-batch", "transactions", arr(trade(name, "c")));
    call("complete", "receipt", receipt(claim(name, 1)), "enqueue", job);
    call(
        "complete",
        "receipt",
        receipt(claim(name, 1)),
        "enqueue",
        job,
        "post",
        arr(trade(name, "d")));
    call("complete", "receipt", receipt(claim(name, 1)));
    call("correct-transaction", "id", first, "reason", "typo", "quantity", 2);

    assertThat(claim(name, 1)).isEmpty();
    assertThat(text(call("get-balance", "account", name, "token", "T"), "cost")).isEqualTo("15");
    assertThat(call("list-transactions", "account", name).get("transactions")).hasSize(4);
    assertThat(call("list-balances", "account", name).get("balances")).hasSize(1);
    assertThat(call("list-snapshots", "account", name, "token", "T").get("balances")).isNotEmpty();
    assertThat(call("verify-ledger", "account", name).get("mismatches")).isEmpty();
  }

  private static ObjectNode trade(String account, String key) {
    return obj(
        "account", account, "key", key, "token", "T", "side", "buy", "quantity", 1, "unitPrice", 3);
  }

  private void schedule(String name) {
    call(
        "set-schedule", "name", name, "every", "200ms", "missed", "all", "job", obj("queue", name));
    eventually()
        .dontCatchUncaughtExceptions()
        .pollInterval(Duration.ofMillis(200))
        .pollInSameThread()
        .until(
            () -> {
              call("tick");
              return call("get-schedule", "name", name).hasNonNull("lastJobId");
            });
    call("pause-schedule", "name", name);
    assertThat(texts(call("list-jobs", "queue", name).get("jobs"), "scheduledFor"))
        .isNotEmpty()
        .doesNotHaveDuplicates();
    call("resume-schedule", "name", name);
    call("delete-schedule", "name", name);
  }

  private void workflow(String name) {
    JsonNode steps =
        arrayOf(2, i -> obj("name", "s" + i, "queue", name, "undo", obj("queue", name)));
    for (String ending : List.of("completed", "undone")) {
      String id = text(call("start-workflow", "name", name, "key", ending, "steps", steps), "id");
      call("complete", "receipt", receipt(claim(name, 1)), "result", 7);
      if (ending.equals("undone")) {
        call("cancel-workflow", "id", id);
      }
      JsonNode last = claim(name, 1);
      assertThat(last.at(ending.equals("undone") ? "/0/workflow/result" : "/0/workflow/results/s0"))
          .hasToString("7");
      call("complete", "receipt", receipt(last));
      assertThat(text(call("get-workflow", "id", id), "state")).isEqualTo(ending);
    }
  }

  private void reads(String unused) {
    for (String things :
        List.of("jobs", "queues", "executors", "schedules", "workflows", "accounts")) {
      call("list-" + things, "limit", 5);
    }
    call("list-jobs", "queue", BUSY_QUEUE, "state", "completed", "limit", 5);
    call("get-activity");
    call("check-database");
    call("preview-schedule", "cron", "@daily");
    call("reap");
    assertThat(list(call("claim", "queue", "idle", "executor", "w", "wait", "300ms").get("jobs")))
        .isEmpty();
    assertThat(server().get("/q/metrics").status()).isEqualTo(200);
  }

  private JsonNode claim(String queue, int limit) {
    return call(
            "claim",
            "queue",
            queue,
            "executor",
            "w",
            "limit",
            limit,
            "requestId",
            UUID.randomUUID())
        .get("jobs");
  }

  private static String receipt(JsonNode jobs) {
    assertThat(jobs).as("a job that was acknowledged").isNotEmpty();
    return text(jobs.get(0), "receipt");
  }

  JsonNode call(String function, @Nullable Object... namesAndValues) {
    return call(function, obj(namesAndValues));
  }

  private JsonNode call(String function, JsonNode body) {
    byte[] request = body.toString().getBytes(UTF_8);
    // The query keeps the client from holding the reply against this build's OpenAPI document.
    Reply reply =
        eventually()
            .dontCatchUncaughtExceptions()
            .pollInSameThread()
            .pollDelay(Duration.ofMillis(10))
            .until(
                () -> server().request("POST", "/" + function + "?unchecked", request),
                answer -> answer.status() != 503);
    assertThat(reply.status()).as("%s %s: %s", function, body, reply).isEqualTo(200);
    answered.add(function);
    return reply.json();
  }

  private Client server() {
    List<Client> all = servers;
    return all.get(ThreadLocalRandom.current().nextInt(all.size()));
  }
}
