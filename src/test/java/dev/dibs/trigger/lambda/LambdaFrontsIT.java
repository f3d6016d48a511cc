package dev.dibs.trigger.lambda;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.trigger.lambda.LambdaEvents.balanced;
import static dev.dibs.trigger.lambda.LambdaEvents.http;
import static dev.dibs.trigger.lambda.LambdaEvents.rest;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each thing that can bring an HTTP request to the function, and the size that it carries. */
class LambdaFrontsIT {
  private static final String TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

  /** 980,002 bytes as JSON, and twice that once it is escaped again. */
  private static final String QUOTES = "\"".repeat(490_000);

  private final SharedFunction shared = SharedFunction.get();
  private final LambdaFunction lambda = shared.function();
  private final String queue = Shared.name("front");
  private final JsonNode claim = obj("queue", queue, "executor", "e", "limit", 9, "lease", "1h");
  private final Map<String, String> headers =
      new HashMap<>(Map.of("authorization", "Bearer " + SharedFunction.ADMIN_KEY));

  enum Front {
    URL,
    REST_API,
    HTTP_API_1,
    BALANCER,
    BALANCER_WITH_LISTS
  }

  @BeforeAll
  static void needsTheLambdaBuild() {
    FunctionZip.built();
  }

  @ParameterizedTest
  @EnumSource
  void aCallComesThroughWithItsKeyAndItsTrace(Front front) {
    headers.put("traceparent", TRACE);
    ok(send(front, "enqueue", obj("queue", queue, "payload", "€")));

    JsonNode job = ok(send(front, "claim", claim)).at("/jobs/0");
    assertThat(job.get("payload").asText()).isEqualTo("€");
    assertThat(job.path("traceparent").asText()).isEqualTo(TRACE);
    assertThat(running()).isOne();

    headers.put("authorization", "Bearer " + SharedFunction.TEAM_KEY);
    ok(send(front, "enqueue", obj("queue", "team/" + queue)));
    assertThat(code(send(front, "claim", claim))).isEqualTo("forbidden");
    assertThat(code(send(front, "get-job", obj("id", job.get("id"))))).isEqualTo("not_found");
    headers.clear();
    assertThat(code(send(front, "claim", claim))).isEqualTo("unauthenticated");
  }

  @Test
  void aManagingCallLogsItsAuditLine() {
    ok(send(Front.URL, "cancel-jobs", obj("queue", queue)));

    assertThat(lambda.log())
        .containsOnlyOnce("audit {\"function\":\"cancel-jobs\",\"queue\":\"" + queue + "\"");
  }

  @Test
  void aLoadBalancerGetsItsHeadersInTheFormThatItSent() {
    JsonNode single = send(Front.BALANCER, "get-key", obj());
    JsonNode lists = send(Front.BALANCER_WITH_LISTS, "get-key", obj());

    assertThat(single.get("statusDescription").asText()).isEqualTo("200 OK");
    assertThat(single.at("/headers/content-type").asText()).isEqualTo("application/json");
    assertThat(lists.at("/multiValueHeaders/content-type/0").asText())
        .isEqualTo("application/json");
  }

  @ParameterizedTest
  @EnumSource(names = {"URL", "REST_API"})
  void aClaimTakesOnlyWhatItsReplyCanCarry(Front front) {
    fill(5);

    JsonNode jobs = ok(send(front, "claim", claim)).get("jobs");

    assertThat(jobs.findValuesAsText("payload")).hasSizeBetween(2, 4).allMatch(QUOTES::equals);
    assertThat(running()).isEqualTo(jobs.size());
  }

  @Test
  void aLargeJobPassesALoadBalancerCompressed() {
    fill(1);
    headers.put("accept-encoding", "gzip");

    assertThat(ok(send(Front.BALANCER, "claim", claim)).at("/jobs/0/payload").asText())
        .isEqualTo(QUOTES);
  }

  @Test
  void aJobThatALoadBalancerCannotCarryFailsAloneAndTheRepeatedClaimGetsTheNext() {
    byte[] noise = new byte[780_000];
    new Random(1).nextBytes(noise);
    JsonNode large =
        lambda.call(
            "enqueue",
            "queue",
            queue,
            "maxAttempts",
            1,
            "payload",
            Base64.getEncoder().encodeToString(noise));
    lambda.call("enqueue", "queue", queue, "payload", "small");
    headers.put("accept-encoding", "gzip");

    assertThat(code(send(Front.BALANCER, "claim", claim))).isEqualTo("unavailable");

    assertThat(ok(send(Front.BALANCER, "claim", claim)).findValuesAsText("payload"))
        .containsExactly("small");
    JsonNode failed = lambda.call("get-job", "id", large.get("id"));
    assertThat(failed.get("state").asText()).isEqualTo("failed");
    assertThat(failed.get("error").asText()).contains("a load balancer carries at most");
  }

  @Test
  void soDoesOneThatACompletionClaimsNextAndTheCompletionStands() {
    lambda.call("set-queue", "queue", queue, "backoff", obj("initial", "1h"));
    lambda.call("enqueue", "queue", queue);
    JsonNode receipt = ok(send(Front.BALANCER, "claim", claim)).at("/jobs/0/receipt");
    fill(1);
    lambda.call("enqueue", "queue", queue, "payload", "small");
    JsonNode complete = obj("jobs", List.of(obj("receipt", receipt)), "next", claim);

    assertThat(code(send(Front.BALANCER, "complete-batch", complete))).isEqualTo("unavailable");

    JsonNode repeated = ok(send(Front.BALANCER, "complete-batch", complete));
    assertThat(repeated.at("/jobs/0/replayed").asBoolean()).isTrue();
    assertThat(repeated.get("next").findValuesAsText("payload")).containsExactly("small");
    assertThat(running()).isOne();
  }

  @Test
  void aListTooLargeForLambdaIsCompressedOrElseRefusedWithTheCause() {
    fill(5);
    JsonNode list = obj("queue", queue);

    JsonNode refusal = send(Front.URL, "list-jobs", list);
    assertThat(refusal.get("statusCode").asInt()).isEqualTo(413);
    assertThat(body(refusal).get("detail").asText()).contains("6291556", "limit", "gzip");

    headers.put("accept-encoding", "br, gzip");
    assertThat(ok(send(Front.URL, "list-jobs", list)).get("jobs")).hasSize(5);
    assertThat(code(send(Front.REST_API, "list-jobs", list))).isEqualTo("too_large");
    assertThat(lambda.call("list-jobs", "queue", queue).get("jobs")).hasSize(5);
  }

  private void fill(int jobs) {
    for (int i = 0; i < jobs; i++) {
      lambda.call("enqueue", "queue", queue, "payload", QUOTES);
    }
  }

  private long running() {
    return shared.database().number("select count(*) from dibs.claim where queue = ?", queue);
  }

  private JsonNode send(Front front, String function, JsonNode request) {
    String path = "/" + function;
    JsonNode event =
        switch (front) {
          case URL -> http("POST", path, headers, request);
          case REST_API -> rest(path, headers, request);
          case HTTP_API_1 -> rest("/prod" + path, headers, request).put("version", "1.0");
          case BALANCER -> balanced(path, headers, request, false);
          case BALANCER_WITH_LISTS -> balanced(path, headers, request, true);
        };
    return lambda.invoke(event).response();
  }

  private static JsonNode ok(JsonNode response) {
    assertThat(response.get("statusCode").asInt())
        .as(() -> body(response).toString())
        .isEqualTo(200);
    return body(response);
  }

  private static String code(JsonNode response) {
    return body(response).path("code").asText();
  }

  private static JsonNode body(JsonNode response) {
    String text = response.get("body").asText();
    if (!response.get("isBase64Encoded").asBoolean()) {
      return Trees.parse(text);
    }
    byte[] bytes = Base64.getDecoder().decode(text);
    try {
      if (response.at("/headers/content-encoding").asText().equals("gzip")) {
        bytes = new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Trees.parse(new String(bytes, UTF_8));
  }
}
