package dev.dibs.job.admin;

import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Duties and reads among thousands of queues. Cost is counted in index entries read, not timed. */
class ManyQueuesIT {
  private static final int QUEUES = 4000;
  private static final TestDatabase DATABASE = TestDatabase.create();
  private static final Instance DIBS = Program.on(DATABASE).env("DIBS_TICK", "off").start();

  @BeforeAll
  static void endAJobInEach() {
    DATABASE.execute(
        "select dibs.cancel_jobs((dibs.add_jobs(array_agg('q' || (10000 + n)))).ids) from generate_series(1, ?) n",
        QUEUES);
  }

  @AfterAll
  static void stop() {
    DIBS.close();
    DATABASE.close();
  }

  @Test
  void pruningTakesAShareAndStillReachesTheLastQueue() {
    DATABASE.execute(
        "update dibs.ended set ended_at = now() - interval '8 days' where queue = 'q13999'");
    // The first pass also meets the dead entries that the other tests leave.
    entriesRead("select dibs.prune()");
    assertThat(entriesRead("select dibs.prune()")).isLessThan(QUEUES / 2);
    for (int tick = 0; tick <= QUEUES / 500; tick++) {
      assertThat(DIBS.call("tick").hasNonNull("nextDueAt")).isTrue();
    }
    assertThat(DIBS.call("get-queue", "queue", "q13999").at("/counts/cancelled").asInt()).isZero();
  }

  @Test
  void jobsThatStayForTheirPeriodAreNotPassedAgainAndGoWhenItEnds() {
    DIBS.call("set-queue", "queue", "periods", "retention", "1s");
    DATABASE.execute(
        """
        select dibs.cancel_jobs((dibs.add_jobs(
          array_agg('periods'::text), p_keys => array_agg(n::text), p_once_per_ms => array_agg(3000000000000))).ids)
        from generate_series(1, 3000) n
        """);
    DATABASE.execute(
        "update dibs.ended set ended_at = now() - interval '1 day' where queue = 'periods'");
    String prune =
        "select pruned from dibs.prune_state('periods', 'cancelled', '1 s', false, now() + ?::interval, 5000)";
    assertThat(DATABASE.number(prune, "0 s")).isZero();
    assertThat(entriesRead(prune.replace("?", "'0 s'"))).isLessThan(100);
    DATABASE.execute("update dibs.prune_mark set expires_at = next_due_at");
    assertThat(DATABASE.number(prune, "100 years")).isEqualTo(3000);
  }

  @Test
  void everyFifoQueueGetsItsTurn() {
    DATABASE.execute(
        """
        insert into dibs.queue (name, fifo, lanes_rebuilt_to)
        select 'fifo' || n, true, dibs.lane_of('fifo' || n, '') from generate_series(1, 600) n;
        select dibs.add_jobs(array_agg('fifo' || n), p_groups => array_agg('g'::text)) from generate_series(1, 600) n
        """);
    String behind = "select count(*) from dibs.queue where lanes_rebuilt_to is not null";
    for (int tick = 0; tick < 600 && DATABASE.number(behind) > 0; tick++) {
      DATABASE.execute("select dibs.tend_lanes()");
    }
    assertThat(DATABASE.number(behind)).isZero();
  }

  @Test
  void aReadCostsOnlyTheQueuesThatItShows() {
    assertThat(
            entriesRead(
                "select dibs.choose_queues('q12000', 'q12000', 1); select * from dibs.queue_status"))
        .isLessThan(50);
    DIBS.send("get-queue", "queue", "q12").assertProblem(404, "not_found");
    JsonNode page = DIBS.call("list-queues", "prefix", "q1200", "limit", 6);
    JsonNode rest = DIBS.call("list-queues", "prefix", "q1200", "cursor", page.get("cursor"));
    assertThat(texts(rest.get("queues"), "queue"))
        .containsExactly("q12006", "q12007", "q12008", "q12009");
  }

  private static long entriesRead(String statement) {
    try (Sql sql = DATABASE.begin()) {
      sql.execute("set local enable_seqscan = off; " + statement);
      return sql.number(
          "select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class where relnamespace = 'dibs'::regnamespace");
    }
  }
}
