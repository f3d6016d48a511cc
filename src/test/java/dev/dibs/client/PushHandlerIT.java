package dev.dibs.client;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import com.sun.net.httpserver.HttpServer;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Queues;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The same handlers behind HTTP. */
@Timeout(120)
class PushHandlerIT {
  private static final String SECRET = secretOf('a');

  @Test
  void pushedJobsEndAsClaimedOnesDo() throws IOException {
    HttpServer http =
        HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    String url = "http://127.0.0.1:" + http.getAddress().getPort() + "/jobs";
    try (TestDatabase database = TestDatabase.create();
        Instance server = Program.on(database).env("DIBS_PUSH_ALLOW", url).start()) {
      Dibs dibs = Dibs.builder().url(server.url()).build();
      Queue<String> pushed = dibs.queue("pushed", String.class);
      Worker worker =
          dibs.worker()
              .timeout(Duration.ofSeconds(2))
              .handle(
                  pushed,
                  job -> {
                    switch (job.payload()) {
                      case "throw" -> throw new IOException("the disk is full");
                      case "never" -> throw new PermanentError("no such user");
                      case "follow" -> job.enqueue(new Enqueue("later"));
                      case "snooze" -> job.snooze(Duration.ofHours(1));
                      case "hang" -> Thread.sleep(100_000);
                      case "bad follow-up" -> job.enqueue(new Enqueue("later").maxAttempts(0));
                      case "large" -> {
                        return "é".repeat(600_000);
                      }
                      case "commit", "roll back" -> {
                        try (Connection connection = database.connect()) {
                          connection.setAutoCommit(false);
                          dibs.in(connection).complete(job, null);
                          if (job.payload().equals("commit")) {
                            connection.commit();
                          }
                        }
                      }
                      default -> {}
                    }
                    return Map.of("did", job.payload());
                  });
      Queue<Integer> naps = dibs.queue("naps", Integer.class);
      worker
          .use((job, next) -> job.queue().equals("naps") ? List.of(next.call()) : next.call())
          .handleBatch(
              naps,
              jobs -> {
                jobs.get(0).sleepFor("nap", Duration.ofMillis(200));
                return List.of(jobs.size() + " on attempt " + jobs.get(0).attempt());
              },
              10);
      http.createContext("/jobs", worker.pushHandler(secretOf('b'), SECRET));
      http.start();
      dibs.setQueue(
          new Queues.SetQueue("pushed")
              .backoff(new Queues.SetBackoff().initial(Duration.ofHours(1)))
              .push(new Queues.SetPush(url, SECRET)));
      dibs.setQueue(new Queues.SetQueue("naps").push(new Queues.SetPush(url, SECRET)));
      String nap = naps.enqueue(1).id();
      List<String> ids =
          Stream.of(
                  "é",
                  "throw",
                  "never",
                  "follow",
                  "snooze",
                  "hang",
                  "bad follow-up",
                  "large",
                  "commit",
                  "roll back")
              .map(word -> pushed.enqueue(word).id())
              .toList();

      eventually()
          .untilAsserted(
              () ->
                  assertThat(ids)
                      .map(dibs::getJob)
                      .map(
                          job ->
                              job.state()
                                  + " "
                                  + job.attempt()
                                  + " "
                                  + job.runAt().isAfter(Instant.now().plusSeconds(60)))
                      .containsExactly(
                          "COMPLETED 1 false",
                          "WAITING 1 true",
                          "FAILED 1 false",
                          "COMPLETED 1 false",
                          "WAITING 0 true",
                          "WAITING 1 true",
                          "FAILED 1 false",
                          "FAILED 1 false",
                          "COMPLETED 1 false",
                          "WAITING 1 true"));
      assertThat(dibs.getJob(ids.get(9)).error()).contains("the transaction did not commit");
      assertThat(text(dibs.getJob(ids.get(0)).result(), "did")).isEqualTo("é");
      assertThat(dibs.getJob(ids.get(1)).error()).contains("the disk is full");
      assertThat(dibs.getJob(ids.get(5)).error()).contains("timeout");
      assertThat(dibs.getQueue("later").counts().waiting()).isEqualTo(1);
      eventually()
          .untilAsserted(
              () -> assertThat(dibs.getJob(nap).result()).hasToString("[\"1 on attempt 1\"]"));
    } finally {
      http.stop(0);
    }
  }

  @Test
  void onlyAFreshSignatureOfThatBodyRunsTheHandler() throws Exception {
    Dibs dibs = Dibs.fromEnvironment();
    AtomicInteger runs = new AtomicInteger();
    PushHandler handler =
        dibs.worker().handle(dibs.queue("q"), job -> runs.incrementAndGet()).pushHandler(SECRET);
    String job = "{\"id\":\"1\",\"queue\":\"q\"}";
    long now = Instant.now().getEpochSecond();

    assertThat(respond(handler, secretOf('b'), now, job, job).status()).isEqualTo(401);
    assertThat(respond(handler, SECRET, now - 600, job, job).status()).isEqualTo(401);
    assertThat(respond(handler, SECRET, now, job, job + " ").status()).isEqualTo(401);
    assertThat(handler.respond(name -> null, job.getBytes(UTF_8)).status()).isEqualTo(401);
    assertThat(respond(handler, SECRET, now, job, job))
        .isEqualTo(new PushHandler.Response(200, "1"));
  }

  private static PushHandler.Response respond(
      PushHandler handler, String secret, long time, String signed, String sent) throws Exception {
    Map<String, String> headers =
        Map.of(
            "webhook-id",
            "1",
            "webhook-timestamp",
            Long.toString(time),
            "webhook-signature",
            "v2,other " + new Webhook(secret).sign("1", time, signed));
    return handler.respond(headers::get, sent.getBytes(UTF_8));
  }

  private static String secretOf(char letter) {
    return "whsec_"
        + Base64.getEncoder().encodeToString(String.valueOf(letter).repeat(32).getBytes(UTF_8));
  }
}
