package dev.dibs.environment;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Background;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** More work at once than one small instance can take. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OverloadIT {
  private static final int CALLERS = 2000;
  private static final int POOL_SIZE = 8;
  private static final long CAP_KIB = 256 * 1024;

  private final TestDatabase database = TestDatabase.create();
  private final Relay network = new Relay(database.instanceUrl());
  private Instance dibs;

  @BeforeAll
  void startWithTheMemoryOfASmallContainer() throws IOException {
    dibs =
        Program.withoutDatabase()
            .env("DATABASE_URL", network.up().url())
            // The binary's own pages take about 80 MB of the cap. A JVM keeps more in its heap.
            .flag(Program.isNative() ? "-Xmx80m" : "-Xmx128m")
            .flag("-XX:MaxDirectMemorySize=48m")
            .start();
  }

  @AfterEach
  void itIsStillWellAndStayedUnderTheCap() throws IOException {
    dibs.awaitReady();
    assertThat(dibs.log()).doesNotContain("OutOfMemoryError", "OutOfDirectMemoryError");
    // A JVM needs more than the cap for itself, so only its heap and buffers are held to account.
    Path status = Path.of("/proc", Long.toString(dibs.pid()), "status");
    if (Program.isNative() && Files.exists(status)) {
      String peak = Files.readString(status).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
      assertThat(Long.parseLong(peak)).as("peak resident KiB").isLessThan(CAP_KIB);
    }
  }

  @AfterAll
  void stop() {
    dibs.close();
    network.close();
    database.close();
  }

  @Test
  void twoThousandCallersGetAnAnswerOrOverloadedAndHeartbeatsGetThrough() {
    List<Reply> replies =
        whileHeartbeating(
            () -> all(CALLERS, i -> dibs.sendAsync("enqueue", obj("queue", "crowd"))).join());

    assertThat(jobsIn("crowd")).isEqualTo(accepted(replies)).isPositive();
  }

  @Test
  void fiftyOfTheLargestRequestsGetAnAnswerOrOverloadedAndHeartbeatsGetThrough() {
    JsonNode job = obj("queue", "large", "payload", "x".repeat((1 << 20) - 100));
    byte[] body = obj("jobs", arrayOf(5, i -> job)).toString().getBytes(UTF_8);

    List<Reply> replies =
        whileHeartbeating(() -> Race.of(50, i -> dibs.request("POST", "/enqueue-batch", body)));

    assertThat(jobsIn("large")).isEqualTo(5 * accepted(replies)).isPositive();
    dibs.request("POST", "/enqueue-batch", body).ok();
  }

  @Test
  void fiftyOfTheLargestRepliesGetAnAnswerOrOverloaded() {
    for (int i = 0; i < 5; i++) {
      dibs.call("enqueue", "queue", "read", "payload", "x".repeat(950_000));
    }

    List<Reply> replies =
        whileHeartbeating(() -> Race.of(50, i -> dibs.send("list-jobs", "queue", "read")));

    assertThat(accepted(replies)).isPositive();
  }

  @Test
  void twoThousandWaitingClaimsHoldNoConnectionsAndShareOnePoll() {
    CompletableFuture<List<Reply>> waiters = all(CALLERS, i -> waitForAJob("worker-" + i));
    await().atMost(Duration.ofMinutes(1)).until(this::waitingClaims, count -> count == CALLERS);

    // Measures a rate, so it has to let time pass. A slow machine only lowers the count.
    long before = network.sends();
    await().pollDelay(Duration.ofSeconds(2)).until(() -> true);
    assertThat(network.sends() - before).as("round trips in two seconds").isLessThan(CALLERS / 4);
    assertThat(network.connections())
        .as("the pool, and a few requests for TLS that the server declined and has yet to close")
        .isLessThanOrEqualTo(POOL_SIZE + 4);
    dibs.call("get-job", "id", text(dibs.call("enqueue", "queue", "meanwhile"), "id"));

    for (int batch = 0; batch < CALLERS / 1000; batch++) {
      database.execute("select count(dibs.enqueue('awaited', '{}')) from generate_series(1, 1000)");
    }
    assertThat(waiters.join())
        .extracting(reply -> text(reply.ok().at("/jobs/0"), "id"))
        .hasSize(CALLERS)
        .doesNotHaveDuplicates();
  }

  /** As a worker does: it asks again after an empty reply, or after being told to back off. */
  private CompletableFuture<Reply> waitForAJob(String executor) {
    return dibs.sendAsync("claim", obj("queue", "awaited", "executor", executor, "wait", "25s"))
        .thenCompose(
            reply ->
                reply.code().equals("overloaded") || reply.ok().get("jobs").isEmpty()
                    ? waitForAJob(executor)
                    : CompletableFuture.completedFuture(reply));
  }

  private long waitingClaims() {
    return (long) Metrics.of(dibs).value("dibs_waiting_claims");
  }

  /** Keeps one job's lease alive for as long as the load lasts. Every heartbeat must succeed. */
  private List<Reply> whileHeartbeating(Supplier<List<Reply>> load) {
    dibs.call("enqueue", "queue", "kept");
    JsonNode receipt = dibs.call("claim", "queue", "kept", "executor", "e").at("/jobs/0/receipt");
    CompletableFuture<List<Reply>> replies = Background.supply(load);
    do {
      JsonNode beat = dibs.call("heartbeat", "receipts", arr(receipt));
      assertThat(beat.at("/claims/0/held").asBoolean()).isTrue();
    } while (!replies.isDone());
    return replies.join();
  }

  private long jobsIn(String queue) {
    return database.number("select count(*) from dibs.job where queue = ?", queue);
  }

  /** Counts the successes, and holds every other reply to be a proper refusal. */
  private static long accepted(List<Reply> replies) {
    for (Reply reply : replies) {
      if (reply.status() != 200) {
        reply.assertProblem(503, "overloaded");
        assertThat(reply.header("Retry-After")).matches("\\d+");
      }
    }
    return replies.stream().filter(reply -> reply.status() == 200).count();
  }

  private static CompletableFuture<List<Reply>> all(
      int callers, IntFunction<CompletableFuture<Reply>> call) {
    List<CompletableFuture<Reply>> calls = IntStream.range(0, callers).mapToObj(call).toList();
    return CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> calls.stream().map(CompletableFuture::join).toList());
  }
}
