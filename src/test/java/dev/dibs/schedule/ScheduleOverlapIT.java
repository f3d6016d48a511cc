package dev.dibs.schedule;

import static dev.dibs.schedule.ScheduleFixture.PERIOD;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** run-schedule and {@code overlap}. */
class ScheduleOverlapIT {
  private final Client dibs = Shared.a();
  private final ScheduleFixture schedules = new ScheduleFixture(dibs, Shared.database());
  private final TestQueue queue = TestQueue.create();
  private final String name = queue.name();

  @AfterEach
  void deleteSchedule() {
    dibs.call("delete-schedule", "name", name);
  }

  @Test
  void skipMakesNoJobWhileTheLastIsWaitingOrRunning() {
    schedules.set(name, "overlap", "skip");
    String first = text(occur(), "lastJobId");
    assertThat(occur().get("skipped").asInt()).isEqualTo(1);
    JsonNode running = queue.claimOne("limit", 5);
    JsonNode skippedTwice = occur();
    assertThat(skippedTwice.get("skipped").asInt()).isEqualTo(2);
    assertThat(text(skippedTwice, "lastJobId")).isEqualTo(first);

    queue.fail(running, "retry", false);
    dibs.call("tick");
    assertThat(schedules.runs(name)).as("a skipped occurrence is not owed").hasSize(1);
    assertThat(text(occur(), "lastJobId")).isEqualTo(text(queue.claimOne("limit", 5), "id"));
    assertThat(schedules.set(name).get("skipped").asInt()).isEqualTo(2);
    assertThat(text(occur(), "overlap")).isEqualTo("allow");
    assertThat(schedules.runs(name)).hasSize(3);
  }

  @Test
  void racingTicksMakeOneJobOfManyMissedRunsAndCountEachOtherOnce() {
    schedules.set(name, "overlap", "skip", "missed", "all");
    schedules.neglect(name, PERIOD.multipliedBy(5));
    Race.run(8, i -> Shared.instance(i).call("tick"));

    assertThat(schedules.runs(name)).containsExactly(schedules.lastOccurrences(5).get(0));
    assertThat(dibs.call("get-schedule", "name", name).get("skipped").asInt()).isEqualTo(4);
  }

  @Test
  void runScheduleMakesTheJobWhateverPausedAndOverlapSay() {
    JsonNode job = obj("queue", name, "payload", obj("n", 1), "priority", 4, "group", "g");
    schedules.set(name, "overlap", "skip", "paused", true, "job", job);
    String first = text(dibs.call("run-schedule", "name", name), "id");
    String second = text(dibs.call("run-schedule", "name", name), "id");

    assertThat(TestQueue.ids(queue.jobs())).containsExactly(second, first);
    job.properties()
        .forEach(
            field -> assertThat(queue.job(first).get(field.getKey())).isEqualTo(field.getValue()));
    JsonNode schedule = dibs.call("get-schedule", "name", name);
    assertThat(text(schedule, "lastJobId")).isEqualTo(second);
    assertThat(text(schedule, "lastRunAt")).isEqualTo(text(queue.job(second), "scheduledFor"));
    assertThat(schedule.get("paused").asBoolean()).isTrue();
    dibs.send("run-schedule", "name", name + "x").assertProblem(404, "not_found", name);
  }

  @Test
  void runScheduleLeavesAnOwedOccurrenceOwed() {
    schedules.set(name);
    schedules.neglect(name, PERIOD);
    dibs.call("run-schedule", "name", name);
    dibs.call("tick");
    assertThat(schedules.runs(name)).hasSize(2).endsWith(schedules.lastOccurrences(1).get(0));
  }

  @Test
  void runScheduleWaitsForAChangeInProgressAndMakesTheNewJob() {
    schedules.set(name);
    try (Sql other = Shared.database().begin()) {
      other.execute("update dibs.schedule set payload = '2' where name = ?", name);
      var run = dibs.sendAsync("run-schedule", obj("name", name));
      assertStillWaiting(run);
      other.commit();
      assertThat(text(queue.job(text(run.join().ok(), "id")), "payload")).isEqualTo("2");
    }
  }

  /** Lets one occurrence fall due, and returns the schedule after the tick. */
  private JsonNode occur() {
    Shared.database()
        .execute(
            """
            update dibs.schedule set version = default, due_at = now(), fired_through = now() - interval '1000 days'
            where name = ?
            """,
            name);
    dibs.call("tick");
    return dibs.call("get-schedule", "name", name);
  }
}
