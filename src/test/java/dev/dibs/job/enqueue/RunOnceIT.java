package dev.dibs.job.enqueue;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunOnceIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void fiftyRacingEnqueuesOfOneKeyMakeOneJobWithTheWinnersPayload() {
    for (int round = 0; round < 5; round++) {
      String key = "key-" + round;
      List<JsonNode> replies = race(i -> queue.request("key", key, "payload", i));

      int winner = queue.claimOne("limit", 10).get("payload").asInt();
      assertThat(replies).filteredOn(RunOnceIT::created).hasSize(1);
      assertThat(created(replies.get(winner))).isTrue();
      assertThat(Set.copyOf(ids(replies))).hasSize(1);
    }
  }

  @Test
  void fiftyReplicasFiringInOnePeriodMakeOneJob() {
    // So long a period that the race cannot straddle two of them.
    List<JsonNode> replies = race(i -> queue.request("oncePer", "3000d", "payload", obj("a", 1)));

    assertThat(replies).filteredOn(RunOnceIT::created).hasSize(1);
    assertThat(Set.copyOf(ids(replies))).hasSize(1);
    long period = Duration.ofDays(3000).toSeconds();
    long start = DatabaseClock.shared().now().getEpochSecond() / period * period;
    assertThat(instant(queue.claimOne("limit", 10), "scheduledFor"))
        .isEqualTo(Instant.ofEpochSecond(start));
  }

  @Test
  void theNextPeriodMakesANewJob() {
    String first = queue.enqueue("key", "k", "oncePer", "1s");
    Instant start = instant(queue.job(first), "scheduledFor");
    assertThat(start.getNano()).isZero();

    DatabaseClock.shared().awaitPast(start.plusSeconds(1));
    assertThat(queue.enqueue("key", "k", "oncePer", "1s")).isNotEqualTo(first);
  }

  @Test
  void oncePerTellsPayloadsApartUnlessThereIsAKey() {
    assertThat(queue.enqueue("oncePer", "3000d", "payload", 1))
        .isNotEqualTo(queue.enqueue("oncePer", "3000d", "payload", 2));
    assertThat(queue.enqueue("oncePer", "3000d", "key", "k", "payload", 1))
        .isEqualTo(queue.enqueue("oncePer", "3000d", "key", "k", "payload", 2));
  }

  @Test
  void oncePerWorksWithAKeyOfTheGreatestLength() {
    String key = "k".repeat(200);
    assertThat(queue.enqueue("oncePer", "3000d", "key", key))
        .isEqualTo(queue.enqueue("oncePer", "3000d", "key", key));
  }

  @Test
  void theSameKeysInOppositeOrdersAtOnceGetRepliesInRequestOrder() {
    for (int round = 0; round < 3; round++) {
      String prefix = "round-" + round + "-";
      List<List<JsonNode>> replies =
          Race.of(
              4,
              caller -> {
                JsonNode jobs =
                    arrayOf(
                        500, i -> queue.request("key", prefix + (caller % 2 == 0 ? i : 499 - i)));
                return list(
                    Shared.instance(caller).call("enqueue-batch", "jobs", jobs).path("jobs"));
              });

      Map<String, String> idByKey = new HashMap<>();
      queue.claim("limit", 1000).forEach(job -> idByKey.put(text(job, "key"), text(job, "id")));
      assertThat(idByKey).hasSize(500);
      for (int i = 0; i < 500; i++) {
        List<JsonNode> sameKey =
            List.of(
                replies.get(0).get(i),
                replies.get(1).get(499 - i),
                replies.get(2).get(i),
                replies.get(3).get(499 - i));
        assertThat(ids(sameKey)).containsOnly(idByKey.get(prefix + i));
        assertThat(sameKey).filteredOn(RunOnceIT::created).hasSize(1);
      }
    }
  }

  @Test
  void aKeyRepeatedInsideOneBatchMakesOneJobFromItsFirstItem() {
    JsonNode jobs = arrayOf(3, i -> queue.request("key", "k", "payload", i));
    JsonNode replies = server.call("enqueue-batch", "jobs", jobs).path("jobs");

    assertThat(texts(replies, "created")).containsExactly("true", "false", "false");
    JsonNode job = queue.claimOne("limit", 10);
    assertThat(texts(replies, "id")).containsOnly(text(job, "id"));
    assertThat(text(job, "payload")).isEqualTo("0");
  }

  @Test
  void aKeyHoldsInEveryStateAndTheReplyGivesThatState() {
    String id = queue.enqueue("key", "k");
    assertRepeatFinds(id, "waiting");
    JsonNode job = queue.claimOne();
    assertRepeatFinds(id, "running");
    queue.fail(job, "retry", false);
    assertRepeatFinds(id, "failed");
    server.call("cancel-job", "id", id);
    assertRepeatFinds(id, "cancelled");
    server.call("retry-job", "id", id);
    queue.complete(queue.claimOne());
    assertRepeatFinds(id, "completed");
  }

  @Test
  void keysBelongToTheirQueueAndMatchExactly() {
    assertThat(
            List.of(
                queue.enqueue("key", "k"),
                queue.enqueue("key", "K"),
                TestQueue.create().enqueue("key", "k")))
        .doesNotHaveDuplicates();
  }

  @Test
  void uniqueIgnoresFieldOrderSpacingAndEscapesAtEveryDepth() {
    assertThat(unique("{\"a\":1,\"b\":[{\"x\":\"é\",\"y\":2}]}"))
        .isEqualTo(unique("{ \"b\": [{\"y\": 2, \"x\": \"\\u00e9\"}], \"a\": 1 }"));
  }

  @Test
  void uniqueTellsApartPayloadsThatOnlyLookAlike() {
    assertThat(
            Stream.of(
                    "[1,2]",
                    "[2,1]",
                    "[12]",
                    "1",
                    "\"1\"",
                    "null",
                    "\"null\"",
                    "{}",
                    "[]",
                    "9007199254740992",
                    "9007199254740993",
                    "[\"a\",\"b\"]",
                    "[\"a\\\",\\\"b\"]",
                    "\"\\ud800\"",
                    "\"\\ud801\"",
                    "\"?\"")
                .map(this::unique))
        .doesNotHaveDuplicates();
  }

  private String unique(String payload) {
    return queue.enqueue("unique", true, "payload", raw(payload));
  }

  private void assertRepeatFinds(String id, String state) {
    assertThat(server.call("enqueue", queue.request("key", "k")))
        .isEqualTo(obj("id", id, "created", false, "state", state));
  }

  private static List<JsonNode> race(IntFunction<JsonNode> request) {
    return Race.of(50, i -> Shared.instance(i).call("enqueue", request.apply(i)));
  }

  private static boolean created(JsonNode reply) {
    return reply.get("created").asBoolean();
  }
}
