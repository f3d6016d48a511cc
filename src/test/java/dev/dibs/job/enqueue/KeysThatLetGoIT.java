package dev.dibs.job.enqueue;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.eventually;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeysThatLetGoIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void startedLetsGoAtTheFirstClaimEvenIfTheJobIsGivenBack() {
    String first = queue.enqueue("key", "k", "keyUntil", "started");
    assertThat(queue.enqueue("key", "k")).isEqualTo(first);
    queue.release(queue.claimOne());

    String second = queue.enqueue("key", "k");
    assertThat(second).isNotEqualTo(first);
    assertThat(text(queue.server().call("get-job", queue.request("key", "k")), "id"))
        .isEqualTo(second);
    // The holder's own keyUntil counts, and this one's is the default.
    queue.claim("limit", 2).forEach(queue::complete);
    assertThat(queue.enqueue("key", "k", "keyUntil", "started")).isEqualTo(second);
  }

  @ParameterizedTest
  @ValueSource(strings = {"started", "ended"})
  void aCancelledJobLetsGo(String until) {
    String first = queue.enqueue("unique", true, "keyUntil", until);
    queue.server().call("cancel-job", "id", first);
    assertThat(queue.enqueue("unique", true)).isNotEqualTo(first);
  }

  @Test
  void endedHoldsThroughRetriesAndTakesItsKeyBackOnceNoUnfinishedJobHasIt() {
    String first = endedKey();
    JsonNode running = queue.claimOne();
    assertThat(endedKey()).isEqualTo(first);
    queue.fail(running, "retryIn", 0);
    assertThat(endedKey()).isEqualTo(first);
    queue.fail(queue.claimOne(), "retry", false);

    String second = endedKey();
    assertThat(second).isNotEqualTo(first);
    queue
        .server()
        .send("retry-job", "id", first)
        .assertProblem(409, "wrong_state", "job " + second);
    assertThat(endedKey()).isEqualTo(second);

    queue.complete(queue.claimOne());
    queue.server().call("retry-job", "id", first);
    assertThat(endedKey()).isEqualTo(first);
  }

  @Test
  void pruningAnEarlierHolderLeavesTheKeyAlone() {
    queue.set("retention", "1s");
    String first = endedKey();
    queue.complete(queue.claimOne());
    String second = endedKey();
    eventually()
        .until(
            () -> {
              queue.server().call("tick");
              return queue.server().send("get-job", "id", first).status() == 404;
            });
    assertThat(endedKey()).isEqualTo(second);
  }

  @Test
  void replaceGivesAnUnclaimedHolderThePayloadPriorityAndDueTime() {
    String id = queue.enqueue("key", "k", "payload", 1, "priority", 7, "delay", "1h", "group", "g");
    assertThat(replace("payload", 2))
        .isEqualTo(obj("id", id, "created", false, "state", "waiting", "replaced", true));
    assertThat(queue.job(id).get("priority").asInt()).isZero();

    JsonNode job = queue.claimOne();
    assertThat(List.of(text(job, "payload"), text(job, "group"))).containsExactly("2", "g");
    queue.release(job);
    assertThat(replace("payload", 3))
        .isEqualTo(obj("id", id, "created", false, "state", "waiting", "replaced", false));
    assertThat(text(queue.claimOne(), "payload")).isEqualTo("2");
  }

  @Test
  void inABatchTheLastOneWinsAndOneTakesAKeyThatWasLetGo() {
    queue.enqueue("key", "k", "keyUntil", "started");
    queue.claimOne();
    JsonNode replies =
        queue
            .server()
            .call(
                "enqueue-batch",
                "jobs",
                arrayOf(3, i -> queue.request("key", "k", "replace", true, "payload", i)))
            .get("jobs");
    assertThat(texts(replies, "created")).containsExactly("true", "false", "false");
    assertThat(texts(replies, "replaced")).containsExactly("false", "true", "true");
    assertThat(queue.claim("limit", 5)).map(job -> text(job, "payload")).containsExactly("2");
  }

  @Test
  void maxDelayCountsFromTheJobsCreation() {
    String id = text(replace("delay", "1h", "maxDelay", "5m"), "id");
    for (int round = 0; round < 2; round++) {
      JsonNode job = queue.job(id);
      assertThat(instant(job, "runAt")).isEqualTo(instant(job, "createdAt").plusSeconds(300));
      replace("delay", "2h", "maxDelay", "5m");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", "{groupConcurrency: 1}", "{order: 'fair'}", "{order: 'newest'}"})
  void anOpenTransactionThatWasAbsorbedHoldsBackThatOneJob(String policy) {
    queue.server().call("set-queue", queue.request().setAll((ObjectNode) json(policy)));
    List<String> held =
        queue.fill(5, i -> obj("key", "k" + i, "keyUntil", "started", "group", "g" + i));
    String other = queue.enqueue("group", "g0");
    try (Sql open = Shared.database().begin()) {
      for (int i = 0; i < held.size(); i++) {
        assertThat(open.text("select dibs.enqueue(?, key => ?)", queue.name(), "k" + i))
            .isEqualTo(held.get(i));
      }
      assertThat(text(queue.complete(queue.claimOne()), "id")).isEqualTo(other);
      assertThat(queue.claim()).isEmpty();
      open.commit();
    }
    assertThat(ids(queue.claim("limit", 9))).containsExactlyInAnyOrderElementsOf(held);
  }

  /**
   * Each round ends quiet, so a change that its last run did not see has nothing to cover for it.
   */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noChangeIsMissed(boolean replace) {
    String table = "changes_" + queue.name().replace('-', '_');
    Shared.database().execute("create table " + table + " (writer integer)");
    AtomicLong seen = new AtomicLong();
    for (int round = 1; round <= 12; round++) {
      AtomicInteger writing = new AtomicInteger(3);
      long pauseMs = 15L * (round % 4);
      Race.run(
          5,
          caller -> {
            TestQueue via = queue.via(caller);
            if (caller >= 3) {
              for (boolean last = false; !last; ) {
                last = writing.get() == 0;
                for (JsonNode job : via.claim("limit", 9)) {
                  seen.accumulateAndGet(
                      Shared.database().number("select count(*) from " + table), Math::max);
                  via.complete(job);
                  last = false;
                }
              }
              return;
            }
            try (Sql session = Shared.database().begin()) {
              session.execute("insert into " + table + " values (?)", caller);
              if (caller == 0) {
                session.commit();
                via.enqueue("key", "k", "keyUntil", "started", "replace", replace);
              } else {
                via.enqueue(
                    "key", "k", "keyUntil", "started", "delay", pauseMs + "ms", "replace", replace);
                session.execute(
                    "select dibs.enqueue_keyed(?, key => 'k', key_until => 'started', replace => ?)",
                    queue.name(),
                    replace);
                Thread.sleep(pauseMs + 30);
                session.commit();
              }
            } finally {
              writing.decrementAndGet();
            }
          });
      while (!queue.jobs("state", "waiting").isEmpty()) {
        for (JsonNode job : queue.claim()) {
          seen.set(Shared.database().number("select count(*) from " + table));
          queue.complete(job);
        }
      }
      assertThat(seen).as("changes seen after round %d", round).hasValue(3L * round);
    }
  }

  @Test
  void ofRacingEnqueuesOneTakesAKeyThatWasLetGo() {
    for (int round = 0; round < 5; round++) {
      List<JsonNode> replies =
          Race.of(
              12,
              caller ->
                  Shared.instance(caller)
                      .call(
                          "enqueue-batch",
                          "jobs",
                          arrayOf(
                              4,
                              i ->
                                  queue.request(
                                      "key",
                                      "k" + (caller % 2 == 0 ? i : 3 - i),
                                      "keyUntil",
                                      "started",
                                      "replace",
                                      caller % 3 == 0))));
      assertThat(replies.stream().flatMap(reply -> texts(reply.get("jobs"), "created").stream()))
          .filteredOn("true"::equals)
          .hasSize(4);
      assertThat(queue.claim("limit", 50)).hasSize(4);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      {keyUntil: 'started'} | keyUntil needs key or unique
      {key: 'k', keyUntil: 'ended', oncePer: '1m'} | keyUntil cannot be given with oncePer
      {key: 'k', keyUntil: 'soon'} | keyUntil must be one of
      {unique: true, replace: true} | replace needs a key
      {key: 'k', maxDelay: '1m'} | maxDelay needs replace
      {traceparent: '00-00000000000000000000000000000000-00f067aa0ba902b7-01'} | traceparent must be
      """)
  void badInputNamesItsField(String fields, String detail) {
    queue
        .server()
        .send("enqueue", queue.request().setAll((ObjectNode) json(fields)))
        .assertInvalid(detail);
    assertThat(queue.jobs()).isEmpty();
  }

  @Test
  void batchesStuckOnOneKeyLeaveConnectionsForOtherQueues() {
    try (Sql open = Shared.database().begin()) {
      open.execute("select dibs.enqueue(?, key => 'stuck')", queue.name());
      List<CompletableFuture<Reply>> stuck =
          IntStream.range(0, 100)
              .mapToObj(
                  n ->
                      Shared.a()
                          .sendAsync(
                              "enqueue-batch",
                              obj(
                                  "jobs",
                                  arr(
                                      queue.request("key", "own-" + n),
                                      queue.request("key", "stuck")))))
              .toList();
      String blocked =
          "select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
      eventually().until(() -> Shared.database().number(blocked) > 0);
      for (int i = 0; i < 5; i++) {
        assertThat(Shared.database().number(blocked)).isLessThanOrEqualTo(2);
        TestQueue.create().enqueue();
      }
      open.commit();
      assertThat(stuck).map(call -> call.join().status()).isSubsetOf(200, 503);
    }
  }

  private String endedKey() {
    return queue.enqueue("key", "k", "keyUntil", "ended");
  }

  private JsonNode replace(Object... fields) {
    return queue
        .server()
        .call("enqueue", queue.request(fields).put("key", "k").put("replace", true));
  }
}
