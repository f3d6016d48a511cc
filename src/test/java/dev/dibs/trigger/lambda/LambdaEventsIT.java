package dev.dibs.trigger.lambda;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.eventually;
import static dev.dibs.trigger.lambda.LambdaEvents.direct;
import static dev.dibs.trigger.lambda.LambdaEvents.eventBridge;
import static dev.dibs.trigger.lambda.LambdaEvents.scheduled;
import static dev.dibs.trigger.lambda.LambdaEvents.sqs;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import dev.dibs.testing.database.Sql;
import dev.dibs.trigger.lambda.RuntimeApi.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The three ways in that rely on IAM: direct, SQS and EventBridge. */
class LambdaEventsIT {
  private static final String EXACT = "[1.10,1e400,123456789012345678901234567890,\"é\\u0000\"]";

  private final SharedFunction shared = SharedFunction.get();
  private final LambdaFunction lambda = shared.function();
  private final String queue = Shared.name("lambda");

  @BeforeAll
  static void needsTheLambdaBuild() {
    FunctionZip.built();
  }

  @Test
  void aJobLivesItsWholeLifeThroughDirectCalls() {
    JsonNode id = lambda.call("enqueue", "queue", queue, "payload", Trees.raw(EXACT)).get("id");
    Outcome claim = lambda.invoke(direct("claim", obj("queue", queue, "executor", queue)));
    lambda.call("complete", "receipt", claim.response().at("/jobs/0/receipt"));

    assertThat(claim.body()).contains(EXACT);
    assertThat(state(id)).isEqualTo("completed");
    assertThat(lambda.invoke(obj("function", "list-queues")).response().has("queues")).isTrue();
  }

  @Test
  void aRefusedDirectCallReturnsItsProblem() {
    assertRefused(direct("complete", obj("receipt", "none")), 409, "claim_lost", "");
    assertRefused(direct("enqueu", obj()), 404, "not_found", "enqueu");
    assertRefused(direct("enqueue", obj("queu", queue)), 400, "invalid_request", "queu");
    assertRefused(obj("function", "tick", "imput", obj()), 400, "invalid_request", "imput");
    assertRefused(obj("function", 7), 400, "invalid_request", "function");
  }

  @Test
  void troubleThatMayPassFailsTheInvocationOrTheRecordSoThatItIsRetried() {
    JsonNode batch = sqs(queue, enqueues(2));
    try (Sql blocker = shared.database().begin()) {
      blocker.execute("lock table dibs.job");

      assertThat(lambda.invoke(enqueue(9)).errorMessage()).contains("503", "timeout");
      assertThat(failures(lambda.invoke(batch))).containsExactly("m0", "m1");
    }

    assertThat(failures(lambda.invoke(batch))).isEmpty();
    assertThat(payloads()).containsExactly(0, 1);
  }

  @Test
  void ofTenRecordsWithOneBadNineTakeEffectAndARedeliveryAddsNothing() {
    List<Object> bodies = enqueues(10);
    bodies.set(3, "{not json");

    for (int delivery = 0; delivery < 2; delivery++) {
      assertThat(lambda.invoke(sqs(queue, bodies)).response())
          .isEqualTo(Trees.json("{batchItemFailures: [{itemIdentifier: 'm3'}]}"));
    }

    assertThat(payloads()).containsExactly(0, 1, 2, 4, 5, 6, 7, 8, 9);
    assertThat(lambda.log()).contains("m3");
  }

  @Test
  void theSameMessageIdFromAnotherSqsQueueIsAnotherMessage() {
    lambda.invoke(sqs(queue + "-a", enqueues(1)));
    lambda.invoke(sqs(queue + "-b", enqueues(1)));

    assertThat(payloads()).containsExactly(0, 0);
  }

  @Test
  void aDeadLetterWhoseCallHadBeenWrittenAddsNothing() {
    JsonNode first = sqs(queue, enqueues(1));
    lambda.invoke(first);
    JsonNode dead = sqs(queue + "-dead", enqueues(2));
    for (JsonNode message : dead.get("Records")) {
      message
          .withObject("/attributes")
          .set("DeadLetterQueueSourceArn", first.at("/Records/0/eventSourceARN"));
    }

    assertThat(failures(lambda.invoke(dead))).isEmpty();

    assertThat(payloads()).containsExactly(0, 1);
  }

  @Test
  void aFifoBatchStopsAtItsFirstFailureAndListsTheRest() {
    List<Object> bodies = enqueues(5);
    bodies.set(2, direct("complete", obj("receipt", "none")));

    Outcome outcome = lambda.invoke(sqs(queue + ".fifo", bodies));

    assertThat(failures(outcome)).containsExactly("m2", "m3", "m4");
    assertThat(payloads()).containsExactly(0, 1);
  }

  @Test
  void recordsThatThereIsNoTimeForAreListedAndNotBegun() {
    Outcome outcome = lambda.invoke(sqs(queue, enqueues(2)), Duration.ofMillis(100));

    assertThat(failures(outcome)).containsExactly("m0", "m1");
    assertThat(payloads()).isEmpty();
  }

  @Test
  void recordsOfAnotherServiceFailTheInvocationRatherThanVanish() {
    JsonNode fromS3 = Trees.json("{Records: [{eventSource: 'aws:s3', s3: {}}]}");

    assertThat(lambda.invoke(fromS3).errorMessage()).contains("aws:s3", "SQS");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {}                                                   | is empty
          7                                                    | must be a JSON object
          {input: {queue: 'q'}}                                | only the fields input
          {eventSource: 'aws:kafka', records: {}}              | comes from aws:kafka
          {eventSource: 'aws:rmq', rmqMessagesByQueue: {}}     | comes from aws:rmq
          {deliveryStreamArn: 'arn', records: []}              | comes from Firehose
          {Records: [{EventSource: 'aws:sns', Sns: {}}]}       | comes from aws:sns
          {requestContext: {routeKey: '$connect'}}             | only the fields requestContext
          [{eventSource: 'aws:kinesis', data: 'e30='}]         | item 0 of the event comes from aws:kinesis
          [7]                                                  | must be a JSON object
          """)
  void anEventThatDibsDoesNotKnowFailsTheInvocationWithItsCause(String event, String cause) {
    assertThat(lambda.invoke(Trees.json(event)).errorMessage()).contains(cause);
  }

  @Test
  void aPipeFromSqsIsServedLikeSqsItself() {
    List<Object> bodies = enqueues(3);
    bodies.set(1, "{not json");

    for (int delivery = 0; delivery < 2; delivery++) {
      assertThat(failures(lambda.invoke(sqs(queue, bodies).get("Records")))).containsExactly("m1");
    }
    assertThat(payloads()).containsExactly(0, 2);
  }

  @Test
  void aPipeOfCallsAndEventsRunsInOrderAndFailsAtTheFirstProblem() {
    JsonNode event = eventBridge("shop", "dibs.enqueue", obj("queue", queue, "payload", 1));
    assertThat(failures(lambda.invoke(Trees.arr(enqueue(0), event)))).isEmpty();

    assertThat(
            lambda
                .invoke(Trees.arr(enqueue(2), direct("enqueue", obj()), enqueue(3)))
                .errorMessage())
        .contains("item 1", "queue is required");
    assertThat(lambda.invoke(Trees.arr(enqueue(4), obj("order", 17))).errorMessage())
        .contains("item 1");
    assertThat(payloads()).containsExactly(0, 1, 2);
  }

  @Test
  void aClaimFromSqsKeepsNoJobSinceNobodyReadsItsReply() {
    JsonNode id = lambda.call("enqueue", "queue", queue).get("id");

    lambda.invoke(sqs(queue, List.of(direct("claim", obj("queue", queue, "executor", "e")))));

    assertThat(
            shared
                .database()
                .number("select count(*) from dibs.ready where job_id = ?", id.asLong()))
        .isOne();
  }

  @Test
  void anEventBridgeEventCallsItsFunctionOnceHoweverOftenItComes() {
    JsonNode request = obj("queue", queue, "payload", Trees.raw(EXACT));
    JsonNode event = eventBridge("com.example.shop", "dibs.enqueue", request);

    assertThat(lambda.invoke(event).response().get("created").asBoolean()).isTrue();
    assertThat(lambda.invoke(event).response().get("created").asBoolean()).isFalse();

    Outcome claim =
        lambda.invoke(direct("claim", obj("queue", queue, "executor", "e", "limit", 9)));
    assertThat(claim.response().get("jobs")).hasSize(1);
    assertThat(claim.body()).contains(EXACT);
  }

  @Test
  void anyProblemFailsAnEventBridgeInvocation() {
    assertThat(lambda.invoke(eventBridge("shop", "dibs.enqueue", obj())).errorMessage())
        .contains("invalid_request", "queue");
    assertThat(lambda.invoke(eventBridge("shop", "Order Placed", obj())).errorMessage())
        .contains("detail-type");
  }

  @Test
  void nothingTicksUntilAScheduledEventComes() {
    // EventBridge Scheduler sends its empty detail as a string.
    for (JsonNode tick :
        List.of(scheduled(), eventBridge("aws.scheduler", "Scheduled Event", "{}"))) {
      JsonNode id = lambda.call("enqueue", "queue", queue, "maxAttempts", 1).get("id");
      lambda.call("claim", "queue", queue, "executor", queue, "lease", "100ms");
      eventually().during(Duration.ofMillis(1500)).until(() -> state(id).equals("running"));

      assertThat(lambda.invoke(tick).response().has("reaped")).isTrue();

      assertThat(state(id)).isEqualTo("failed");
    }
  }

  @Test
  void aDutyThatFailsFailsTheScheduledInvocation() {
    try (Sql blocker = shared.database().begin()) {
      blocker.execute("lock table dibs.schedule");

      assertThat(lambda.invoke(scheduled()).errorMessage()).contains("duties failed", "firing");
    }
  }

  @Test
  void theDirectCallInTheDocsRuns() throws IOException {
    String page = Files.readString(Path.of("docs/guides/events.md"));
    List<String> calls =
        Pattern.compile("'(\\{\"function\".*?)'")
            .matcher(page)
            .results()
            .map(m -> m.group(1))
            .toList();

    assertThat(calls)
        .isNotEmpty()
        .allMatch(call -> lambda.invoke(call).response().path("created").asBoolean());
  }

  private void assertRefused(Object event, int status, String code, String word) {
    JsonNode problem = lambda.invoke(event).response();
    assertThat(problem.path("status").asInt()).as("%s", problem).isEqualTo(status);
    assertThat(problem.path("code").asText()).isEqualTo(code);
    assertThat(problem.path("detail").asText()).contains(word);
  }

  private JsonNode enqueue(int payload) {
    return direct("enqueue", obj("queue", queue, "payload", payload));
  }

  private List<Object> enqueues(int count) {
    return new ArrayList<>(Trees.list(Trees.arrayOf(count, this::enqueue)));
  }

  private List<Integer> payloads() {
    return lambda.jobsIn(queue).stream().map(job -> job.get("payload").asInt()).toList();
  }

  private String state(JsonNode id) {
    return lambda.call("get-job", "id", id).get("state").asText();
  }

  private static List<String> failures(Outcome outcome) {
    return texts(outcome.response().get("batchItemFailures"), "itemIdentifier");
  }
}
