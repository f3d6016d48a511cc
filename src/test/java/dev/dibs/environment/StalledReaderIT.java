package dev.dibs.environment;

import static dev.dibs.testing.Trees.obj;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Someone stops reading in the middle of a large reply to a claim that took every kind of lock. */
class StalledReaderIT {
  private static final int LARGE_JOBS = 5;

  private final String queue = Shared.name("stalled-reader");
  private final JsonNode largeClaim = claim(LARGE_JOBS, "2s");

  @BeforeEach
  void fillACappedQueue() {
    Shared.a().call("set-queue", "queue", queue, "concurrency", 10);
    for (int i = 0; i < LARGE_JOBS; i++) {
      Shared.a().call("enqueue", "queue", queue, "priority", 1, "payload", "x".repeat(990_000));
    }
    Shared.a().call("enqueue", "queue", queue);
  }

  @Test
  void aClientThatStopsReadingBlocksNoOne() throws IOException {
    try (Socket client = new Socket()) {
      client.setReceiveBufferSize(4096);
      client.setSoTimeout(60_000);
      client.connect(new InetSocketAddress("127.0.0.1", Shared.a().port()));
      String body = largeClaim.toString();
      String head = "POST /claim HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + body.length();
      client.getOutputStream().write((head + "\r\n\r\n" + body).getBytes(UTF_8));
      assertThat(new String(client.getInputStream().readNBytes(12), UTF_8))
          .isEqualTo("HTTP/1.1 200");

      othersCarryOn();
    }
  }

  @Test
  void anInstanceThatStopsReadingFromTheDatabaseBlocksNoOne() throws IOException {
    try (Relay network = new Relay(Shared.database().instanceUrl()).up();
        Instance frozen =
            Program.withoutDatabase()
                .env("DATABASE_URL", network.url())
                .env("DIBS_TICK", "off")
                .start()) {
      network.stallAfter(100_000);
      var unanswered = frozen.sendAsync("claim", largeClaim);
      await().atMost(Duration.ofSeconds(30)).until(network::hasStalled);
      frozen.freeze();

      othersCarryOn();

      assertThat(unanswered).isNotDone();
      frozen.thaw();
      network.resume();
      frozen.awaitReady().call("enqueue", "queue", queue);
    }
  }

  /** Each of these would be a 503 if the stalled claim still held the lock that it needs. */
  private void othersCarryOn() {
    Shared.a().call("set-queue", "queue", queue, "concurrency", 9);
    JsonNode sameExecutor = Shared.a().call("claim", claim(1, "1h"));
    assertThat(sameExecutor.get("jobs")).hasSize(1);

    // The stalled jobs come back when their leases end.
    await()
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              Shared.b().call("claim", claim(LARGE_JOBS + 1, "1h"));
              return Shared.database()
                  .number(
                      "select count(*) from dibs.claim where queue = ? and lease_ms > 2000", queue);
            },
            held -> held == LARGE_JOBS + 1);
  }

  private JsonNode claim(int limit, String lease) {
    return obj("queue", queue, "executor", queue, "maxHeld", 10, "limit", limit, "lease", lease);
  }
}
