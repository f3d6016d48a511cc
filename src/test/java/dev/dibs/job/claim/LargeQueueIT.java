package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LargeQueueIT {
  private static final String ROWS_READ =
      """
      select (select sum(seq_tup_read) from pg_stat_user_tables where schemaname = 'dibs')
        + (select sum(idx_tup_read) from pg_stat_user_indexes where schemaname = 'dibs')
      """;

  private final TestDatabase database = TestDatabase.create();
  private final Instance server =
      Instance.start(database, "DIBS_TICK", "off", "DIBS_POOL_SIZE", "2");

  @AfterEach
  void stop() {
    server.close();
    database.close();
  }

  /** Work is counted in rows read, which a loaded machine does not change. */
  @Test
  void plansMadeOnEmptyTablesStillUseIndexesAt200000Jobs() {
    // Statistics that say "empty", and nothing to correct them.
    for (String table :
        List.of("job", "ready", "claim", "ended", "attempt", "lane", "lane_change")) {
      database.execute("alter table dibs." + table + " set (autovacuum_enabled = false)");
      database.execute("vacuum analyze dibs." + table);
    }
    TestQueue plain = TestQueue.on(server);
    TestQueue grouped = TestQueue.on(server, "groupConcurrency", 2);
    Race.run(
        4,
        caller -> {
          for (int i = 0; i < 25; i++) {
            assertThat(plain.claim("limit", 7)).isEmpty();
            assertThat(grouped.claim("limit", 7)).isEmpty();
          }
        });
    for (int i = 0; i < 10; i++) {
      for (TestQueue queue : List.of(plain, grouped)) {
        queue.enqueue("group", "warm");
        queue.fail(queue.claimOne(), "retryIn", 0);
        queue.complete(queue.claimOne());
      }
    }

    seed(plain, 200_000, "null");
    seed(grouped, 100_000, "'full'");
    assertThat(grouped.claim("limit", 7)).hasSize(2);
    for (int i = 0; i < 10; i++) {
      List<JsonNode> jobs = plain.claim("limit", 7, "maxHeld", 100);
      assertThat(jobs).hasSize(7);
      plain.complete(jobs.get(0));
      plain.fail(jobs.get(1));

      String behindTheFullGroup = grouped.enqueue("group", "other");
      assertThat(text(grouped.complete(grouped.claimOne("limit", 7)), "id"))
          .isEqualTo(behindTheFullGroup);
    }

    // A backend reports its counts when it exits, or soon after it falls idle.
    server.close();
    int claimed = 40 + 2 + 80;
    eventually()
        .until(
            () ->
                database.number(
                        "select n_tup_del from pg_stat_user_tables where relid = 'dibs.ready'::regclass")
                    == claimed);
    assertThat(database.number(ROWS_READ)).isBetween((long) claimed, 20_000L);
  }

  @Test
  void policiesChangeOnAMillionWaitingJobsWithNoStatementPastItsTimeout() {
    TestQueue queue = TestQueue.on(server);
    Race.run(2, half -> seed(queue, 500_000, half == 0 ? "'big'" : "'g' || n % 20000"));
    String last = queue.enqueue("group", "last", "priority", 1);

    queue.set("groupConcurrency", 2);
    assertThat(ids(queue.claim())).containsExactly(last);
    List<JsonNode> capped = queue.claim("limit", 1000);
    assertThat(capped).hasSize(1000);
    assertThat(perGroup(capped).values()).allMatch(count -> count <= 2);

    queue.set("fifo", true);
    List<JsonNode> ordered = queue.claim("limit", 1000);
    assertThat(perGroup(ordered)).hasSize(1000);
    assertThat(Collections.disjoint(perGroup(ordered).keySet(), perGroup(capped).keySet()))
        .isTrue();

    queue.set("fifo", null, "groupConcurrency", null, "concurrency", 2501);
    assertThat(queue.claim("limit", 1000)).hasSize(500);
    queue.set("concurrency", null, "order", "newest", "rateLimit", obj("count", 10, "per", "1h"));
    assertThat(queue.claim("limit", 1000)).hasSize(10);

    assertThat(queue.listed().at("/counts/waiting").asInt()).isEqualTo(100_000);
    assertThat(server.call("list-jobs", queue.request("state", "waiting")).path("jobs"))
        .hasSize(100);
    assertThat(queue.jobs("state", "failed")).isEmpty();
    assertThat(queue.jobs("state", "failed", "group", "big")).isEmpty();
    assertThat(ids(queue.jobs("group", "last"))).containsExactly(last);
    server.call("tick");
  }

  private void seed(TestQueue queue, int jobs, String groupOfN) {
    database.execute(
        """
        select count(*) from (
          select dibs.add_jobs(array_agg(?::text), p_groups => array_agg((%s)::text))
          from generate_series(1, ?) n group by n / 50000 offset 0) batches
        """
            .formatted(groupOfN),
        queue.name(),
        jobs);
  }

  private static Map<String, Long> perGroup(List<JsonNode> jobs) {
    return jobs.stream().collect(groupingBy(job -> text(job, "group"), counting()));
  }
}
