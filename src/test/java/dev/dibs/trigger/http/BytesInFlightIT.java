package dev.dibs.trigger.http;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Clients that hold bytes in a small instance, and what the others get meanwhile. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BytesInFlightIT {
  private static final Instance SERVER =
      Program.on(Shared.database())
          .env("DIBS_TICK", "off")
          .flag(Program.isNative() ? "-Xmx80m" : "-Xmx128m")
          .flag("-XX:MaxDirectMemorySize=48m")
          .start();

  /** Begun first, so that its deadline passes while the other tests run. */
  private static final Socket SILENT = new RawCalls(SERVER.port()).begin("enqueue", 100, "");

  private final TestQueue queue = TestQueue.on(SERVER);
  private final RawCalls clients = new RawCalls(SERVER.port());

  @AfterEach
  void everyByteIsGivenBackAndItNeverRanOutOfMemory() throws IOException {
    clients.close();
    eventually().until(() -> metric("dibs_bytes_in_flight") == 0);
    assertThat(SERVER.log()).doesNotContain("OutOfMemoryError", "OutOfDirectMemoryError", "ERROR");
  }

  @AfterAll
  static void stop() throws IOException {
    SILENT.close();
    SERVER.close();
  }

  @Test
  void whatIsOnlyDeclaredTakesNoRoomFromOthers() {
    for (int i = 0; i < 28; i++) {
      clients.begin("enqueue", 5_000_000, "{\"queue\"");
    }
    eventually().until(() -> metric("dibs_bytes_in_flight") >= 28 * 8);

    queue.enqueue("payload", "x".repeat(100_000));
    queue.enqueue("payload", "x".repeat(1_000_000));
    assertThat(metric("dibs_bytes_in_flight")).isLessThan(10_000);
  }

  @Test
  void thousandsOfUnfinishedBodiesLeaveRoomForHeartbeatsAndThenMakeWay() {
    queue.enqueue();
    JsonNode job = queue.claimOne();
    String start = " ".repeat(63_000);
    for (int i = 0; i < 2500; i++) {
      clients.begin("enqueue", 64_000, start);
      if (i % 250 == 0) {
        assertThat(queue.heartbeat(job).get("held").asBoolean()).isTrue();
        assertWithinTheBudget();
      }
    }
    queue.enqueue();

    succeedsOnceThereIsRoom("enqueue", queue.request("payload", "x".repeat(1_000_000)));
    assertThat(metric("dibs_bytes_in_flight")).as("what is not needed stays").isPositive();
  }

  @Test
  void requestsStuckBehindALockAreRefusedOnceTheyFillTheBudget() {
    JsonNode large = queue.request("key", "k", "payload", "x".repeat(60_000));
    try (Sql blocker = Shared.database().begin()) {
      blocker.execute("select dibs.enqueue(?, '{}', key => 'k')", queue.name());
      for (int i = 0; i < 1500; i++) {
        clients.send("enqueue", large);
      }
      assertWithinTheBudget();
      blocker.commit();
    }

    assertThat(clients.statuses()).contains(503).isSubsetOf(200, 503);
    assertThat(queue.jobs()).hasSize(1);
  }

  @Test
  void clientsThatNeverReadALargeListAreAllAnsweredAndThenMakeWay() {
    fillOneLargeReply();
    for (int i = 0; i < 60; i++) {
      clients.send("list-jobs", queue.request());
    }
    assertThat(clients.statuses()).contains(200, 503).isSubsetOf(200, 503);
    assertWithinTheBudget();

    assertThat(succeedsOnceThereIsRoom("list-jobs", queue.request()).get("jobs")).hasSize(5);
  }

  @Test
  void theJobsOfAReplyThatItsClientAbandonsComeBackWithTheirAttemptUnused() throws IOException {
    fillOneLargeReply();
    try (Socket client = clients.send("claim", queue.claimRequest("limit", 5, "lease", "1h"))) {
      assertThat(RawCalls.status(client)).isEqualTo(200);
    }

    eventually().until(() -> running(queue) == 0);
    assertThat(queue.claim("limit", 5)).hasSize(5).allMatch(job -> job.get("attempt").asInt() == 1);
  }

  @Test
  void aClaimWhoseReplyFindsNoRoomGivesItsJobsBack() {
    fillOneLargeReply();
    JsonNode claim = queue.claimRequest("limit", 5, "lease", "1h");
    // Claims that wait, padded to fill the budget. Nothing cuts them off, as it would a slow
    // client.
    for (int i = 0; i < 3; i++) {
      JsonNode waiter = obj("queue", queue.name() + "-empty", "executor", "e", "wait", "25s");
      clients.send("claim", waiter + " ".repeat(3_700_000));
    }
    eventually().until(() -> metric("dibs_waiting_claims") == 3);

    SERVER.send("claim", claim).assertProblem(503, "unavailable", "in flight");

    eventually().until(() -> running(queue) == 0);
    assertThat(queue.via(0).claim("limit", 5))
        .hasSize(5)
        .allMatch(job -> job.get("attempt").asInt() == 1);
    IntStream.range(0, 3).forEach(i -> SERVER.call("enqueue", "queue", queue.name() + "-empty"));
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aBodyThatNeverComesIsRefusedAtItsDeadline() {
    assertThat(RawCalls.status(SILENT)).isEqualTo(503);
  }

  private void fillOneLargeReply() {
    for (int i = 0; i < 5; i++) {
      queue.enqueue("payload", "x".repeat(980_000));
    }
  }

  private static long running(TestQueue queue) {
    return Shared.database()
        .number("select count(*) from dibs.claim where queue = ?", queue.name());
  }

  private static JsonNode succeedsOnceThereIsRoom(String function, JsonNode request) {
    return eventually()
        .pollInterval(Duration.ofMillis(500))
        .until(() -> SERVER.send(function, request), reply -> !reply.code().equals("overloaded"))
        .ok();
  }

  private static void assertWithinTheBudget() {
    assertThat(metric("dibs_bytes_in_flight")).isLessThanOrEqualTo(16 << 20);
  }

  private static double metric(String name) {
    return Metrics.of(SERVER).value(name);
  }
}
