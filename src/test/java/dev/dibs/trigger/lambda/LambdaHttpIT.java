package dev.dibs.trigger.lambda;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.trigger.lambda.LambdaEvents.http;
import static dev.dibs.trigger.lambda.SharedFunction.ADMIN_KEY;
import static dev.dibs.trigger.lambda.SharedFunction.READ_KEY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import java.net.http.HttpHeaders;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A function URL, or an API Gateway HTTP API, in front of the function. */
class LambdaHttpIT {
  private static final Map<String, String> ADMIN = bearer(ADMIN_KEY);

  private final SharedFunction shared = SharedFunction.get();
  private final LambdaFunction lambda = shared.function();
  private final String queue = Shared.name("url");
  private final JsonNode enqueue = obj("queue", queue, "payload", Trees.raw("[1.10,\"€\"]"));

  @BeforeAll
  static void needsTheLambdaBuild() {
    FunctionZip.built();
  }

  @Test
  void aFunctionIsCalledWithATextOrABase64Body() {
    String base64 = Base64.getEncoder().encodeToString(enqueue.toString().getBytes(UTF_8));

    send(http("POST", "/enqueue", ADMIN, enqueue)).ok();
    send(http("POST", "/enqueue", ADMIN, base64).put("isBase64Encoded", true)).ok();

    Reply claim =
        send(http("POST", "/claim", ADMIN, obj("queue", queue, "executor", "e", "limit", 9)));
    assertThat(claim.header("Content-Type")).startsWith("application/json");
    assertThat(claim.ok().findValues("payload"))
        .hasSize(2)
        .containsOnly(Trees.parse("[1.10,\"€\"]"));
    assertThat(claim.body()).contains("1.10");
  }

  @Test
  void aLargeRequestAndReplyComeThroughWhole() {
    String text = "x".repeat(1_000_000);
    JsonNode jobs = Trees.arrayOf(4, i -> obj("queue", queue, "payload", text));

    send(http("POST", "/enqueue-batch", ADMIN, obj("jobs", jobs))).ok();
    Reply claim =
        send(http("POST", "/claim", ADMIN, obj("queue", queue, "executor", "e", "limit", 4)));

    assertThat(claim.ok().findValuesAsText("payload")).hasSize(4).allMatch(text::equals);
    send(http("POST", "/enqueue", ADMIN, " ".repeat((5 << 20) + 1)))
        .assertProblem(413, "too_large");
  }

  @Test
  void keysAndProblemsAreThoseOfHttp() {
    send(http("POST", "/enqueue", Map.of(), enqueue)).assertProblem(401, "unauthenticated");
    send(http("POST", "/enqueue", bearer(READ_KEY), enqueue)).assertProblem(403, "forbidden");
    send(http("POST", "/enqueu", ADMIN, enqueue)).assertProblem(404, "not_found");
    send(http("GET", "/enqueue", ADMIN, "")).assertProblem(405, "method_not_allowed");
    send(http("POST", "/enqueue", ADMIN, "")).assertInvalid("queue");

    assertThat(lambda.jobsIn(queue)).isEmpty();
  }

  @Test
  void healthAndTheOpenApiDocumentAreServed() {
    assertThat(send(http("GET", "/q/health/ready", Map.of(), "")).ok().get("status").asText())
        .isEqualTo("UP");
    assertThat(send(http("GET", "/q/openapi", ADMIN, "")).body()).contains("/enqueue");
  }

  @Test
  void cloudEventsComeThroughIt() {
    Map<String, String> headers = new HashMap<>(ADMIN);
    headers.putAll(Map.of("ce-specversion", "1.0", "ce-id", queue, "ce-source", "/shop"));
    headers.putAll(Map.of("ce-type", "dibs.enqueue", "prefer", "reply"));

    Reply reply = send(http("POST", "/", headers, enqueue));
    Reply accepted = send(http("POST", "/events/" + queue + "%20b", headers, "{}"));

    assertThat(reply.header("ce-type")).isEqualTo("dibs.enqueue.output");
    assertThat(lambda.jobsIn(queue).get(0).get("id")).isEqualTo(reply.ok().get("id"));
    assertThat(accepted.status()).isEqualTo(202);
    assertThat(accepted.body()).isEmpty();
    assertThat(lambda.jobsIn(queue + " b")).hasSize(1);
  }

  @Test
  void aGatewaysNamedStageIsNoPartOfThePath() {
    ObjectNode event = http("POST", "/prod/enqueue", ADMIN, enqueue);
    event.withObject("/requestContext").put("stage", "prod");

    send(event).ok();
  }

  @Test
  void withNoKeysHttpIsRefusedWhateverItsHeadersSayAndDirectCallsAreNot() {
    Map<String, String> settings = Map.of("DATABASE_URL", shared.database().instanceUrl());
    try (LambdaFunction keyless = LambdaFunction.start(settings)) {
      JsonNode event = http("POST", "/enqueue", Map.of("host", "localhost"), enqueue);

      reply(keyless.invoke(event).response()).assertProblem(403, "forbidden");
      assertThat(keyless.jobsIn(queue)).isEmpty();
    }
  }

  @Test
  void withAGatewayInChargeNoKeyIsNeeded() {
    Map<String, String> settings =
        Map.of("DATABASE_URL", shared.database().instanceUrl(), "DIBS_AUTH", "none");
    try (LambdaFunction guarded = LambdaFunction.start(settings)) {
      reply(guarded.invoke(http("POST", "/enqueue", Map.of(), enqueue)).response()).ok();
    }
  }

  private Reply send(JsonNode event) {
    return reply(lambda.invoke(event).response());
  }

  private static Reply reply(JsonNode response) {
    Map<String, List<String>> headers = new HashMap<>();
    response
        .get("headers")
        .properties()
        .forEach(header -> headers.put(header.getKey(), List.of(header.getValue().asText())));
    assertThat(response.get("isBase64Encoded").asBoolean()).isFalse();
    return new Reply(
        response.get("statusCode").asInt(),
        HttpHeaders.of(headers, (name, value) -> true),
        response.get("body").asText());
  }

  private static Map<String, String> bearer(String key) {
    return Map.of("authorization", "Bearer " + key);
  }
}
