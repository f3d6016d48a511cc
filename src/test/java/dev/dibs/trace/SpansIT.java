package dev.dibs.trace;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.process.Instance;
import dev.dibs.trace.SpanReceiver.Span;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SpansIT {
  private static final String PRODUCER = "0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331";

  @Test
  void eachCallIsOneSpanAndThoseOfAJobAreLinkedFromEnqueueToCompletion() throws IOException {
    try (SpanReceiver collector = new SpanReceiver("t0ken");
        Instance dibs =
            Instance.start(
                Shared.database(),
                "DIBS_TICK",
                "off",
                "OTEL_EXPORTER_OTLP_ENDPOINT",
                collector.url(),
                "OTEL_EXPORTER_OTLP_HEADERS",
                "X-Token=t0ken",
                "OTEL_BSP_SCHEDULE_DELAY",
                "50")) {
      TestQueue queue = TestQueue.on(dibs);
      dibs.withHeader("traceparent", "00-" + PRODUCER + "-00").call("list-queues");
      dibs.withHeader("traceparent", "00-" + PRODUCER + "-01").call("enqueue", queue.request());
      queue.fill(1);
      List<JsonNode> jobs = queue.claim("limit", 2);
      queue.complete(jobs.get(0));
      dibs.call("complete-batch", "jobs", arr(obj("receipt", text(jobs.get(1), "receipt"))));
      dibs.send("release", "receipt", "secret").assertProblem(409, "claim_lost");

      Map<String, Span> spans =
          eventually().until(collector::spans, all -> all.size() >= 6).stream()
              .collect(Collectors.toMap(Span::name, span -> span));

      assertThat(spans)
          .containsOnlyKeys(
              "enqueue", "enqueue-batch", "claim", "complete", "complete-batch", "release");
      String untraced = spans.get("enqueue-batch").id();
      assertThat(spans.get("enqueue").parent()).isEqualTo(PRODUCER);
      assertThat(spans.get("claim").links()).containsExactly(PRODUCER, untraced);
      assertThat(spans.get("complete").links()).containsExactly(PRODUCER);
      assertThat(spans.get("complete-batch").links()).containsExactly(untraced);
      assertThat(spans.get("release").text()).contains("claim_lost").doesNotContain("secret");
    }
  }

  @Test
  void spansAlsoGoOverGrpc() {
    Vertx vertx = Vertx.vertx();
    Map<String, String> bodies = new ConcurrentHashMap<>();
    HttpServer collector =
        vertx
            .createHttpServer()
            .requestHandler(
                export ->
                    export.bodyHandler(
                        body -> {
                          bodies.merge(export.path(), body.toString(ISO_8859_1), String::concat);
                          export.response().putHeader("content-type", "application/grpc");
                          export.response().putTrailer("grpc-status", "0");
                          // An empty message: its flag and its length.
                          export.response().end(Buffer.buffer(new byte[5]));
                        }))
            .listen(0, "127.0.0.1")
            .toCompletionStage()
            .toCompletableFuture()
            .join();
    try (Instance dibs =
        Instance.start(
            Shared.database(),
            "DIBS_TICK",
            "off",
            "OTEL_EXPORTER_OTLP_ENDPOINT",
            "http://127.0.0.1:" + collector.actualPort(),
            "OTEL_EXPORTER_OTLP_PROTOCOL",
            "grpc",
            "OTEL_BSP_SCHEDULE_DELAY",
            "50")) {
      dibs.call("list-queues");

      String export = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";
      eventually().until(() -> bodies.getOrDefault(export, "").contains("list-queues"));
    } finally {
      vertx.close();
    }
  }

  @Test
  void itIsOnOnlyWithAnEndpoint() {
    String endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT";
    assertThat(TraceSettings.from(Map.of("OTEL_SERVICE_NAME", "jobs"))).isEmpty();
    assertThat(TraceSettings.from(Map.of(endpoint, "http://a", "OTEL_SDK_DISABLED", "true")))
        .isEmpty();
    assertThat(
            TraceSettings.from(
                Map.of(
                    endpoint,
                    "http://a",
                    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
                    "http://b/v1/traces")))
        .containsValue("http://b");
  }
}
