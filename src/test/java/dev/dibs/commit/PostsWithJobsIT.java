package dev.dibs.commit;

import static dev.dibs.ledger.Account.assertFields;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.ledger.Account;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.process.Instance;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostsWithJobsIT {
  private final Client server = Shared.a();
  private final Account account = Account.fresh();
  private final String work = Shared.name("work");
  private final String followUps = Shared.name("follow-ups");

  @Test
  void completeCommitsTheResultThePostsAndTheJobsAndARepeatChangesNothing() {
    JsonNode job = claimedJob();
    ObjectNode request =
        completion(
            job,
            account.trade("buy 3 X at 1", "enqueue", jobs("b")),
            account.trade("sell 1 X at 2"));
    request.put("result", "done").set("enqueue", jobs("a"));

    JsonNode first = server.call("complete", request);
    JsonNode repeat = Shared.b().call("complete", request);

    assertFields(first, "state completed, replayed false");
    assertThat(payloads(first.required("enqueued"))).containsExactly("a", "b");
    assertThat(first.required("posted"))
        .containsExactlyElementsOf(account.transactions().stream().map(t -> t.get("id")).toList())
        .hasSize(2);
    assertThat(repeat).isEqualTo(first.<ObjectNode>deepCopy().put("replayed", true));
    assertThat(account.amount("X")).isEqualTo("2");
    assertThat(waiting()).hasSize(2);
    assertFields(server.call("get-job", "id", text(job, "id")), "result done");
  }

  @Test
  void aRefusedPostLeavesTheJobClaimedAndNothingElse() {
    JsonNode job = claimedJob();
    String nextId = text(server.call("enqueue", "queue", work), "id");
    ObjectNode request =
        completion(job, account.trade("buy 1 X at 1"), account.trade("sell 2 X at 1"));
    request.set("enqueue", jobs("a"));
    request.set("next", obj("queue", work, "executor", work));

    server.send("complete", request).assertProblem(409, "insufficient_balance", "post[1].quantity");

    assertThat(account.transactions()).isEmpty();
    assertThat(waiting()).isEmpty();
    assertFields(server.call("get-job", "id", text(job, "id")), "state running");
    assertFields(server.call("get-job", "id", nextId), "state waiting");

    request.set("post", arr(account.trade("buy 1 X at 1")));
    assertThat(texts(server.call("complete", request).required("next"), "id"))
        .containsExactly(nextId);
    assertThat(account.amount("X")).isEqualTo("1");
  }

  @Test
  void aLostClaimPostsNothing() {
    JsonNode job = claimedJob();
    server.call("release", "receipt", text(job, "receipt"));
    server
        .send("complete", completion(job, account.trade("buy 1 X at 1")))
        .assertProblem(409, "claim_lost");
    assertThat(account.transactions()).isEmpty();
  }

  @Test
  void racingCompletionsOfOneJobPostOnce() {
    ObjectNode request =
        completion(claimedJob(), account.trade("buy 1 X at 1", "enqueue", jobs("a")));
    List<JsonNode> replies = Race.of(12, i -> Shared.instance(i).call("complete", request));

    assertThat(replies).filteredOn(reply -> !reply.required("replayed").asBoolean()).hasSize(1);
    assertThat(replies.stream().map(reply -> text(reply, "posted")).distinct()).hasSize(1);
    assertThat(account.amount("X")).isEqualTo("1");
    assertThat(waiting()).hasSize(1);
  }

  @Test
  void aPostsJobsExistOnlyIfItIsCreated() {
    account
        .send("sell 1 X at 1", "enqueue", jobs("refused"))
        .assertProblem(409, "insufficient_balance", "quantity");
    JsonNode first = account.send("buy 1 X at 1", "key", "k", "enqueue", jobs("a", "b")).ok();
    JsonNode repeat = account.send("buy 1 X at 1", "key", "k", "enqueue", jobs("again")).ok();

    assertThat(payloads(first.required("enqueued"))).containsExactly("a", "b");
    assertFields(repeat, "created false, enqueued []");
    assertThat(waiting()).hasSize(2);
  }

  @Test
  void inABatchEachPostKeepsItsOwnJobs() {
    JsonNode late =
        obj("queue", followUps, "payload", "late", "delay", "1h", "priority", 7, "key", "j");
    JsonNode replies =
        server
            .call(
                "post-transaction-batch",
                "transactions",
                arr(
                    account.trade("buy 1 X at 1", "key", "k", "enqueue", jobs("a")),
                    account.trade("buy 1 X at 1", "key", "k", "enqueue", jobs("skipped", "too")),
                    account.trade("buy 1 X at 1"),
                    account.trade("buy 1 X at 1", "enqueue", arr(late))))
            .required("transactions");

    assertThat(list(replies).stream().map(reply -> payloads(reply.required("enqueued"))))
        .containsExactly(List.of("a"), List.of(), List.of(), List.of("late"));
    assertFields(server.call("get-job", "queue", followUps, "key", "j"), "priority 7");
    assertThat(server.call("claim", "queue", followUps, "executor", work, "limit", 9).get("jobs"))
        .hasSize(1);
  }

  @Test
  void nestedJobsCountTowardTheThousandItems() {
    JsonNode post =
        account.trade("buy 1 X at 1", "enqueue", arrayOf(499, i -> obj("queue", followUps)));
    server
        .send(
            "post-transaction-batch",
            "transactions",
            arr(post, post, account.trade("buy 1 X at 1")))
        .assertInvalid("transactions", "1000");
    ObjectNode request = completion(claimedJob(), post, post);
    server
        .send("complete", request.deepCopy().<ObjectNode>set("enqueue", jobs("a")))
        .assertInvalid("post", "1000");

    assertThat(server.call("complete", request).required("enqueued")).hasSize(998);
  }

  @Test
  void aBadNestedFieldIsNamedByItsPath() {
    JsonNode post =
        account.trade("buy 1 X at 1", "enqueue", arr(obj("queue", followUps, "delay", "soon")));
    server
        .send("complete", completion(claimedJob(), post))
        .assertInvalid("post[0].enqueue[0].delay");
  }

  @Test
  void nestedFieldsNeedTheirOwnScopes() {
    String keys =
        "worker-key-0123456789:work,ledger-key-0123456789:ledger,"
            + "both-key-0123456789:work+ledger,all-key-0123456789:work+ledger+enqueue";
    try (Instance guarded =
        Instance.start(Shared.database(), "DIBS_TICK", "off", "DIBS_API_KEYS", keys)) {
      Client worker = guarded.withKey("worker-key-0123456789");
      Client poster = guarded.withKey("ledger-key-0123456789");
      JsonNode job = claimedJob();
      JsonNode plain = account.trade("buy 1 X at 1");
      JsonNode withJobs = account.trade("buy 1 X at 1", "enqueue", jobs("a"));

      worker.send("complete", completion(job, plain)).assertProblem(403, "forbidden", "ledger");
      worker.send("post-transaction", plain).assertProblem(403, "forbidden", "ledger");
      poster.send("post-transaction", withJobs).assertProblem(403, "forbidden", "enqueue");
      poster
          .send("post-transaction-batch", "transactions", arr(plain, withJobs))
          .assertProblem(403, "forbidden", "enqueue");
      guarded
          .withKey("both-key-0123456789")
          .send("complete", completion(job, withJobs))
          .assertProblem(403, "forbidden", "enqueue");
      assertThat(account.transactions()).isEmpty();

      String id = text(poster.call("post-transaction", plain), "id");
      poster
          .send("correct-transaction", "id", id, "reason", "r", "void", true)
          .assertProblem(403, "forbidden", "admin");
      poster.send("get-balance", "token", "X").assertProblem(403, "forbidden", "read");
      guarded.withKey("all-key-0123456789").call("complete", completion(job, withJobs));
      assertThat(account.amount("X")).isEqualTo("2");
    }
  }

  @Test
  void aRedeliveredEventPostsOnceAndKeepsItsEqualItemsApart() {
    JsonNode post = account.trade("buy 1 X at 1", "enqueue", jobs("a"));
    for (int delivery = 0; delivery < 2; delivery++) {
      deliver("alone", "post-transaction", account.trade("buy 10 X at 1"));
      deliver("batch", "post-transaction-batch", obj("transactions", arr(post, post)));
    }

    assertThat(account.amount("X")).isEqualTo("12");
    assertThat(waiting()).hasSize(2);
  }

  private void deliver(String id, String function, JsonNode data) {
    JsonNode event =
        obj(
            "specversion",
            "1.0",
            "source",
            work,
            "id",
            id,
            "type",
            "dibs." + function,
            "data",
            data);
    Client broker = server.withHeader("Content-Type", "application/cloudevents+json");
    assertThat(broker.send("", event).status()).isEqualTo(202);
  }

  private JsonNode claimedJob() {
    server.call("enqueue", "queue", work);
    return server.call("claim", "queue", work, "executor", work).requiredAt("/jobs/0");
  }

  private static ObjectNode completion(JsonNode job, Object... posts) {
    return obj("receipt", text(job, "receipt"), "post", arr(posts));
  }

  private JsonNode jobs(String... payloads) {
    return arrayOf(payloads.length, i -> obj("queue", followUps, "payload", payloads[i]));
  }

  private List<String> payloads(JsonNode jobIds) {
    return list(jobIds).stream()
        .map(id -> text(server.call("get-job", "id", id), "payload"))
        .toList();
  }

  private List<JsonNode> waiting() {
    return list(server.call("list-jobs", "queue", followUps).required("jobs"));
  }
}
