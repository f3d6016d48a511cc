package dev.dibs.trigger.cloudevents;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static dev.dibs.trigger.cloudevents.Event.Mode.BINARY;
import static dev.dibs.trigger.cloudevents.Event.jobsIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.DocsPage;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import dev.dibs.testing.process.Instance;
import dev.dibs.trigger.cloudevents.Event.Mode;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code POST /}: an event calls the function that its type names. */
class FunctionEventsIT {
  private static final String EXACT = "[1.10,1e400,-0.0,123456789012345678901234567890]";

  private final String queue = Shared.name("called");
  private final Event enqueue = Event.of("dibs.enqueue", obj("queue", queue));
  private final Client wantingReplies = Shared.a().withHeader("Prefer", "reply");

  @ParameterizedTest
  @EnumSource
  void anEventCallsItsFunctionAndKeepsEveryDigit(Mode mode) {
    Reply reply =
        Event.of("dibs.enqueue", obj("queue", queue, "payload", Trees.raw(EXACT))).send(mode, "/");

    assertThat(reply.status()).isEqualTo(202);
    assertThat(reply.body()).isEmpty();
    assertThat(Event.claimAll(queue).body()).contains(EXACT);
  }

  @ParameterizedTest
  @EnumSource
  void anEventWithNoDataIsAnEmptyRequest(Mode mode) {
    assertThat(Event.of("dibs.list-queues", "").send(mode, "/").status()).isEqualTo(202);
  }

  @Test
  void theRequestMayComeAsBase64OrAsText() {
    String request = obj("queue", queue).toString();
    String base64 = Base64.getEncoder().encodeToString(Event.bytes(request));

    Event.of("dibs.enqueue", "").with("data_base64", base64).send(Mode.STRUCTURED, "/");
    Event.of("dibs.enqueue", "")
        .with("datacontenttype", "text/plain")
        .with("data", request)
        .send(Mode.STRUCTURED, "/");

    assertThat(jobsIn(queue)).hasSize(2);
  }

  @Test
  void aBinaryEventThatPrefersAReplyGetsABinaryOne() {
    Client client = Shared.a().withHeader("Prefer", "wait=5, Reply");

    Reply reply = enqueue.with("id", "caf%C3%A9%20" + queue).send(client, BINARY, "/");

    assertThat(reply.ok().get("id")).isEqualTo(jobsIn(queue).get(0).get("id"));
    assertThat(reply.header("ce-specversion")).isEqualTo("1.0");
    assertThat(reply.header("ce-type")).isEqualTo("dibs.enqueue.output");
    assertThat(reply.header("ce-subject")).isEqualTo("caf%C3%A9%20" + queue);
    assertThat(reply.header("ce-id")).isNotBlank();
    assertThat(reply.header("Content-Type")).isEqualTo("application/json");
  }

  @Test
  void aStructuredReplyKeepsEveryDigitAndDoesNothingWhenItComesBack() {
    for (int i = 0; i < 2; i++) {
      Shared.a().call("enqueue", "queue", queue, "payload", Trees.raw(EXACT));
    }

    Reply reply =
        Event.of("dibs.claim", obj("queue", queue, "executor", queue))
            .send(wantingReplies, Mode.STRUCTURED, "/");
    Reply echo = Event.structured(wantingReplies, "/", reply.body());

    assertThat(reply.header("Content-Type")).startsWith("application/cloudevents+json");
    assertThat(reply.ok().get("type").asText()).isEqualTo("dibs.claim.output");
    assertThat(reply.json().at("/data/jobs")).hasSize(1);
    assertThat(reply.body()).contains(EXACT);
    assertThat(echo.status()).isEqualTo(202);
    assertThat(echo.body()).isEmpty();
    assertThat(jobsIn(queue)).hasSize(1);
  }

  @Test
  void aClaimThatAsksForNoReplyKeepsNoJob() {
    JsonNode id = Shared.a().call("enqueue", "queue", queue).get("id");

    Event claim = Event.of("dibs.claim", obj("queue", queue, "executor", queue, "lease", "1h"));
    assertThat(claim.send(BINARY, "/").status()).isEqualTo(202);

    JsonNode job = eventually().until(() -> jobsIn(queue), jobs -> !jobs.isEmpty()).get(0);
    assertThat(job.get("id")).isEqualTo(id);
    assertThat(job.get("attempt").asInt()).isEqualTo(1);
  }

  @Test
  void racingDeliveriesOfOneEventInBothModesMakeOneJob() {
    List<Integer> statuses =
        Race.of(16, i -> enqueue.send(Shared.instance(i), Mode.values()[i / 8], "/").status());

    assertThat(statuses).containsOnly(202);
    assertThat(jobsIn(queue)).hasSize(1);
  }

  @Test
  void anotherSourceOrIdIsAnotherEvent() {
    enqueue.with("source", "/a").with("id", "bc").send(BINARY, "/");
    enqueue.with("source", "/ab").with("id", "c").send(BINARY, "/");
    enqueue.with("source", "/ab").with("id", "bc").send(BINARY, "/");

    assertThat(jobsIn(queue)).hasSize(3);
  }

  @Test
  void aRedeliveredBatchAddsNothingAndItsItemsStayApart() {
    ObjectNode job = obj("queue", queue);
    Event batch = Event.of("dibs.enqueue-batch", obj("jobs", arr(job, job, job)));

    batch.send(BINARY, "/");
    batch.send(BINARY, "/");

    assertThat(jobsIn(queue)).hasSize(3);
  }

  @Test
  void aKeyOrUniqueInTheRequestWinsOverTheEventsId() {
    for (int i = 0; i < 2; i++) {
      Event.of("dibs.enqueue", obj("queue", queue, "key", "mine")).send(BINARY, "/");
      Event.of("dibs.enqueue", obj("queue", queue, "payload", 1, "unique", true)).send(BINARY, "/");
    }

    assertThat(Trees.texts(arr(jobsIn(queue).toArray()), "key")).hasSize(2).contains("mine");
  }

  @Test
  void aRedeliveredPostCountsOnce() {
    Event post = Event.of("dibs.post-transaction", trade("buy"));
    Event batch =
        Event.of(
            "dibs.post-transaction-batch", obj("transactions", arr(trade("buy"), trade("buy"))));

    for (Event event : List.of(post, batch, post, batch)) {
      assertThat(event.send(BINARY, "/").status()).isEqualTo(202);
    }

    JsonNode balance = Shared.a().call("get-balance", "account", queue, "token", "BTC");
    assertThat(balance.get("amount").asText()).isEqualTo("3");
  }

  @Test
  void aRedeliveredWorkflowStartsOnce() {
    Event start =
        Event.of(
            "dibs.start-workflow",
            obj("name", queue, "steps", arr(obj("name", "only", "queue", queue))));

    start.send(BINARY, "/");
    start.send(BINARY, "/");

    assertThat(jobsIn(queue)).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void aRefusalThatABrokerWouldRetryInVainIs400WithItsOwnCode(Mode mode) {
    Event.of("dibs.get-job", obj("id", "none")).send(mode, "/").assertProblem(400, "not_found");
    Event.of("dibs.complete", obj("receipt", "none"))
        .send(mode, "/")
        .assertProblem(400, "claim_lost");
    Event.of("dibs.post-transaction", trade("sell"))
        .send(mode, "/")
        .assertProblem(400, "insufficient_balance");
    Event.of("dibs.enqueue", obj("queu", queue)).send(mode, "/").assertInvalid("queu");
  }

  @Test
  void aTypeThatNamesNoFunctionIsRefused() {
    for (String type : List.of("dibs.enqueu", "enqueue", "dibs.", "dibs.output", "dibs.x.output")) {
      Event.of(type, "{}").send(BINARY, "/").assertInvalid("type");
    }
  }

  @Test
  void eventsNeedAKeyWithTheFunctionsScope() {
    String producer = "producer-0123456789abcdef";
    String reader = "reader-0123456789abcdef";
    String keys = producer + ":enqueue," + reader + ":read";
    try (Instance guarded =
        Instance.start(Shared.database(), "DIBS_TICK", "off", "DIBS_API_KEYS", keys)) {
      for (String path : List.of("/", "/events/" + queue)) {
        Event event = enqueue.with("id", path);
        event.send(guarded, BINARY, path).assertProblem(401, "unauthenticated");
        event.send(guarded.withKey(reader), BINARY, path).assertProblem(403, "forbidden");
        assertThat(jobsIn(queue)).isEmpty();
        assertThat(event.send(guarded.withKey(producer), BINARY, path).status()).isEqualTo(202);
        assertThat(jobsIn(queue)).hasSize(1);
      }
    }
  }

  @Test
  void aKeylessServerRefusesEventsFromAForeignPage() {
    Client page = Shared.a().withHeader("Origin", "https://elsewhere.example");

    enqueue.send(page, BINARY, "/").assertProblem(403, "forbidden");
    enqueue.send(page, BINARY, "/events/" + queue).assertProblem(403, "forbidden");
  }

  @Test
  void theExamplesInTheDocsRun() {
    DocsPage.read("docs/guides/events.md").run();
  }

  private ObjectNode trade(String side) {
    return obj("account", queue, "token", "BTC", "side", side, "quantity", 1, "unitPrice", 10);
  }
}
