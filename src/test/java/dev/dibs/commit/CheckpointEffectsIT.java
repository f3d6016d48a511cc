package dev.dibs.commit;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Follow-ups and posts that are kept with a checkpoint. */
class CheckpointEffectsIT {
  private final TestQueue queue = TestQueue.create();
  private final TestQueue followUps = TestQueue.create();
  private final String account = Shared.name("account");

  @Test
  void theyAreMadeOnceByWhicheverAttemptCompletes() {
    String id = queue.enqueue();
    JsonNode first = queue.claimOne();
    ObjectNode buy = buy("A", 3).put("fee", "1").set("enqueue", arr(followUp("of the post")));
    save(first, "a", "value", 1, "post", arr(buy), "enqueue", arr(followUp("a"))).ok();
    save(first, "a", "enqueue", arr(followUp("repeat"))).ok();
    queue.fail(first, "retryIn", 0);
    assertThat(followUps.jobs()).isEmpty();

    JsonNode second = queue.claimOne();
    assertThat(second.get("checkpoints")).isEqualTo(obj("a", 1));
    save(second, "b", "enqueue", arr(followUp("b"))).ok();
    ObjectNode keyed = buy("A", 4).put("key", "k").set("enqueue", arr(followUp("of the last")));
    Object[] own = {"post", arr(keyed), "enqueue", arr(followUp("own"))};
    JsonNode done = queue.complete(second, own);
    assertThat(done.get("posted")).hasSize(2);
    assertThat(queue.complete(second, own).get("enqueued")).isEqualTo(done.get("enqueued"));
    List<JsonNode> made = followUps.claim("limit", 10);
    assertThat(texts(made, "payload"))
        .containsExactly("a", "of the post", "b", "own", "of the last");
    assertThat(texts(made, "parentId")).containsOnly(id);
    assertThat(amount("A")).isEqualTo("7");
  }

  @Test
  void aCurrencyARatioAndAMemoStayWithTheirOwnPosts() {
    queue.enqueue();
    JsonNode job = queue.claimOne();
    save(job, "a", "post", arr(buy("A", 3), buy("B", 1).put("currency", "jpy"))).ok();
    JsonNode split =
        obj("account", account, "token", "A", "side", "split", "ratio", "10:1", "memo", "m");
    queue.complete(job, "post", arr(split));
    assertThat(list(Shared.a().call("list-transactions", "account", account).get("transactions")))
        .map(t -> text(t, "quantity") + t.path("currency").asText() + t.path("memo").asText())
        .containsExactly("3", "1JPY", "27m");
  }

  @Test
  void aBatchMakesEachJobsOwn() {
    queue.fill(3);
    List<JsonNode> jobs = queue.claim("limit", 3);
    save(jobs.get(0), "s", "post", arr(buy("A", 1)), "enqueue", arr(followUp("first"))).ok();
    save(jobs.get(2), "s", "enqueue", arr(followUp("third"))).ok();
    JsonNode done = completeAll(jobs).ok().get("jobs");
    assertThat(list(done)).extracting(job -> job.get("posted").size()).containsExactly(1, 0, 0);
    assertThat(followUps.job(done.at("/2/enqueued/0").asText()).get("parentId"))
        .isEqualTo(jobs.get(2).get("id"));
  }

  @Test
  void completingInSqlMakesThemInThatTransaction() {
    queue.enqueue();
    JsonNode job = queue.claimOne();
    save(job, "s", "post", arr(buy("A", 2)), "enqueue", arr(followUp("s"))).ok();
    try (Sql own = Shared.database().begin()) {
      own.text("select dibs.complete(?)", text(job, "receipt"));
      own.rollback();
      assertThat(followUps.jobs()).isEmpty();
      own.text("select dibs.complete(?)", text(job, "receipt"));
      own.commit();
    }
    assertThat(followUps.jobs()).hasSize(1);
    assertThat(amount("A")).isEqualTo("2");
  }

  @Test
  void smallCallsThatShareAStatementMakeThemToo() {
    queue.fill(120);
    List<JsonNode> jobs = queue.claim("limit", 120);
    jobs.forEach(job -> save(job, "s", "enqueue", arr(followUp("s"))).ok());
    Race.run(40, i -> jobs.subList(3 * i, 3 * i + 3).forEach(queue::complete));
    assertThat(followUps.jobs()).hasSize(120);
  }

  @Test
  void aCheckpointThatRacesWithTheCompletionIsMadeOrRefused() {
    queue.fill(60);
    List<JsonNode> jobs = queue.claim("limit", 60);
    List<Reply> replies =
        Race.of(
            120,
            i ->
                i < 60
                    ? save(jobs.get(i), "s", "enqueue", arr(followUp("s")))
                    : queue.send("complete", jobs.get(i - 60)));
    assertThat(texts(followUps.jobs(), "parentId"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 60)
                .filter(i -> replies.get(i).status() == 200)
                .mapToObj(i -> text(jobs.get(i), "id"))
                .toList());
  }

  @Test
  void aRefusedOneKeepsTheJobClaimedAndFreshDropsIt() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    save(job, "s", "post", arr(buy("A", 1).put("side", "sell"))).ok();
    queue.send("complete", job).assertProblem(409, "insufficient_balance");
    completeAll(List.of(job)).assertProblem(409, "insufficient_balance");
    queue.fail(job, "retry", false);
    Shared.a().call("retry-job", "id", id, "fresh", true);
    assertThat(queue.complete(queue.claimOne()).get("posted")).isEmpty();
  }

  @Test
  void theyAreCheckedAndCountTowardsTheLimit() {
    queue.enqueue();
    JsonNode job = queue.claimOne();
    save(job, "s", "enqueue", arr(obj("queue", ""))).assertInvalid("enqueue[0].queue");
    save(job, "s", "spawn", arr(obj("name", "x", "queue", "q"))).assertInvalid("plain job");
    save(job, "a", "enqueue", arr(followUp("x".repeat(600_000)))).ok();
    save(job, "b", "value", "x".repeat(600_000)).assertProblem(413, "too_large", "1 MiB");
  }

  private Reply save(JsonNode job, String name, Object... fields) {
    return Shared.a()
        .send("checkpoint", obj(fields).put("name", name).put("receipt", text(job, "receipt")));
  }

  private static Reply completeAll(List<JsonNode> jobs) {
    return Shared.a()
        .send(
            "complete-batch",
            "jobs",
            jobs.stream().map(j -> obj("receipt", j.get("receipt"))).toList());
  }

  private ObjectNode followUp(String payload) {
    return followUps.request("payload", payload);
  }

  private ObjectNode buy(String token, int quantity) {
    return obj(
        "account", account, "token", token, "side", "buy", "quantity", quantity, "unitPrice", 1);
  }

  private String amount(String token) {
    return text(Shared.a().call("get-balance", "account", account, "token", token), "amount");
  }

  private static List<String> texts(List<JsonNode> jobs, String field) {
    return jobs.stream().map(job -> text(job, field)).toList();
  }
}
