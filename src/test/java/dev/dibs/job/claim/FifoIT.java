package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.job.Slots;
import dev.dibs.job.SlowClaims;
import dev.dibs.testing.Client;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FifoIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create("fifo", true);

  @Test
  void aGroupGivesOneJobAtATimeInEnqueueOrderWhateverThePriorities() {
    for (String id : queue.fill(12, i -> obj("group", "g", "priority", i))) {
      List<JsonNode> held =
          Race.of(8, i -> queue.via(i).claim("limit", 10)).stream().flatMap(List::stream).toList();
      assertThat(ids(held)).containsExactly(id);
      queue.complete(held.get(0));
    }
  }

  @Test
  void neitherNewestFirstNorAWiderGroupCapChangesThat() {
    queue.set("order", "newest", "groupConcurrency", 5);
    List<String> ids = group(3);
    assertThat(ids(queue.claim("limit", 10))).containsExactly(ids.get(0));
  }

  @Test
  void otherGroupsAndJobsWithNoGroupAreFree() {
    List<String> ids = group(2);
    String other = queue.enqueue("group", "other");
    List<String> free = queue.fill(2);
    assertThat(ids(queue.claim("limit", 10)))
        .containsExactly(ids.get(0), other, free.get(0), free.get(1));
  }

  @Test
  void aJobThatIsNotDueHoldsBackThoseBehindItUntilItIsCancelled() {
    String first = queue.enqueue("group", "g", "delay", "1h");
    String second = queue.enqueue("group", "g");
    assertThat(queue.claim()).isEmpty();
    server.call("cancel-job", "id", first);
    assertThat(ids(queue.claim())).containsExactly(second);
  }

  @Test
  void aJobThatAwaitsItsRetryHoldsBackThoseBehindIt() {
    group(2);
    queue.fail(queue.claimOne(), "retryIn", "1h");
    assertThat(queue.via(1).claim("limit", 10)).isEmpty();
    assertThat(heldGroups()).isZero();
  }

  @Test
  void aJobKeepsItsPlaceThroughARetryAReleaseAndATimeout() {
    String first = group(2).get(0);
    queue.fail(claimOnly(first), "retryIn", "200ms");
    JsonNode retried = queue.claimOne("limit", 10, "wait", "25s");
    assertThat(text(retried, "id")).isEqualTo(first);
    queue.release(retried);
    DatabaseClock.shared().awaitExpiry(queue.heartbeat(claimOnly(first), "lease", "100ms"));
    claimOnly(first);
  }

  @Test
  void aFailedJobHoldsItsGroupUntilItIsRetriedOrCancelled() {
    List<String> ids = group(2);
    queue.fail(claimOnly(ids.get(0)), "retry", false);
    assertThat(queue.via(1).claim("limit", 10)).isEmpty();
    assertThat(heldGroups()).isEqualTo(1);
    eventually()
        .until(
            () -> Metrics.of(server).value("dibs_queue_held_groups", "queue", queue.name()) == 1);

    server.call("retry-job", "id", ids.get(0));
    assertThat(heldGroups()).isZero();
    queue.fail(claimOnly(ids.get(0)), "retry", false);

    server.call("cancel-job", "id", ids.get(0));
    assertThat(heldGroups()).isZero();
    claimOnly(ids.get(1));
  }

  @Test
  void aFailedJobHoldsJobsThatArriveLater() {
    String first = group(1).get(0);
    queue.fail(claimOnly(first), "retry", false);
    group(1);
    assertThat(queue.claim()).isEmpty();
    server.call("retry-failed", queue.request());
    claimOnly(first);
  }

  @Test
  void skipMovesOnFromAFailedJobAndHoldCanBeChangedToIt() {
    List<String> ids = group(3);
    queue.fail(claimOnly(ids.get(0)), "retry", false);
    assertThat(queue.claim()).isEmpty();

    queue.set("fifoOnFailure", "skip");
    queue.fail(claimOnly(ids.get(1)), "retry", false);
    claimOnly(ids.get(2));
    assertThat(heldGroups()).isZero();
  }

  @Test
  void aSkippedJobThatIsRetriedWaitsForTheRunningOneAndThenGoesFirst() {
    queue.set("fifoOnFailure", "skip");
    List<String> ids = group(3);
    queue.fail(claimOnly(ids.get(0)), "retry", false);
    JsonNode second = claimOnly(ids.get(1));
    server.call("retry-job", "id", ids.get(0));

    assertThat(queue.claim()).isEmpty();
    queue.complete(second);
    claimOnly(ids.get(0));
  }

  @Test
  void aJobCommittedWhileItsGroupRunsDryIsNotStranded() {
    String first = group(1).get(0);
    try (Sql producer = Shared.database().begin()) {
      String second =
          producer.text("select dibs.enqueue(?, '{}', group_name => 'g')", queue.name());
      queue.complete(claimOnly(first));
      assertThat(queue.claim()).isEmpty();
      producer.commit();
      claimOnly(second);
    }
  }

  @Test
  void groupsStayInOrderWhileProducersAndFailingWorkersRace() {
    int groups = 4;
    int perGroup = 60;
    Slots slots = new Slots();
    Map<String, List<Integer>> done = new ConcurrentHashMap<>();
    AtomicInteger unfinished = new AtomicInteger(groups * perGroup);

    Race.run(
        groups + 8,
        caller -> {
          TestQueue mine = queue.via(caller);
          Random random = new Random(caller);
          for (int n = 0; caller < groups && n < perGroup; n++) {
            mine.enqueue("group", "g" + caller, "payload", n, "priority", n % 3, "maxAttempts", 99);
          }
          while (unfinished.get() > 0 && !Thread.currentThread().isInterrupted()) {
            List<JsonNode> jobs = mine.claim("limit", 3, "wait", "100ms");
            jobs.forEach(job -> slots.take(text(job, "group"), 1));
            for (JsonNode job : jobs) {
              slots.free(text(job, "group"));
              if (random.nextInt(6) == 0) {
                mine.fail(job, "retryIn", "2ms");
              } else {
                done.computeIfAbsent(text(job, "group"), group -> new CopyOnWriteArrayList<>())
                    .add(job.get("payload").asInt());
                mine.complete(job);
                unfinished.decrementAndGet();
              }
            }
          }
        });
    assertThat(done.values())
        .hasSize(groups)
        .containsOnly(IntStream.range(0, perGroup).boxed().toList());
  }

  /** The two claims see different jobs at the group's head, so no row lock keeps them apart. */
  @Test
  void anEarlierJobThatCommitsAmidAClaimWaitsForTheJobThatItTook() {
    String claiming =
        "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    SlowClaims.during(
        queue,
        () -> {
          for (int round = 0; round < 5; round++) {
            try (Sql producer = Shared.database().begin();
                Sql watcher = new Sql(Shared.database().connect())) {
              String earlier =
                  producer.text("select dibs.enqueue(?, '1', group_name => 'g')", queue.name());
              String later = group(1).get(0);
              var first = queue.claimWaiting();
              eventually()
                  .pollInterval(Duration.ofMillis(1))
                  .until(() -> first.isDone() || watcher.number(claiming) > 0);
              producer.commit();

              assertThat(queue.via(1).claim()).isEmpty();
              assertThat(ids(first.join())).containsExactly(later);
              queue.complete(first.join().get(0));
              queue.complete(claimOnly(earlier));
            }
          }
        });
  }

  private List<String> group(int jobs) {
    return queue.fill(jobs, i -> obj("group", "g"));
  }

  private JsonNode claimOnly(String id) {
    JsonNode job = queue.claimOne("limit", 10);
    assertThat(text(job, "id")).isEqualTo(id);
    return job;
  }

  private int heldGroups() {
    return Integer.parseInt(text(queue.listed(), "heldGroups"));
  }
}
