package dev.dibs.trigger.http;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Client;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetricsIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void callsTheirTimeAndTheirErrorsAreCountedByFunction() {
    Metrics before = Metrics.of(server);
    queue.enqueue();
    queue.enqueue();
    server.send("enqueue").assertInvalid();
    server.send("release", "receipt", "lost").assertProblem(409, "claim_lost");

    Metrics after = Metrics.of(server);
    assertThat(rise(before, after, "dibs_calls_seconds_count", "function", "enqueue")).isEqualTo(3);
    assertThat(
            rise(before, after, "dibs_calls_seconds_bucket", "function", "enqueue", "le", "+Inf"))
        .isEqualTo(3);
    assertThat(rise(before, after, "dibs_calls_seconds_sum", "function", "enqueue")).isPositive();
    assertThat(
            rise(
                before,
                after,
                "dibs_errors_total",
                "function",
                "enqueue",
                "code",
                "invalid_request"))
        .isEqualTo(1);
    assertThat(
            rise(before, after, "dibs_errors_total", "function", "release", "code", "claim_lost"))
        .isEqualTo(1);
  }

  @Test
  void anUnknownFunctionMakesNoNewSeries() {
    server.send("no-such-function").assertProblem(404, "not_found");
    assertThat(Metrics.of(server).text()).doesNotContain("no-such-function");
  }

  @Test
  void anyInstanceReportsAQueuesDepthAndItsOldestDueJob() {
    Instant anHourAgo = DatabaseClock.shared().now().minusSeconds(3600);
    queue.fill(3, i -> obj("runAt", anHourAgo));
    queue.claimOne();

    Metrics metrics = Metrics.of(Shared.b());
    assertThat(metrics.value("dibs_queue_jobs", "queue", queue.name(), "state", "waiting"))
        .isEqualTo(2);
    assertThat(metrics.value("dibs_queue_jobs", "queue", queue.name(), "state", "running"))
        .isEqualTo(1);
    assertThat(metrics.value("dibs_queue_oldest_due_seconds", "queue", queue.name()))
        .isBetween(3600.0, 3900.0);

    queue.claim("limit", 2);
    assertThat(Metrics.of(Shared.b()).value("dibs_queue_oldest_due_seconds", "queue", queue.name()))
        .isZero();
  }

  @Test
  void aQueuesNameCannotBreakOutOfItsLabel() {
    server.call("enqueue", "queue", "a\"} 1 \\");
    assertThat(Metrics.of(server).value("dibs_queue_jobs", "queue", "a\\\"} 1 \\\\")).isEqualTo(1);
  }

  @Test
  void aQueuesGaugesKeepTheirTypeAndComeOnce() {
    queue.enqueue();

    assertThat(Metrics.of(server).text())
        .containsOnlyOnce("# TYPE dibs_queue_jobs gauge")
        .containsOnlyOnce("dibs_queue_held_groups{queue=\"" + queue.name() + "\"");
  }

  @Test
  void thePoolsSizeIsReported() {
    Metrics metrics = Metrics.of(server);
    assertThat(metrics.value("dibs_pool_size")).isEqualTo(8);
    assertThat(metrics.text()).contains("dibs_pool_in_use ", "dibs_pool_waiting ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/q/health/live", "/q/health/ready"})
  void healthIsUp(String path) {
    assertThat(text(server.get(path).ok(), "status")).isEqualTo("UP");
  }

  private static double rise(Metrics before, Metrics after, String metric, String... labels) {
    return after.value(metric, labels) - before.value(metric, labels);
  }
}
