package dev.dibs.schedule;

import static dev.dibs.schedule.ScheduleFixture.PERIOD;
import static dev.dibs.schedule.ScheduleFixture.request;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Waits.eventually;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScheduleFiringIT {
  private static final Duration YEAR = Duration.ofDays(365);

  private final TestDatabase database = Shared.database();
  private final ScheduleFixture schedules = new ScheduleFixture(Shared.a(), database);
  private final String name = Shared.name("firing");

  /** These tests count what a whole tick fires, so no other schedule may be left over. */
  @BeforeEach
  @AfterEach
  void deleteSchedules() {
    database.execute("delete from dibs.schedule");
  }

  @Test
  void tenSimultaneousTicksOnTwoInstancesMakeOneJobPerOccurrence() {
    for (int round = 0; round < 5; round++) {
      List<String> names = Stream.generate(() -> Shared.name("firing")).limit(4).toList();
      for (String one : names) {
        schedules.set(one, "missed", "all");
        schedules.neglect(one, PERIOD.multipliedBy(5));
      }

      List<Integer> fired = Race.of(10, i -> Shared.instance(i).call("tick").get("fired").asInt());

      for (String one : names) {
        assertThat(schedules.runs(one)).isEqualTo(schedules.lastOccurrences(5));
      }
      assertThat(fired.stream().mapToInt(Integer::intValue).sum()).isEqualTo(20);
    }
  }

  @Test
  void afterThreePeriodsLatestMakesOneJobAndAllMakesThree() {
    String all = Shared.name("firing");
    schedules.set(name);
    schedules.set(all, "missed", "ALL");
    schedules.neglect(name, PERIOD.multipliedBy(3));
    schedules.neglect(all, PERIOD.multipliedBy(3));

    assertThat(tick().get("fired").asInt()).isEqualTo(4);
    assertThat(tick().get("fired").asInt()).isZero();

    assertThat(schedules.runs(name)).isEqualTo(schedules.lastOccurrences(1));
    assertThat(schedules.runs(all)).isEqualTo(schedules.lastOccurrences(3));
  }

  @Test
  void theJobIsTheOneDescribedAndSaysWhatItIsFor() {
    JsonNode payload = raw("{\"price\":1.10,\"text\":\"'\\u0000\"}");
    schedules.set(
        name,
        "job",
        obj("queue", name, "payload", payload, "priority", 7, "maxAttempts", 2, "group", "g"));
    schedules.neglect(name, PERIOD);
    tick();

    Reply claim = Shared.b().send("claim", "queue", name, "executor", name);

    JsonNode job = claim.ok().at("/jobs/0");
    Instant occurrence = schedules.lastOccurrences(1).get(0);
    assertThat(claim.body()).contains("{\"price\":1.10,\"text\":\"'\\u0000\"}");
    assertThat(instant(job, "scheduledFor")).isEqualTo(occurrence);
    assertThat(job.get("maxAttempts").asInt()).isEqualTo(2);
    assertThat(job.get("group").asText()).isEqualTo("g");
    assertThat(Shared.a().call("get-job", "id", job.get("id")).get("priority").asInt())
        .isEqualTo(7);
    JsonNode schedule = get(name);
    assertThat(schedule.get("lastJobId")).isEqualTo(job.get("id"));
    assertThat(instant(schedule, "lastRunAt")).isEqualTo(occurrence);
    assertThat(instant(schedule, "nextRunAt")).isEqualTo(occurrence.plus(PERIOD));
    Shared.a().call("complete", "receipt", job.get("receipt"));
  }

  @Test
  void aYearOfMissedSecondsIsOneJobInOneTickWithLatest() {
    schedules.set(name, "cron", "* * * * * *", "timeZone", "Europe/Berlin");
    schedules.neglect(name, YEAR);
    Instant before = schedules.now();

    assertThat(tick().get("fired").asInt()).isEqualTo(1);

    assertThat(schedules.runs(name).get(0)).isBetween(before.minusSeconds(1), schedules.now());
  }

  @Test
  void aScheduleThatIsAYearBehindCatchesUpInBoundedTicksAndHoldsUpNoOther() {
    String other = Shared.name("firing");
    Instant first =
        instant(schedules.set(name, "cron", "* * * * * *", "missed", "all"), "nextRunAt");
    schedules.neglect(name, YEAR);
    schedules.set(other);
    schedules.neglect(other, PERIOD);

    JsonNode shared = tick();
    assertThat(schedules.runs(other)).hasSize(1);
    JsonNode alone = tick();

    assertThat(shared.get("fired").asInt()).isEqualTo(501);
    assertThat(alone.get("fired").asInt()).isEqualTo(1000);
    assertThat(alone.get("more").asBoolean()).isTrue();
    assertThat(schedules.runs(name))
        .isEqualTo(IntStream.range(0, 1500).mapToObj(first.minus(YEAR)::plusSeconds).toList());
  }

  @Test
  void moreSchedulesThanATickTakesAllGetTheirTurn() {
    database.execute(
        """
        select from generate_series(1, 520) i,
          dibs.define_schedule(? || '/' || i, null, 1000, 'UTC', 'all', false, ?, null, 0, null, i::text, 'allow', null)
        """,
        name,
        name);
    database.execute(
        "update dibs.schedule set fired_through = now() - interval '1 day' where queue = ?", name);

    tick();
    tick();

    String served = "select count(distinct group_name) from dibs.job where queue = ?";
    assertThat(database.number(served, name)).isEqualTo(520);
  }

  @Test
  void aScheduleThatCannotBeReadHoldsUpNoOtherAndLosesNothing() {
    String other = Shared.name("firing");
    for (String one : List.of(name, other)) {
      schedules.set(one, "missed", "all");
      schedules.neglect(one, PERIOD.multipliedBy(2));
    }
    database.execute("update dibs.schedule set time_zone = 'Mars/Olympus' where name = ?", name);

    assertThat(tick().get("fired").asInt()).isEqualTo(2);
    assertThat(get(name).get("error").asText()).contains("Mars/Olympus");

    assertThat(schedules.set(name, "missed", "all").get("error").isNull()).isTrue();
    tick();
    assertThat(schedules.runs(name)).isEqualTo(schedules.lastOccurrences(2));
  }

  @Test
  void aScheduleWhoseJobWaitsForALockHoldsUpNoOtherAndFiresLater() {
    String other = Shared.name("firing");
    for (String one : List.of(name, other)) {
      schedules.set(one);
      schedules.neglect(one, PERIOD);
    }
    database.execute(
        """
        create function public.schedule_gate() returns trigger language plpgsql
          as $$ begin perform pg_advisory_xact_lock(5150); return new; end $$;
        create trigger schedule_gate before insert on dibs.job
          for each row when (new.queue = '%s') execute function public.schedule_gate()
        """
            .formatted(name));
    try (Sql holder = database.begin()) {
      holder.execute("select pg_advisory_xact_lock(5150)");
      tick();

      assertThat(schedules.runs(other)).hasSize(1);
      assertThat(schedules.runs(name)).isEmpty();
      assertThat(get(name).get("error").asText()).contains("lock");
    } finally {
      database.execute("drop function public.schedule_gate cascade");
    }

    eventually().until(() -> tick().get("fired").asInt() > 0);
    assertThat(schedules.runs(name)).isEqualTo(schedules.lastOccurrences(1));
    assertThat(get(name).get("error").isNull()).isTrue();
  }

  @Test
  void replicasThatAllSetTheSameScheduleKeepItsPosition() {
    JsonNode same = request(name, "missed", "all");
    Race.run(10, i -> Shared.instance(i).call("set-schedule", same));
    schedules.neglect(name, PERIOD.multipliedBy(3));

    Race.run(
        10, i -> Shared.instance(i).call(i < 8 ? "set-schedule" : "tick", i < 8 ? same : obj()));
    tick();

    assertThat(schedules.runs(name)).isEqualTo(schedules.lastOccurrences(3));
  }

  @Test
  void aNewJobOrSpellingKeepsThePositionAndANewTimingStartsFromNow() {
    schedules.set(name, "cron", "0 0 29 feb *");
    schedules.neglect(name, PERIOD.multipliedBy(3));
    Instant owed = instant(get(name), "nextRunAt");
    JsonNode job = obj("queue", name, "payload", 2);

    JsonNode respelled = schedules.set(name, "cron", " 0 0  29 FEB *", "job", job);
    JsonNode changed = schedules.set(name, "cron", "1 0 29 feb *");
    schedules.neglect(name, PERIOD.multipliedBy(3));
    JsonNode moved = schedules.set(name, "cron", "1 0 29 feb *", "timeZone", "Asia/Kathmandu");
    tick();

    assertThat(instant(respelled, "nextRunAt")).isEqualTo(owed).isBefore(schedules.now());
    assertThat(instant(changed, "nextRunAt")).isAfter(schedules.now());
    assertThat(instant(moved, "nextRunAt")).isAfter(schedules.now());
    assertThat(schedules.runs(name)).isEmpty();
  }

  @Test
  void aPauseMakesNoJobsAndOutlastsAReplicaThatRestarts() {
    schedules.set(name, "missed", "all", "paused", true);
    schedules.neglect(name, PERIOD.multipliedBy(3));
    JsonNode restarted = schedules.set(name, "missed", "all");
    tick();
    JsonNode resumed = schedules.set(name, "missed", "all", "paused", false);
    tick();

    assertThat(restarted.get("paused").asBoolean()).isTrue();
    assertThat(restarted.get("nextRunAt").isNull()).isTrue();
    assertThat(instant(resumed, "nextRunAt")).isAfter(schedules.now());
    assertThat(schedules.runs(name)).isEmpty();
  }

  @Test
  void pauseAndResumeByNameDoTheSameAndResumingTwiceLosesNothing() {
    schedules.set(name, "missed", "all");
    assertThat(Shared.a().call("pause-schedule", "name", name).get("paused").asBoolean()).isTrue();
    schedules.neglect(name, PERIOD.multipliedBy(3));
    tick();
    JsonNode resumed = Shared.b().call("resume-schedule", "name", name);
    tick();
    assertThat(instant(resumed, "nextRunAt")).isAfter(schedules.now());
    assertThat(schedules.runs(name)).isEmpty();

    schedules.neglect(name, PERIOD);
    Shared.b().call("resume-schedule", "name", name);
    tick();

    assertThat(schedules.runs(name)).isEqualTo(schedules.lastOccurrences(1));
  }

  private static JsonNode tick() {
    return Shared.a().call("tick");
  }

  private static JsonNode get(String name) {
    return Shared.a().call("get-schedule", "name", name);
  }
}
