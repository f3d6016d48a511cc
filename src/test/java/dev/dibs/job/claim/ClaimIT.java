package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClaimIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void aQueueThatWasNeverUsedHasNoJobs() {
    assertThat(queue.claim("limit", 10)).isEmpty();
  }

  @Test
  void jobsComeByPriorityThenDueTimeThenEnqueueOrder() {
    String low = queue.enqueue("priority", -1, "runAt", "2001-01-01T00:00:00Z");
    String late = queue.enqueue("runAt", "2003-01-01T00:00:00Z");
    String early = queue.enqueue("runAt", "2002-01-01T00:00:00Z");
    String earlyToo = queue.enqueue("runAt", "2002-01-01T00:00:00Z");
    String urgent = queue.enqueue("priority", 5);

    assertThat(ids(queue.claim("limit", 2))).containsExactly(urgent, early);
    assertThat(ids(queue.claim("limit", 10))).containsExactly(earlyToo, late, low);
  }

  @Test
  void newestFirstStillPutsPriorityFirstAndSkipsWhatIsNotDue() {
    String urgent = queue.enqueue("priority", 5, "runAt", "2001-01-01T00:00:00Z");
    String early = queue.enqueue("runAt", "2002-01-01T00:00:00Z");
    String late = queue.enqueue("runAt", "2003-01-01T00:00:00Z");
    queue.enqueue("delay", "1h");
    queue.set("order", "newest");

    assertThat(ids(queue.claim("limit", 2))).containsExactly(urgent, late);
    assertThat(ids(queue.claim("limit", 10))).containsExactly(early);
  }

  @Test
  void aBatchIsClaimedInItsOrderAndNeverBeyondTheLimit() {
    List<String> ids = queue.fill(30);
    assertThat(ids(queue.claim())).isEqualTo(ids.subList(0, 1));
    assertThat(ids(queue.claim("limit", 20))).isEqualTo(ids.subList(1, 21));
    assertThat(ids(queue.claim("limit", 20))).isEqualTo(ids.subList(21, 30));
  }

  @ParameterizedTest
  @ValueSource(strings = {"oldest", "newest"})
  void manyPrioritiesWithJobsNotYetDueHideNothing(String order) {
    queue.set("order", order);
    queue.fill(400, i -> obj("priority", i / 2, "payload", i / 2, "delay", i % 2 == 0 ? 0 : 3600));
    assertThat(queue.claim("limit", 1000))
        .map(job -> job.get("payload").asInt())
        .hasSize(200)
        .isSortedAccordingTo(Comparator.reverseOrder());
  }

  @Test
  void aJobCommittedLateIsNotHiddenBehindThoseAlreadyClaimed() {
    try (Sql slow = Shared.database().begin()) {
      String late = slow.text("select dibs.enqueue(?, '{}')", queue.name());
      queue.fill(20);
      queue.claim("limit", 10);
      queue.claim("limit", 5);
      slow.commit();
      assertThat(ids(queue.claim("limit", 10))).hasSize(6).contains(late);
    }
  }

  @Test
  void anUrgentJobOvertakesABacklogWithinASecond() {
    queue.fill(50);
    queue.claim("limit", 10);
    String urgent = queue.via(1).enqueue("priority", 1);
    DatabaseClock clock = DatabaseClock.shared();
    clock.awaitPast(clock.now().plusSeconds(1));
    assertThat(ids(queue.claim())).containsExactly(urgent);
  }

  @Test
  void aClaimSkipsALockedJobAndFindsItOnceItIsFree() {
    List<String> ids = queue.fill(3);
    try (Sql other = Shared.database().begin()) {
      other.text("select 1 from dibs.ready where job_id = ? for update", ids.get(0));
      assertThat(ids(queue.claim("limit", 10))).isEqualTo(ids.subList(1, 3));
    }
    eventually().untilAsserted(() -> assertThat(ids(queue.claim())).isEqualTo(ids.subList(0, 1)));
  }

  @Test
  void aPausedQueueTakesJobsButGivesNone() {
    queue.enqueue();
    queue.set("paused", true);
    queue.enqueue();
    assertThat(queue.via(1).claim("limit", 10)).isEmpty();
    queue.set("paused", false);
    assertThat(queue.via(1).claim("limit", 10)).hasSize(2);
  }

  @Test
  void repeatingARequestIdReturnsTheJobsThatAreStillHeld() {
    List<String> ids = queue.fill(6);
    List<JsonNode> first = queue.claim("limit", 3, "requestId", "r");
    assertThat(queue.via(1).claim("limit", 3, "requestId", "r")).isEqualTo(first);

    queue.complete(first.get(1));
    assertThat(queue.claim("limit", 3, "requestId", "r"))
        .containsExactly(first.get(0), first.get(2));

    queue.complete(first.get(0));
    queue.complete(first.get(2));
    assertThat(ids(queue.claim("limit", 3, "requestId", "r"))).isEqualTo(ids.subList(3, 6));
  }

  @Test
  void aRequestIdBelongsToItsExecutor() {
    queue.fill(2);
    JsonNode mine = queue.claimOne("requestId", "r");
    JsonNode theirs = queue.claimOne("requestId", "r", "executor", Shared.name("other"));
    assertThat(theirs.get("id")).isNotEqualTo(mine.get("id"));
  }

  @Test
  void aRepeatIsAnsweredEvenWhenTheCapIsFullOrTheQueuePaused() {
    queue.set("concurrency", 1);
    queue.fill(2);
    JsonNode job = queue.claimOne("requestId", "r", "maxHeld", 1);
    assertThat(queue.claimOne("requestId", "r", "maxHeld", 1)).isEqualTo(job);
    queue.set("paused", true);
    assertThat(queue.claimOne("requestId", "r", "maxHeld", 1)).isEqualTo(job);
  }

  @Test
  void racingRepeatsOfOneRequestIdAllGetTheSameJobs() {
    queue.fill(200);
    for (int round = 0; round < 5; round++) {
      String requestId = "r" + round;
      List<List<JsonNode>> replies =
          Race.of(20, i -> queue.via(i).claim("limit", 2, "requestId", requestId));
      assertThat(Set.copyOf(replies))
          .singleElement()
          .satisfies(jobs -> assertThat(jobs).hasSize(2));
    }
  }

  @Test
  void receiptsAreLongAndAppearInNoReadAndNoLog() {
    List<String> ids = queue.fill(2);
    List<JsonNode> jobs = queue.claim("limit", 2);
    queue.fail(jobs.get(1), "retryIn", "1h");
    String refusal = queue.send("release", jobs.get(1)).body();

    String visible =
        String.join(
            "\n",
            refusal,
            queue.job(ids.get(0)).toString(),
            queue.job(ids.get(1)).toString(),
            queue.jobs().toString(),
            Shared.a().get("/q/metrics").body(),
            Shared.a().log());
    for (JsonNode job : jobs) {
      String receipt = text(job, "receipt");
      assertThat(receipt).hasSizeGreaterThanOrEqualTo(22);
      assertThat(visible).doesNotContain(receipt.substring(receipt.length() - 12));
    }
  }

  @Test
  void fourWorkersClaiming333AtATimeDrainTenThousandJobsOnceEach() {
    List<String> ids = queue.fill(10_000);
    List<List<JsonNode>> claimed =
        Race.of(4, worker -> drain(queue.via(worker), Shared.name("worker")));

    assertThat(ids(claimed.stream().flatMap(List::stream).toList()).stream().sorted().toList())
        .isEqualTo(ids.stream().sorted().toList());
    assertThat(queue.listed().get("counts"))
        .isEqualTo(json("{waiting: 0, running: 0, completed: 9900, failed: 100, cancelled: 0}"));
    Map<String, JsonNode> stored = new HashMap<>();
    queue.jobs().forEach(job -> stored.put(text(job, "id"), job));
    assertThat(stored).hasSize(10_000);
    stored.forEach(
        (id, job) -> {
          int n = job.get("payload").asInt();
          assertThat(id).isEqualTo(ids.get(n));
          assertThat(text(job, n % 100 == 0 ? "error" : "result")).isEqualTo("about " + n);
        });
  }

  private static List<JsonNode> drain(TestQueue queue, String executor) {
    List<JsonNode> all = new ArrayList<>();
    while (true) {
      List<JsonNode> jobs = queue.claim("limit", 333, "executor", executor);
      if (jobs.isEmpty()) {
        return all;
      }
      assertThat(jobs).hasSizeLessThanOrEqualTo(333);
      all.addAll(jobs);
      ArrayNode done = arr();
      for (JsonNode job : jobs) {
        int n = job.get("payload").asInt();
        if (n % 100 == 0) {
          queue.fail(job, "error", "about " + n, "retry", false);
        } else {
          done.add(obj("receipt", job.get("receipt"), "result", "about " + n));
        }
      }
      if (!done.isEmpty()) {
        queue.server().call("complete-batch", "jobs", done);
      }
    }
  }

  @Test
  void aRepeatFindsItsJobsAfterATickAndFitsAReply() {
    TestQueue large = TestQueue.create();
    large.fill(8);
    List<JsonNode> jobs = large.claim("limit", 8, "requestId", "r");
    jobs.forEach(
        job -> large.send("checkpoint", job, "name", "a", "value", "x".repeat(1_000_000)).ok());
    Shared.database()
        .execute(
            "update dibs.named_claim set claimed_at = now() - interval '1 day' where executor = ?",
            large.executor());
    Shared.a().call("tick");
    assertThat(TestQueue.ids(large.claim("limit", 8, "requestId", "r")))
        .isEqualTo(TestQueue.ids(jobs.subList(0, 4)));

    jobs.forEach(large::complete);
    Shared.a().call("tick");
    assertThat(
            Shared.database()
                .number(
                    "select count(*) from dibs.named_claim where executor = ?", large.executor()))
        .isZero();
  }
}
