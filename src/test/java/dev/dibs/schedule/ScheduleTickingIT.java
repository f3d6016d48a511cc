package dev.dibs.schedule;

import static dev.dibs.schedule.ScheduleFixture.PERIOD;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Reply;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.WrongClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What needs a database to itself: the reply of a whole tick, and instances that come and go. */
class ScheduleTickingIT {
  /** Holds a firing, after it has written its jobs, until the table {@code gate} has a row. */
  private static final String GATE =
      """
      create table public.gate ();
      grant usage on schema public to public;
      grant select on public.gate to public;
      create function public.wait_at_gate() returns trigger language plpgsql as $$
      begin
        while not exists (select from public.gate) loop
          perform pg_sleep(0.02);
        end loop;
        return null;
      end $$;
      create trigger gate after update on dibs.schedule execute function public.wait_at_gate()
      """;

  private static final String AT_GATE =
      "select pid from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";

  @Test
  void anOutsideTimerCanSleepUntilNextDueAtWhateverTheInstancesClockSays() {
    try (TestDatabase database = TestDatabase.create();
        Instance dibs =
            WrongClock.instanceAhead(database, PERIOD).env("DIBS_TICK", "off").start()) {
      var schedules = new ScheduleFixture(dibs, database);
      assertThat(dibs.call("tick").get("nextDueAt").isNull()).isTrue();

      Instant late = instant(schedules.set("late"), "nextRunAt");
      assertThat(late).isEqualTo(schedules.lastOccurrences(1).get(0).plus(PERIOD));
      schedules.set("paused", "every", "1s", "paused", true);
      assertThat(instant(dibs.call("tick"), "nextDueAt")).isEqualTo(late);
      assertThat(instant(dibs.call("tick"), "nextDueAt")).isEqualTo(late);

      schedules.set("soon", "every", "2s", "missed", "all");
      Instant due = instant(dibs.call("tick"), "nextDueAt");
      eventually().until(() -> !schedules.now().isBefore(due));
      JsonNode woken = dibs.call("tick");
      assertThat(woken.get("fired").asInt()).isPositive();
      assertThat(instant(woken, "nextDueAt")).isAfter(due).isBefore(late);

      dibs.call("delete-schedule", "name", "soon");
      dibs.call("pause-schedule", "name", "late");
      assertThat(dibs.call("tick").get("nextDueAt").isNull()).isTrue();
    }
  }

  @Test
  void anInstanceKilledMidTickLosesNoneAndDoublesNone() {
    try (TestDatabase database = TestDatabase.create();
        Instance victim =
            Instance.start(database, "DIBS_TICK", "off", "DIBS_STATEMENT_TIMEOUT", "2m")) {
      var schedules = new ScheduleFixture(victim, database);
      schedules.set("nightly", "missed", "all");
      schedules.neglect("nightly", PERIOD.multipliedBy(3));
      database.execute(GATE);

      // First the transaction dies, with its jobs written but not committed.
      CompletableFuture<Reply> cut = victim.sendAsync("tick", obj());
      String pid = eventually().until(() -> database.column(AT_GATE), p -> !p.isEmpty()).get(0);
      database.execute("select pg_terminate_backend(?, 60000)", pid);
      cut.join();
      assertThat(schedules.runs("nightly")).isEmpty();

      // Then the instance dies, and its transaction goes on without it.
      CompletableFuture<Reply> lost = victim.sendAsync("tick", obj());
      eventually().until(() -> !database.column(AT_GATE).isEmpty());
      victim.kill();
      database.execute("insert into public.gate default values");
      assertThat(lost).failsWithin(Duration.ofMinutes(1));

      try (Instance successor = Instance.start(database)) {
        // Nobody calls tick from here on: the instance's own timer does it.
        new ScheduleFixture(successor, database).set("often", "every", "500ms");
        List<Instant> often = eventually().until(() -> schedules.runs("often"), r -> r.size() >= 6);

        assertThat(schedules.runs("nightly")).isEqualTo(schedules.lastOccurrences(3));
        assertThat(often).isSorted().doesNotHaveDuplicates();
        assertThat(often.subList(1, often.size()))
            .as("an occurrence between two ticks is late, not missed")
            .anyMatch(run -> often.contains(run.minusMillis(500)));
      }
    }
  }
}
