package dev.dibs.api;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.parse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.openapi.OpenApi;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.openapi.ReplyChecker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every other test's client also holds a sample of the replies it gets against the document. */
class OpenApiIT {
  private final Client server = Shared.a();
  private final JsonNode served = server.get("/q/openapi").ok();
  private final ReplyChecker checker = new ReplyChecker(served);
  private final TestQueue queue = TestQueue.create();

  @Test
  void theServerServesTheCheckedInDocument() throws IOException {
    assertThat(served)
        .isEqualTo(parse(Files.readString(Path.of("src/main/resources/openapi.json"))));
  }

  @Test
  void eachFunctionExistsAndRequiresWhatTheDocumentSays() {
    assertThat(served.path("paths").size()).isGreaterThan(15);
    for (Map.Entry<String, JsonNode> path : served.path("paths").properties()) {
      String function = path.getKey().substring(1);
      if (function.contains("/")) {
        continue; // a route, and no function
      }
      String reference =
          path.getValue().at("/post/requestBody/content/application~1json/schema/$ref").asText();
      JsonNode required = served.at(reference.substring(1)).path("required");
      Reply reply = server.send(function);
      checker.check(function, reply);
      if (required.isEmpty()) {
        assertThat(reply.status()).as(function).isIn(200, 400);
      } else {
        reply.assertInvalid(required.get(0).asText());
      }
    }
  }

  @Test
  void theExampleEventIsAccepted() {
    JsonNode route = OpenApi.generate().at("/paths/~1events~1{queue}/post");
    JsonNode event = route.at("/requestBody/content/application~1cloudevents+json/example");
    String name = Shared.name("example-events");

    Reply reply =
        server
            .withHeader("Content-Type", "application/cloudevents+json")
            .request("POST", "/events/" + name, event.toString().getBytes(UTF_8));

    assertThat(reply.status()).isEqualTo(202);
    assertThat(route.path("responses").has("202")).isTrue();
    assertThat(checked("list-jobs", obj("queue", name)).at("/jobs/0/payload")).isEqualTo(event);
  }

  @Test
  void theRepliesOfAJobsWholeLifeMatchTheDocument() {
    checked("set-queue", queue.request("fifo", true, "rateLimit", obj("count", 9, "per", "1s")));
    JsonNode id =
        obj("id", checked("enqueue", queue.request("group", "g", "oncePer", "1d")).get("id"));
    checked("enqueue-batch", obj("jobs", arr(queue.request("delay", "1h"))));
    checked("release", claimed());
    checked("fail", claimed().put("retry", false));
    checked("retry-failed", queue.request());
    checked("cancel-job", id);
    checked("retry-job", id);
    ObjectNode last = claimed();
    checked("heartbeat", obj("receipts", arr(last.get("receipt"), "lost")));
    checked("get-job", id);
    checked("complete-batch", obj("jobs", arr(last, obj("receipt", "lost"))));
    checked("complete", last.set("next", queue.claimRequest()));
    checked("list-jobs", queue.request());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{id: 1, created: true, state: 'waiting'}",
        "{id: '1', created: true, state: 'WAITING'}",
        "{id: '1', created: null, state: 'waiting'}",
        "{id: '1', state: 'waiting'}",
        "{id: '1', created: true, state: 'waiting', extra: 1}"
      })
  void aReplyThatDepartsFromTheDocumentIsNoticed(String body) {
    Reply real = server.send("enqueue", queue.request());
    Reply wrong = new Reply(200, real.headers(), json(body).toString());
    assertThatThrownBy(() -> checker.check("enqueue", wrong)).hasMessageContaining("departures");
  }

  private ObjectNode claimed() {
    return obj("receipt", checked("claim", queue.claimRequest()).at("/jobs/0/receipt"));
  }

  private JsonNode checked(String function, JsonNode request) {
    Reply reply = server.send(function, request);
    checker.check(function, reply);
    return reply.ok();
  }
}
