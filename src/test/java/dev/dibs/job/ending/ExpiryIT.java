package dev.dibs.job.ending;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** expiresIn and expiresAt. The shared instances tick only when a test tells them to. */
class ExpiryIT {
  private static final String PAST = "2020-01-01T00:00:00Z";

  private final TestQueue queue = TestQueue.create();
  private final Client server = queue.server();
  private final TestDatabase database = Shared.database();

  @ParameterizedTest
  @CsvSource({
    "oldest,false,",
    "newest,false,",
    "fair,false,",
    "oldest,true,",
    "oldest,false,5",
    "newest,false,5"
  })
  void noClaimGetsAnExpiredJobAndNoneIsHiddenByOne(String order, boolean fifo, Integer cap) {
    queue.set("order", order, "fifo", fifo, "groupConcurrency", cap);
    for (int limit : List.of(1, 1, 10)) {
      List<String> expired =
          queue.fill(40, n -> obj("expiresAt", PAST, "group", n % 2 == 0 ? "g" : null));
      String live = queue.enqueue("expiresIn", "1h", "group", "g");
      queue.enqueue("expiresAt", PAST, "group", "g");
      queue.enqueue("expiresAt", PAST);
      JsonNode job = queue.claimOne("limit", limit);
      assertThat(text(job, "id")).isEqualTo(live);
      queue.complete(job);
      assertThat(queue.claim("limit", limit)).isEmpty();
      assertExpired(expired.get(0));
    }
  }

  @Test
  void aClaimThatStartsWhereTheLastStoppedPassesOverOne() {
    List<String> jobs = queue.fill(9, n -> obj("expiresAt", n % 2 == 1 ? PAST : null));
    for (int n = 0; n < jobs.size(); n += 2) {
      assertThat(text(queue.claimOne(), "id")).isEqualTo(jobs.get(n));
    }
  }

  @Test
  void aHeadThatAwaitsItsRetryFreesItsGroupWhenItExpires() {
    queue.set("fifo", true);
    String head = queue.enqueue("group", "g", "expiresIn", "1h");
    List<String> behind = queue.fill(1, n -> obj("group", "g"));
    queue.fail(queue.claimOne(), "retryIn", "10m", "error", "busy");
    assertThat(queue.claim()).isEmpty();
    expire(head);
    assertThat(ids(queue.claim("limit", 2))).isEqualTo(behind);
    assertExpired(head);
    assertThat(text(queue.job(head), "error")).isEqualTo("busy");
  }

  @Test
  void aTickEndsItWhereNobodyClaimsAndARetryByHandLiftsIt() {
    String id = queue.enqueue("expiresIn", "1ms");
    String later = queue.enqueue("expiresIn", "1h");
    tickUntil(() -> assertExpired(id));
    assertThat(queue.state(later)).isEqualTo("waiting");
    server.call("retry-job", "id", id);
    assertThat(queue.job(id).has("expiresAt") || queue.job(id).has("expired")).isFalse();
    queue.claim("limit", 2).forEach(job -> queue.fail(job, "retryIn", 0));
    assertThat(queue.claim("limit", 2)).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fail", "release"})
  void anAttemptThatHasBegunGoesOnButIsTheLast(String ending) {
    String id = queue.enqueue("expiresIn", "1h");
    JsonNode job = queue.claimOne("ahead", 0);
    assertThat(begin(job)).isTrue();
    expire(id);
    assertThat(begin(job)).isTrue();
    assertThat(text(queue.send(ending, job).ok(), "state")).isEqualTo("cancelled");
    assertExpired(id);
  }

  @Test
  void aJobThatExpiresAfterItWasFetchedAheadDoesNotBegin() {
    String id = queue.enqueue("expiresIn", "1h");
    JsonNode job = queue.claimOne("ahead", 1);
    assertThat(job.path("tentative").asBoolean()).isTrue();
    expire(id);
    assertThat(begin(job)).isFalse();
    assertExpired(id);
    assertThat(queue.job(id).get("attempts")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"started", "ended"})
  void anExpiredJobAbsorbsNoOther(String keyUntil) {
    String old = queue.enqueue("key", "k", "keyUntil", keyUntil, "expiresAt", PAST);
    assertThat(queue.enqueue("key", "k", "keyUntil", keyUntil)).isNotEqualTo(old);
    assertExpired(old);
  }

  @Test
  void aReplaceGivesItsOwnExpiryOrNone() {
    String id = queue.enqueue("key", "k", "expiresIn", "1h");
    queue.enqueue("key", "k", "replace", true);
    assertThat(queue.job(id).has("expiresAt")).isFalse();
    queue.enqueue("key", "k", "replace", true, "expiresAt", PAST);
    assertThat(queue.claim()).isEmpty();
    assertExpired(id);
  }

  @Test
  void followUpsAndKeptEffectsHaveTheirs() {
    queue.enqueue();
    JsonNode parent = queue.claimOne();
    queue
        .send("checkpoint", parent, "name", "a", "enqueue", arr(queue.request("expiresIn", "2h")))
        .ok();
    JsonNode made =
        queue
            .complete(
                parent,
                "enqueue",
                arr(queue.request("runAt", PAST), queue.request("expiresAt", PAST)))
            .get("enqueued");
    assertThat(between(made.get(0).asText(), "createdAt")).isEqualTo(Duration.ofHours(2));
    assertThat(ids(queue.claim("limit", 3)))
        .containsExactly(made.get(1).asText(), made.get(0).asText());
  }

  @Test
  void aScheduleCountsFromItsOccurrenceAndAnExpiredJobOverlapsWithNone() {
    String name = queue.name();
    JsonNode schedule =
        obj(
            "name",
            name,
            "every",
            "1s",
            "overlap",
            "skip",
            "job",
            queue.request("expiresIn", "1s"));
    server.call("set-schedules", "prefix", name, "schedules", arr(schedule));
    tickUntil(() -> assertThat(queue.jobs()).hasSizeGreaterThan(1));
    String byHand = text(server.call("run-schedule", "name", name), "id");
    JsonNode stored = server.call("list-schedules", "prefix", name).get("schedules").get(0);
    server.call("delete-schedule", "name", name);
    assertThat(stored.get("skipped").asInt()).isZero();
    assertThat(text(stored.get("job"), "expiresIn")).isEqualTo("1s");
    assertThat(ids(queue.jobs()))
        .contains(byHand)
        .allSatisfy(id -> assertThat(between(id, "scheduledFor")).isEqualTo(Duration.ofSeconds(1)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dibs.enqueue(?, %s)",
        "dibs.enqueue_keyed(?, %s)",
        "unnest(dibs.enqueue_many(?, array[1], %s))"
      })
  void sqlTakesBoth(String call) {
    String select = "select " + call;
    String live = database.text(select.formatted("expires_in => '1 hour'"), queue.name());
    database.text(select.formatted("expires_at => now()"), queue.name());
    assertThat(ids(queue.claim("limit", 2))).containsExactly(live);
    assertThat(between(live, "createdAt")).isBetween(Duration.ofMinutes(59), Duration.ofHours(1));
    assertThatThrownBy(() -> database.text(select.formatted("expires_in => '0'"), queue.name()))
        .hasMessageContaining("expires_in must be from 1 ms");
  }

  @Test
  void theCommandLineSetsAndShowsIt() {
    Program dibs = Program.withoutDatabase();
    assertThat(
            dibs.run("enqueue", queue.name(), "--expires-at", PAST, "--url", server.url())
                .exitCode())
        .isZero();
    assertThat(queue.claim()).isEmpty();
    assertThat(dibs.run("job", ids(queue.jobs()).get(0), "--url", server.url()).out())
        .contains("Expired");
  }

  @Test
  void badValuesAreRefused() {
    server
        .send("enqueue", queue.request("expiresIn", "1h", "expiresAt", PAST))
        .assertInvalid("expiresIn", "expiresAt");
    server.send("enqueue", queue.request("expiresIn", 0)).assertInvalid("expiresIn");
  }

  /** Stands in for the hour that would have to pass. */
  private void expire(String id) {
    database.execute(
        """
        with waiting as (update dibs.ready set expires_at = now() where job_id = ?::bigint and expires_at is not null)
        update dibs.job set expires_at = now() where id = ?::bigint""",
        id,
        id);
  }

  private boolean begin(JsonNode job) {
    return server
        .call("heartbeat", "receipts", arr(job.get("receipt")), "begin", true)
        .at("/claims/0/held")
        .asBoolean();
  }

  private void tickUntil(Runnable assertion) {
    eventually()
        .untilAsserted(
            () -> {
              server.call("tick");
              assertion.run();
            });
  }

  /** From one of the job's instants to its expiry. */
  private Duration between(String id, String from) {
    JsonNode job = queue.job(id);
    return Duration.between(Instant.parse(text(job, from)), Instant.parse(text(job, "expiresAt")));
  }

  private void assertExpired(String id) {
    JsonNode job = queue.job(id);
    assertThat(text(job, "state") + " " + job.get("expired")).isEqualTo("cancelled true");
  }
}
