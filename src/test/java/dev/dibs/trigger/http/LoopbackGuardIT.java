package dev.dibs.trigger.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server with no keys. Every request here goes to loopback; only its headers are foreign. */
class LoopbackGuardIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @ParameterizedTest
  @ValueSource(strings = {"localhost", "LOCALHOST:8080", "127.0.0.1:8080", "[::1]:8080"})
  void aLoopbackHostIsServedAndSoIsItsOwnOrigin(String host) {
    enqueue(server, "Host: " + host).ok();
    enqueue(server, "Host: " + host, "Origin: http://" + host).ok();
    assertThat(queue.jobs()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"example.com", "localhost.example.com", "127.0.0.1.example.com:8080", "192.0.2.1"})
  void aForeignHostIsRefused(String host) {
    enqueue(server, "Host: " + host).assertProblem(403, "forbidden", "DIBS_API_KEYS");
    server
        .raw("GET /q/metrics HTTP/1.1", List.of("Host: " + host), "")
        .assertProblem(403, "forbidden");
    assertThat(queue.jobs()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Origin: https://example.com",
        "Origin: http://localhost.example.com",
        "Origin: null",
        "Forwarded: for=192.0.2.1",
        "X-Forwarded-For: 192.0.2.1",
        "X-Forwarded-Host: example.com",
        "X-Real-IP: 192.0.2.1"
      })
  void aCallFromAForeignPageOrThroughAProxyIsRefused(String header) {
    enqueue(server, "Host: localhost", header).assertProblem(403, "forbidden");
    assertThat(queue.jobs()).isEmpty();
  }

  @Test
  void healthAnswersAProbeUnderAnyName() {
    assertThat(
            server.raw("GET /q/health/ready HTTP/1.1", List.of("Host: example.com"), "").status())
        .isEqualTo(200);
  }

  @Test
  void authNoneSaysThatAGatewayGuardsTheServer() {
    try (Instance guarded =
        Instance.start(Shared.database(), "DIBS_AUTH", "none", "DIBS_TICK", "off")) {
      enqueue(guarded, "Host: dibs.example.com", "X-Forwarded-For: 192.0.2.1").ok();
    }
    assertThat(queue.jobs()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DIBS_HOST", "QUARKUS_HTTP_HOST"})
  void itWillNotListenBeyondLoopback(String setting) {
    try (Instance refused = Program.on(Shared.database()).env(setting, "0.0.0.0").launch()) {
      assertThat(refused.awaitExit()).isNotZero();
      assertThat(refused.log()).contains("DIBS_API_KEYS", "DIBS_AUTH");
    }
  }

  private Reply enqueue(Client target, String... headers) {
    return target.raw("POST /enqueue HTTP/1.1", List.of(headers), queue.request().toString());
  }
}
