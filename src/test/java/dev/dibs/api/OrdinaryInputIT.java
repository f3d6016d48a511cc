package dev.dibs.api;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OrdinaryInputIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "9007199254740993",
        "123456789012345.678901234567890",
        "1e400",
        "1E-400",
        "1.10",
        "-0",
        "-0.0",
        "\"\\u0000\"",
        "\"\\ud800\"",
        "\"😀\"",
        "\"'); drop table dibs.job; --\"",
        "\"NULL\"",
        "\"{a,b}\\\\\"",
        "{\"\\u0000\":[1.0,false,null],\"\":{}}",
        "{\"z\":1,\"a\":2}",
        "[]",
        "\"\""
      })
  void aPayloadAndAResultComeBackUnchanged(String value) {
    String id = queue.enqueue("payload", raw(value));
    Reply claim = server.send("claim", queue.claimRequest());
    assertThat(claim.body()).contains("\"payload\":" + value + ",");

    queue.complete(claim.ok().at("/jobs/0"), "result", raw(value));
    for (Reply read :
        List.of(server.send("get-job", "id", id), server.send("list-jobs", queue.request()))) {
      assertThat(read.body()).contains("\"payload\":" + value, "\"result\":" + value);
    }
  }

  @Test
  void aVeryLongNumberComesBackDigitForDigit() {
    String digits = "1234567890".repeat(500);
    String id = queue.enqueue("payload", raw(digits));
    assertThat(server.send("get-job", "id", id).body()).contains(digits);
  }

  @Test
  void whatIsJustAtALimitIsAccepted() {
    String largest = "x".repeat((1 << 20) - 2);
    String deepest = "[".repeat(100) + "]".repeat(100);
    String longest = "😀".repeat(200);
    queue.fill(1, i -> obj("payload", raw(deepest), "key", longest, "group", longest));
    queue.enqueue("payload", largest, "priority", Integer.MIN_VALUE, "maxAttempts", 10_000);

    List<JsonNode> jobs =
        queue.claim("limit", 1000, "lease", "24h", "executor", longest, "requestId", longest);
    assertThat(jobs).map(job -> text(job, "payload")).containsExactly(deepest, largest);
    assertThat(text(jobs.get(0), "key")).isEqualTo(longest);
  }

  @Test
  void theLongestNamesOfTheWidestCharactersWorkTogether() {
    Random random = new Random(1);
    Supplier<String> name = () -> new String(random.ints(200, 0x20000, 0x2A000).toArray(), 0, 200);
    TestQueue wide = new TestQueue(name.get(), server);
    wide.set("fifo", true, "rateLimit", obj("count", 5, "per", "1s"));
    wide.enqueue("key", name.get(), "group", name.get(), "oncePer", "1m");
    JsonNode job = wide.claimOne("executor", name.get(), "requestId", name.get());
    assertThat(text(wide.fail(job, "retry", false), "state")).isEqualTo("failed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NULL",
        "a,b",
        "{\"x\"}",
        "back\\slash",
        "it's",
        " padded ",
        "100%_",
        "<b>",
        "очередь"
      })
  void aNameIsOnlyText(String name) {
    TestQueue odd = new TestQueue(name, server);
    String id = odd.enqueue("key", name, "group", name);
    JsonNode job = odd.claimOne("executor", name);
    assertThat(Stream.of("queue", "key", "group").map(field -> text(job, field)))
        .containsOnly(name);
    assertThat(ids(odd.jobs("group", name))).containsExactly(id);
    assertThat(odd.listed().at("/counts/running").asInt()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          "500ms"  | 500ms
          "30S"    | 30s
          "10m"    | 10m
          "1h30m"  | 1h30m
          "1d"     | 1d
          "PT10M"  | 10m
          "pt1.5s" | 1s500ms
          90       | 1m30s
          0.25     | 250ms
          """)
  void aDurationHasManyForms(String given, String meaning) {
    assertThat(text(queue.set("lease", raw(given)), "lease")).isEqualTo(meaning);
  }

  @ParameterizedTest
  @CsvSource({
    "2030-06-01T12:00:00-07:30, 2030-06-01T19:30:00Z",
    "2030-06-01t12:00:00.25z, 2030-06-01T12:00:00.250Z",
    "0001-01-01T00:00:00Z, 0001-01-01T00:00:00Z",
    "9999-12-31T23:59:59Z, 9999-12-31T23:59:59Z"
  })
  void anInstantComesBackInUtc(String given, String meaning) {
    assertThat(text(queue.job(queue.enqueue("runAt", given)), "runAt")).isEqualTo(meaning);
  }

  @Test
  void anEnumGoesInInAnyCaseAndComesOutInLowerCase() {
    assertThat(text(queue.set("order", "NEWEST"), "order")).isEqualTo("newest");
  }

  @Test
  void nullStandsForAnOptionalFieldLeftOut() {
    queue.enqueue("priority", null, "delay", null, "runAt", null, "key", null, "unique", null);
    assertThat(queue.claim("limit", null, "maxHeld", null, "wait", null)).hasSize(1);
  }

  @Test
  void anEmptyBatchIsAnsweredWithAnEmptyOne() {
    assertThat(server.call("enqueue-batch", "jobs", arr())).isEqualTo(obj("jobs", arr()));
    assertThat(server.call("heartbeat", "receipts", arr())).isEqualTo(obj("claims", arr()));
    String id = queue.enqueue();
    JsonNode reply = server.call("complete-batch", "jobs", arr(), "next", queue.claimRequest());
    assertThat(list(reply.path("jobs"))).isEmpty();
    assertThat(texts(reply.path("next"), "id")).containsExactly(id);
  }

  @Test
  void aByteOrderMarkAndCrlfAreIgnored() {
    server.call(
        "enqueue",
        "\uFEFF{\r\n\"queue\": \"" + queue.name() + "\",\r\n\"payload\": [\r\n\"é\"]\r\n}\r\n");
    assertThat(queue.claimOne().get("payload")).isEqualTo(arr("é"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
        "text/plain; charset=ISO-8859-1",
        "nonsense"
      })
  void theContentTypeDoesNotMatter(String contentType) {
    String payload = "é=%zz&+".repeat(2000);
    Reply reply =
        server
            .withHeader("Content-Type", contentType)
            .send("enqueue", queue.request("payload", payload));
    assertThat(reply.header("Content-Type")).startsWith("application/json");
    assertThat(text(queue.claimOne(), "payload")).isEqualTo(payload);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " \r\n", "\uFEFF"})
  void anEmptyBodyIsAnEmptyObject(String body) {
    assertThat(server.call("reap", body).has("reaped")).isTrue();
    server.send("enqueue", body).assertInvalid("queue");
  }
}
