package dev.dibs.trigger.lambda;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static dev.dibs.trigger.lambda.LambdaEvents.direct;
import static dev.dibs.trigger.lambda.LambdaEvents.http;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A frozen function cannot finish a delivery, so each one begins and ends in an invocation. */
class LambdaPushIT {
  private final SharedFunction shared = SharedFunction.get();
  private final LambdaFunction lambda = shared.function();
  private final String queue = Shared.name("pushed");

  @BeforeAll
  static void needsTheLambdaBuild() {
    FunctionZip.built();
  }

  @BeforeEach
  void aPushQueueHasAJob() {
    String secret = "whsec_" + Base64.getEncoder().encodeToString(new byte[32]);
    lambda.call(
        "set-queue", "queue", queue, "push", obj("url", shared.pushUrl(), "secret", secret));
    lambda.call("enqueue", "queue", queue, "key", "job");
  }

  static Stream<Named<JsonNode>> ticksAndEvents() {
    String bearer = "Bearer " + SharedFunction.ADMIN_KEY;
    Map<String, String> structured =
        Map.of("authorization", bearer, "content-type", "application/cloudevents+json");
    JsonNode event = obj("specversion", "1.0", "id", "1", "source", "/a", "type", "dibs.reap");
    return Stream.of(
        Named.of("a direct tick", direct("tick", obj())),
        Named.of("a scheduled event", LambdaEvents.scheduled()),
        Named.of("an EventBridge event", LambdaEvents.eventBridge("shop", "dibs.reap", obj())),
        Named.of("an SQS batch", LambdaEvents.sqs("calls", List.of(direct("reap", obj())))),
        Named.of("POST /tick", http("POST", "/tick", Map.of("authorization", bearer), "")),
        Named.of("POST /", http("POST", "/", structured, event)),
        Named.of("POST /events/", http("POST", "/events/elsewhere", structured, event)));
  }

  @ParameterizedTest
  @MethodSource("ticksAndEvents")
  void whatIsDueIsDeliveredBeforeTheInvocationReturns(JsonNode event) {
    lambda.invoke(event).response();

    assertThat(state()).isEqualTo("completed");
  }

  @Test
  void noDeliveryStartsBetweenInvocationsOrForACallerWhoIsRefused() {
    lambda.invoke(http("POST", "/tick", Map.of(), "")).response();

    eventually().during(Duration.ofMillis(1500)).until(() -> state().equals("waiting"));
  }

  private String state() {
    return lambda.call("get-job", "queue", queue, "key", "job").get("state").asText();
  }
}
