package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each claim here waits on one instance for what happens on the other, or in the database. */
class WaitingClaimIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void itReturnsEmptyWhenItsWaitIsOver() {
    DatabaseClock clock = DatabaseClock.shared();
    Instant start = clock.now();
    assertThat(queue.claim("wait", "400ms")).isEmpty();
    assertThat(clock.now()).isAfter(start.plusMillis(390));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void itWakesForAJobFromEitherInstance(int instance) {
    assertWokenBy(() -> queue.via(instance).enqueue());
  }

  @Test
  void itWakesForAJobFromSql() {
    assertWokenBy(() -> Shared.database().text("select dibs.enqueue(?, '{}')", queue.name()));
  }

  @Test
  void itWakesWhenADelayedJobFallsDue() {
    queue.enqueue("delay", "500ms");
    assertGetsOneJob(queue.via(1).claimWaiting());
  }

  @Test
  void itWakesWhenALeaseRunsOut() {
    queue.enqueue();
    JsonNode job = queue.claimOne("executor", Shared.name("other"));
    assertWokenBy(() -> queue.heartbeat(job, "lease", "100ms"));
  }

  @Test
  void itWakesWhenItsQueueIsResumed() {
    queue.set("paused", true);
    queue.enqueue();
    assertWokenBy(() -> queue.set("paused", false));
  }

  @ParameterizedTest
  @ValueSource(strings = {"concurrency", "executorConcurrency", "groupConcurrency"})
  void itWakesWhenASlotOpens(String cap) {
    queue.set(cap, 1);
    queue.fill(2, i -> obj("group", "g"));
    JsonNode job = queue.claimOne();
    assertWokenBy(() -> queue.complete(job));
  }

  @Test
  void itWakesWhenItsExecutorFinishesAJobOfAnotherQueue() {
    TestQueue other = TestQueue.create();
    other.enqueue();
    JsonNode job = other.claimOne("executor", queue.executor());
    queue.enqueue();
    assertWokenBy(() -> other.complete(job), "maxHeld", 1);
  }

  @Test
  void itWakesWhenTheRateWindowOpens() {
    queue.set("rateLimit", obj("count", 1, "per", "700ms"));
    queue.fill(2);
    queue.claimOne();
    assertGetsOneJob(queue.via(1).claimWaiting());
  }

  @Test
  void anExecutorAtItsCapDoesNotKeepThoseBehindItWaiting() {
    queue.enqueue();
    JsonNode held = queue.claimOne();
    CompletableFuture<List<JsonNode>> full = queue.via(1).claimWaiting("maxHeld", 1);
    assertStillWaiting(full);
    assertWokenBy(queue::enqueue, "executor", Shared.name("other"));

    queue.enqueue();
    queue.complete(held);
    assertGetsOneJob(full);
  }

  @Test
  void farMoreClaimsThanConnectionsCanWaitAndEachGetsAJob() {
    List<CompletableFuture<List<JsonNode>>> claims =
        Stream.generate(queue::claimWaiting).limit(100).toList();
    assertStillWaiting(CompletableFuture.anyOf(claims.toArray(CompletableFuture<?>[]::new)));

    List<String> ids = queue.fill(100);
    assertThat(claims).flatMap(claim -> ids(claim.join())).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void aCallerThatHungUpTakesNoJob() throws IOException {
    String body = queue.claimRequest("wait", "25s").toString();
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Shared.a().port())) {
      String head = "POST /claim HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + body.length();
      socket.getOutputStream().write((head + "\r\n\r\n" + body).getBytes(UTF_8));
      socket.setSoTimeout(500);
      assertThatThrownBy(() -> socket.getInputStream().read())
          .isInstanceOf(SocketTimeoutException.class);
    }
    CompletableFuture<List<JsonNode>> present = queue.claimWaiting();
    assertStillWaiting(present);
    queue.enqueue();
    assertGetsOneJob(present);
  }

  private void assertWokenBy(Runnable event, Object... claimFields) {
    CompletableFuture<List<JsonNode>> claim = queue.via(1).claimWaiting(claimFields);
    assertStillWaiting(claim);
    event.run();
    assertGetsOneJob(claim);
  }

  /** Well before the wait's end, where a last look would find the job without any waking. */
  private static void assertGetsOneJob(CompletableFuture<List<JsonNode>> claim) {
    assertThat(claim.orTimeout(15, TimeUnit.SECONDS).join()).hasSize(1);
  }
}
