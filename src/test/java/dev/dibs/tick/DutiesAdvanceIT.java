package dev.dibs.tick;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Metrics;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Triggers make the work slow here, so that the outcome does not depend on the machine. */
class DutiesAdvanceIT {
  @AutoClose private static final TestDatabase DATABASE = TestDatabase.create();

  @AutoClose
  private static final Instance DIBS =
      Instance.start(DATABASE, "DIBS_TICK", "off", "DIBS_STATEMENT_TIMEOUT", "1s");

  private final TestQueue queue = TestQueue.on(DIBS, "retention", "1s", "maxAttempts", 1);

  @AfterEach
  void dropTheTrigger() {
    DATABASE.execute("drop function if exists public.interfere cascade");
  }

  @Test
  void reapingThatTakesLongerThanAStatementGoesOnInTheNextTick() {
    for (int i = 0; i < 30; i++) {
      DIBS.call("start-workflow", "name", "slow", "steps", arr(queue.request("name", "step")));
    }
    DatabaseClock clock = new DatabaseClock(DATABASE);
    clock.awaitExpiry(queue.claim("limit", 30, "lease", "100ms").get(0));
    interfere("insert on dibs.attempt", "perform pg_sleep(0.05)");
    assertThat(tickUntil("reaped", 30)).isGreaterThan(1);
  }

  @Test
  void soDoesPruningLargeJobs() {
    String large = "x".repeat(1_000_000);
    for (int i = 0; i < 30; i++) {
      DIBS.call("cancel-job", "id", queue.enqueue("payload", large));
    }
    DatabaseClock clock = new DatabaseClock(DATABASE);
    clock.awaitPast(clock.now().plusSeconds(1));
    interfere("delete on dibs.job", "perform pg_sleep(0.05) where old.size_bytes > 1000");
    tickUntil("pruned", 30);
    eventually().until(() -> DIBS.call("tick") != null && queue.jobs().isEmpty());
  }

  @Test
  void aDutyThatFailsIsNamedAndStopsNoOther() {
    interfere("delete on dibs.job", "perform pg_sleep(5)");
    DIBS.call("cancel-job", "id", queue.enqueue());
    String id = queue.enqueue();
    new DatabaseClock(DATABASE).awaitExpiry(queue.claimOne("lease", "1s"));

    assertThat(list(DIBS.call("tick").get("errors")))
        .anyMatch(error -> error.asText().startsWith("pruner: "));
    assertThat(queue.state(id)).isEqualTo("failed");
    assertThat(Metrics.of(DIBS).value("dibs_duty_failures_total", "duty", "pruner")).isPositive();
  }

  /** Returns how many ticks it took. */
  private static int tickUntil(String count, int total) {
    int ticks = 0;
    for (int done = 0; done < total; ticks++) {
      assertThat(ticks).as("ticks, with %d %s", done, count).isLessThan(40);
      done += DIBS.call("tick").get(count).asInt();
    }
    return ticks;
  }

  private static void interfere(String event, String statement) {
    DATABASE.execute(
        """
        create function public.interfere() returns trigger language plpgsql as 'begin %s; return null; end';
        create trigger interfere after %s for each row execute function public.interfere()
        """
            .formatted(statement, event));
  }
}
