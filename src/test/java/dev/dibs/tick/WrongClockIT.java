package dev.dibs.tick;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import dev.dibs.testing.process.WrongClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Instances that tick by themselves, with clocks ten minutes away from the database's. */
class WrongClockIT {
  private static final Duration TEN_MINUTES = Duration.ofMinutes(10);

  @ParameterizedTest
  @ValueSource(strings = {"ahead", "behind"})
  void anInstanceGoesByTheDatabasesClock(String direction) {
    try (TestDatabase database = TestDatabase.create()) {
      boolean ahead = direction.equals("ahead");
      Program program =
          ahead
              ? WrongClock.instanceAhead(database, TEN_MINUTES)
              : WrongClock.databaseAhead(database, TEN_MINUTES);
      try (Instance server = program.env("TZ", "Asia/Kathmandu").start()) {
        DatabaseClock clock = new DatabaseClock(database);
        assertThat(Duration.between(clock.now(), startedByItsOwnClock(server)).toSeconds())
            .isCloseTo(ahead ? 600 : -600, within(200L));

        delaysAndLeasesCountFromIt(TestQueue.on(server), clock);
        periodsAndRateWindowsFollowIt(
            TestQueue.on(server, "rateLimit", obj("count", 1, "per", "5m")), clock);
        theSchedulerReapsAndPrunesWithNoCalls(TestQueue.on(server, "retention", "1s"), database);
      }
    }
  }

  private static void delaysAndLeasesCountFromIt(TestQueue queue, DatabaseClock clock) {
    Duration five = Duration.ofMinutes(5);
    queue.enqueue("runAt", clock.now().plus(five));
    clock.assertAhead(five, "runAt", () -> queue.job(queue.enqueue("delay", five)));
    queue.enqueue("delay", "200ms");

    JsonNode job =
        clock.assertAhead(
            five, "leaseUntil", () -> queue.claimOne("limit", 9, "lease", five, "wait", "25s"));
    assertThat(instant(queue.server().call("tick"), "nextDueAt"))
        .isEqualTo(instant(job, "leaseUntil"));
    clock.assertAhead(five, "leaseUntil", () -> queue.heartbeat(job));
    clock.assertAhead(five, "runAt", () -> queue.fail(job, "retryIn", five));
    assertThat(queue.claim()).isEmpty();
    assertThat(text(queue.server().call("tick"), "nextDueAt")).isEqualTo("null");
  }

  private static void periodsAndRateWindowsFollowIt(TestQueue queue, DatabaseClock clock) {
    Instant before = clock.now();
    queue.enqueue("oncePer", "1m");
    queue.enqueue();
    assertThat(instant(queue.claimOne("limit", 2), "scheduledFor"))
        .isBetween(before.minusSeconds(60), clock.now());
    assertThat(queue.claim()).isEmpty();
    double age =
        eventually()
            .until(
                () ->
                    Metrics.of(queue.server())
                        .value("dibs_queue_oldest_due_seconds", "queue", queue.name()),
                seconds -> seconds != 0);
    assertThat(age).isBetween(0.0, 200.0);
  }

  private static void theSchedulerReapsAndPrunesWithNoCalls(
      TestQueue queue, TestDatabase database) {
    String id = queue.enqueue("maxAttempts", 2);
    Supplier<List<String>> state =
        () -> database.column("select state from dibs.job_state where id = ?", id);
    for (String expected : List.of("waiting", "failed")) {
      queue.claimOne("lease", "100ms");
      eventually().until(state::get, List.of(expected)::equals);
    }
    queue.server().call("cancel-job", "id", id);
    eventually().until(state::get, List::isEmpty);
  }

  private static Instant startedByItsOwnClock(Instance server) {
    Matcher logged = Pattern.compile("(?m)^(\\d{4}-\\S+) (\\S+)").matcher(server.log());
    assertThat(logged.find()).as("a time in the log").isTrue();
    return Instant.parse(logged.group(1) + "T" + logged.group(2) + "+05:45");
  }
}
