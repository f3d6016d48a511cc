package dev.dibs.push;

import static dev.dibs.push.Pushing.A;
import static dev.dibs.push.Pushing.B;
import static dev.dibs.push.Pushing.DATABASE;
import static dev.dibs.push.Pushing.RECEIVER;
import static dev.dibs.push.Pushing.queue;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import dev.dibs.push.Receiver.Delivery;
import dev.dibs.testing.Shared;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a receiver gets, and what each kind of reply does to the job. */
class PushDeliveryIT {
  private static final String ONE_ATTEMPT = "{maxAttempts: 1}";

  @Test
  void aJobArrivesSignedAndTheReplyBecomesItsResult() throws Exception {
    PushQueue queue = queue("{}");
    String payload = "{\"price\":1.10,\"name\":\"Zo\u00eb\"}";
    ObjectNode job = obj("queue", queue.name(), "payload", raw(payload), "key", "k", "group", "g");
    String id = text(B.call("enqueue", job), "id");

    Delivery delivery = queue.next();
    Webhook library = new Webhook(PushQueue.SECRET);
    library.verify(delivery.body(), delivery.exchange().getRequestHeaders());
    assertThatThrownBy(
            () -> library.verify(delivery.body() + " ", delivery.exchange().getRequestHeaders()))
        .isInstanceOf(WebhookVerificationException.class);
    assertThat(delivery.exchange().getRequestMethod()).isEqualTo("POST");
    assertThat(delivery.header("Content-Type")).isEqualTo("application/json");
    assertThat(delivery.header("webhook-id")).isEqualTo(id);
    assertThat(delivery.body()).contains(payload);
    A.call("enqueue", job.put("queue", "pulled"));
    JsonNode claimed = A.call("claim", "queue", "pulled", "executor", "e").get("jobs").get(0);
    assertThat(delivery.job().fieldNames())
        .toIterable()
        .containsExactlyElementsOf(claimed.properties().stream().map(p -> p.getKey()).toList());
    delivery.reply(201, "{\"total\": 2.50}");

    assertThat(queue.awaitState(id, "completed").get("result")).isEqualTo(json("{total: 2.50}"));
    assertThat(queue.describe().toString()).doesNotContain(PushQueue.SECRET.substring(6));
    assertThat(A.log() + B.log())
        .doesNotContain(PushQueue.SECRET.substring(6), text(delivery.job(), "receipt"));
  }

  @Test
  void aBodyThatIsNotJsonIsKeptAsAStringAndNoBodyIsNoResult() throws Exception {
    PushQueue queue = queue("{}");
    assertThat(resultOf(queue, "OK")).isEqualTo(json("'OK'"));
    assertThat(resultOf(queue, "{\"a\": 1} more")).isEqualTo(json("'{\"a\": 1} more'"));
    assertThat(resultOf(queue, "a\0b").asText()).isEqualTo("a\0b");
    String deep = "[".repeat(200) + "]".repeat(200);
    assertThat(resultOf(queue, deep).asText()).isEqualTo(deep);
    assertThat(resultOf(queue, "").isNull()).isTrue();
  }

  @Test
  void aTextReplyIsReadInItsCharsetAndNeverStoredDamaged() throws Exception {
    PushQueue queue = queue("{}");
    byte[] latin1 = {'Z', 'o', (byte) 0xeb};
    String declared = queue.enqueue();
    queue.next().withHeader("Content-Type", "text/plain; charset=ISO-8859-1").reply(200, latin1);
    assertThat(text(queue.awaitState(declared, "completed"), "result")).isEqualTo("Zo\u00eb");

    String undeclared = queue.enqueue();
    queue.next().reply(200, latin1);
    JsonNode failed = queue.awaitState(undeclared, "failed");
    assertThat(text(failed, "error")).contains("is not UTF-8");
    assertThat(failed.get("attempts")).hasSize(1);
  }

  @Test
  void aServerErrorIsAFailedAttemptAndTheRetryKeepsItsWebhookId() throws Exception {
    PushQueue queue = queue("{backoff: {initial: '1ms', max: '1ms'}}");
    String id = queue.enqueue();

    Delivery first = queue.next();
    first.reply(500, "cannot handle " + first.body());
    Delivery second = queue.next();
    second.reply(204, "");

    assertThat(second.header("webhook-id")).isEqualTo(first.header("webhook-id"));
    assertThat(second.job().get("attempt").asInt()).isEqualTo(2);
    JsonNode attempts = queue.awaitState(id, "completed").get("attempts");
    assertThat(texts(attempts, "outcome")).containsExactly("failed", "completed");
    assertThat(text(attempts.get(0), "error"))
        .contains("500", "cannot handle")
        .doesNotContain(text(first.job(), "receipt"));
  }

  @Test
  void retryAfterOverridesTheBackoff() throws Exception {
    PushQueue queue = queue("{}");
    String id = queue.enqueue();

    queue.next().withHeader("Retry-After", "7200").reply(429, "");

    JsonNode job = queue.awaitState(id, "waiting");
    Instant failedAt = Instant.parse(text(job.get("attempts").get(0), "endedAt"));
    assertThat(Duration.between(failedAt, Instant.parse(text(job, "runAt"))))
        .isCloseTo(Duration.ofHours(2), Duration.ofSeconds(5));
  }

  @Test
  void goneFailsTheAttemptAndPausesTheQueueUntilItIsResumed() throws Exception {
    PushQueue queue = queue("{backoff: {initial: '1ms', max: '1ms'}}");
    String id = queue.enqueue();

    queue.next().reply(410, "");

    assertThat(texts(queue.awaitState(id, "waiting").get("attempts"), "outcome"))
        .containsExactly("failed");
    assertThat(queue.describe().get("paused").asBoolean()).isTrue();
    B.call("set-queue", "queue", queue.name(), "paused", false);
    queue.next().reply(200, "");
    queue.awaitState(id, "completed");
  }

  @Test
  void aReceiverThatEchoesTheJobPutsNoReceiptInItsResult() throws Exception {
    PushQueue queue = queue(ONE_ATTEMPT);
    String id = queue.enqueue();
    Delivery delivery = queue.next();

    delivery.reply(200, delivery.job().toString());

    queue.awaitState(id, "completed");
    assertThat(queue.job(id).at("/result/receipt").asText()).isEqualTo("[receipt]");
  }

  @Test
  void goneFromAUrlThatWasReplacedMeanwhilePausesNothing() throws Exception {
    PushQueue queue = queue(ONE_ATTEMPT);
    String id = queue.enqueue();
    Delivery toOldUrl = queue.next();
    JsonNode moved = obj("url", RECEIVER.url("/hooks/moved"), "secret", PushQueue.SECRET);
    B.call("set-queue", "queue", queue.name(), "push", moved);

    toOldUrl.reply(410, "");

    queue.awaitState(id, "failed");
    assertThat(queue.describe().get("paused").asBoolean()).isFalse();
  }

  @Test
  void aRedirectIsAFailedAttemptAndIsNotFollowed() throws Exception {
    PushQueue queue = queue(ONE_ATTEMPT);
    for (int status : List.of(302, 303, 307)) {
      String id = queue.enqueue();
      queue.next().withHeader("Location", RECEIVER.url("/hooks/elsewhere")).reply(status, "");
      assertThat(text(queue.awaitState(id, "failed"), "error")).contains("" + status, "redirect");
    }
    assertThat(RECEIVER.at("/hooks/elsewhere").all()).isEmpty();
  }

  @Test
  void noReplyInTimeIsTimedOutLongBeforeTheLeaseWouldEnd() {
    PushQueue queue =
        queue("{maxAttempts: 2, lease: '1h', push: {timeout: '300ms', ack: 'receipt'}}");

    JsonNode job = queue.awaitState(queue.enqueue(), "failed");

    assertThat(texts(job.get("attempts"), "outcome")).containsExactly("timed_out", "timed_out");
    assertThat(text(job, "error")).contains("300 ms");
  }

  @Test
  void aBodyThatStopsHalfwayIsTimedOutButAnErrorStatusStillCounts() throws Exception {
    PushQueue queue = queue("{maxAttempts: 1, push: {timeout: '4s'}}");
    String accepted = queue.enqueue();
    queue.next().replyPartly(200, "{\"half\":");
    String refused = queue.enqueue();
    queue.next().replyPartly(500, "half");

    assertThat(outcomes(queue, accepted)).containsExactly("timed_out");
    assertThat(outcomes(queue, refused)).containsExactly("failed");
  }

  @Test
  void aResetOrRefusedConnectionIsAFailedAttempt() throws Exception {
    PushQueue reset = queue(ONE_ATTEMPT);
    String id = reset.enqueue();
    reset.next().hangUp();
    assertThat(outcomes(reset, id)).containsExactly("failed");
    assertThat(text(reset.job(id), "error")).contains("connection");

    PushQueue refused = queue("{maxAttempts: 1, push: {url: '" + Pushing.DEAF_URL + "'}}");
    assertThat(text(refused.awaitState(refused.enqueue(), "failed"), "error"))
        .contains("could not connect");
  }

  @Test
  void anEndlessBodyIsCutOffAndFailsTheJobWithoutRepeatingItsWork() throws Exception {
    PushQueue queue = queue(ONE_ATTEMPT);
    String accepted =
        text(queue.dibs().call("enqueue", "queue", queue.name(), "maxAttempts", 5), "id");
    assertThat(queue.next().replyEndlessly(200)).isLessThan(64 << 20);
    assertThat(text(queue.awaitState(accepted, "failed"), "error")).contains("1 MiB");

    String refused = queue.enqueue();
    assertThat(queue.next().replyEndlessly(500)).isLessThan(64 << 20);
    assertThat(text(queue.awaitState(refused, "failed"), "error"))
        .contains("500")
        .hasSizeLessThan(4096);
  }

  @Test
  void withAckReceiptTheJobStaysClaimedForTheReceiverToFinish() throws Exception {
    PushQueue queue = queue("{lease: '1h', push: {ack: 'receipt'}}");
    String id = queue.enqueue();
    Delivery delivery = queue.next();

    // Dibs hangs up on a body that it has no use for, which shows that it has seen the status.
    assertThat(delivery.replyEndlessly(202)).isLessThan(64 << 20);

    assertThat(Instant.parse(text(delivery.job(), "leaseUntil")))
        .isAfter(Instant.now().plus(Duration.ofMinutes(50)));
    String receipt = text(delivery.job(), "receipt");
    assertThat(B.call("heartbeat", "receipts", arr(receipt)).at("/claims/0/held").asBoolean())
        .isTrue();
    assertThat(text(B.call("complete", "receipt", receipt, "result", 7), "replayed"))
        .isEqualTo("false");
    assertThat(queue.job(id).get("result").asInt()).isEqualTo(7);
  }

  @Test
  void aReceiverThatCompletesTheJobItselfHasTheLastWord() throws Exception {
    PushQueue queue = queue("{concurrency: 1}");
    String id = queue.enqueue();
    Delivery delivery = queue.next();

    B.call("complete", "receipt", text(delivery.job(), "receipt"), "result", "mine");
    delivery.reply(500, "too late");

    assertThat(resultOf(queue, "1").asInt()).isEqualTo(1);
    assertThat(text(queue.job(id), "result")).isEqualTo("mine");
  }

  @Test
  void aJobFromSqlIsPushedWhenItFallsDue() throws Exception {
    PushQueue queue = queue("{}");
    Instant before = Instant.now();
    String id = DATABASE.text("select dibs.enqueue(?, '{}', delay => interval '1s')", queue.name());

    Delivery delivery = queue.next();
    delivery.reply(200, "");

    assertThat(delivery.arrivedAt()).isAfter(before.plusSeconds(1));
    queue.awaitState(id, "completed");
  }

  @Test
  void noTransactionIsOpenDuringASend() throws Exception {
    PushQueue queue = queue("{concurrency: 1, push: {timeout: '5m'}}");
    queue.enqueue();
    Delivery open = queue.next();
    String arrived = DATABASE.text("select clock_timestamp()");

    String older =
        "select count(*) from pg_stat_activity where datname = current_database()"
            + " and backend_type = 'client backend' and xact_start < ?::timestamptz";
    await().atMost(PushQueue.PATIENCE).until(() -> DATABASE.number(older, arrived) == 0);

    assertThat(queue.count("running")).isEqualTo(1);
    open.reply(200, "");
    queue.awaitCount("completed", 1);
  }

  @Test
  void setQueueRefusesALookAlikeUrlWithoutConnectingToIt() {
    A.awaitReady();
    for (String path : List.of("/hooks-private", "/hooks/../private", "/hooks/%2e%2e/private")) {
      JsonNode push = obj("url", RECEIVER.url(path), "secret", PushQueue.SECRET);
      A.send("set-queue", "queue", "refused", "push", push).assertInvalid("push.url");
      assertThat(RECEIVER.at(path).all()).isEmpty();
    }
  }

  @Test
  void anInstanceWithNoAllowListRefusesPush() {
    JsonNode push = obj("url", RECEIVER.url("/hooks"), "secret", PushQueue.SECRET);
    Shared.a()
        .send("set-queue", "queue", Shared.name("push"), "push", push)
        .assertInvalid("DIBS_PUSH_ALLOW");
  }

  private static JsonNode resultOf(PushQueue queue, String body) throws Exception {
    String id = queue.enqueue();
    queue.next().reply(200, body);
    return queue.awaitState(id, "completed").get("result");
  }

  private static List<String> outcomes(PushQueue queue, String failingJob) {
    return texts(queue.awaitState(failingJob, "failed").get("attempts"), "outcome");
  }
}
