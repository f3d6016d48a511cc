package dev.dibs.schedule;

import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** Schedules on one database. Each enqueues on the queue of its own name. */
record ScheduleFixture(Client dibs, TestDatabase database) {
  /** So long that no occurrence falls within a test. Tests move the schedule back instead. */
  static final Duration PERIOD = Duration.ofDays(1000);

  static ObjectNode request(String name, Object... fields) {
    ObjectNode request = obj("name", name, "job", obj("queue", name));
    request.setAll(obj(fields));
    return request.has("cron") || request.has("every") ? request : request.put("every", "1000d");
  }

  JsonNode set(String name, Object... fields) {
    return dibs.call("set-schedule", request(name, fields));
  }

  /** Leaves the schedule as it would be had nothing ticked for this long. */
  void neglect(String name, Duration time) {
    database.execute(
        """
        update dibs.schedule set version = default,
          fired_through = fired_through - ?::interval, due_at = due_at - ?::interval
        where name = ?
        """,
        time.toSeconds() + " seconds",
        time.toSeconds() + " seconds",
        name);
  }

  /** The {@code scheduledFor} of each job in the queue, in enqueue order. */
  List<Instant> runs(String queue) {
    return database
        .column(
            "select (extract(epoch from scheduled_for) * 1000)::bigint from dibs.job"
                + " where queue = ? order by id",
            queue)
        .stream()
        .map(millis -> Instant.ofEpochMilli(Long.parseLong(millis)))
        .toList();
  }

  Instant now() {
    return new DatabaseClock(database).now();
  }

  /** The last occurrences of a schedule with the usual period, oldest first. */
  List<Instant> lastOccurrences(int count) {
    long newest = now().toEpochMilli() / PERIOD.toMillis();
    return IntStream.range(0, count)
        .mapToObj(i -> Instant.EPOCH.plus(PERIOD.multipliedBy(newest - count + 1 + i)))
        .toList();
  }
}
