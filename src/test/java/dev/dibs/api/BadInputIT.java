package dev.dibs.api;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputIT {
  private static final int MIB = 1 << 20;

  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @AfterEach
  void nothingWasWritten() {
    assertThat(queue.jobs()).isEmpty();
  }

  /** Q stands for a sound queue field. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          enqueue | {} | queue
          enqueue | {"queue": null} | queue
          enqueue | {"queue": ""} | queue
          enqueue | {"queue": 7} | queue
          enqueue | {"queue": ["a"]} | queue
          enqueue | {"queue": "a\\nb"} | queue
          enqueue | {"queue": "a\\u0000"} | queue
          enqueue | {"queue": "a\\u0085"} | queue
          enqueue | {"queue": "a\\ud800"} | queue
          enqueue | {Q, "queue": "again"} | queue
          enqueue | {Q, "key": ""} | key
          enqueue | {Q, "group": "\\t"} | group
          enqueue | {Q, "prioirty": 1} | priority
          enqueue | {Q, "max_attempts": 1} | maxAttempts
          enqueue | {Q, "priority": 1.5} | priority
          enqueue | {Q, "priority": "high"} | priority
          enqueue | {Q, "priority": true} | priority
          enqueue | {Q, "priority": 99999999999999999999} | priority
          enqueue | {Q, "priority": 1e999999999} | priority
          enqueue | {Q, "maxAttempts": 0} | maxAttempts
          enqueue | {Q, "maxAttempts": 10001} | maxAttempts
          enqueue | {Q, "unique": "yes"} | unique
          enqueue | {Q, "unique": 1} | unique
          enqueue | {Q, "oncePer": 0} | oncePer
          enqueue | {Q, "delay": -1} | delay
          enqueue | {Q, "delay": "-PT1S"} | delay
          enqueue | {Q, "delay": ""} | delay
          enqueue | {Q, "delay": "10 parsecs"} | delay
          enqueue | {Q, "delay": "P1M"} | delay
          enqueue | {Q, "delay": "99999999999999999999d"} | delay
          enqueue | {Q, "delay": "999999999d"} | delay
          enqueue | {Q, "delay": 1e999999999} | delay
          enqueue | {Q, "delay": {}} | delay
          enqueue | {Q, "delay": 1, "runAt": "2030-01-01T00:00:00Z"} | runAt
          enqueue | {Q, "runAt": "2030-01-01T00:00:00"} | runAt
          enqueue | {Q, "runAt": "2030-01-01"} | runAt
          enqueue | {Q, "runAt": "2030-02-30T00:00:00Z"} | runAt
          enqueue | {Q, "runAt": "+999999-01-01T00:00:00Z"} | runAt
          enqueue | {Q, "runAt": 1893456000} | runAt
          enqueue | {Q, "payload": {"a": NaN}} | payload
          enqueue | {Q, "payload": [01]} | payload
          enqueue-batch | {} | jobs
          enqueue-batch | {"jobs": {Q}} | jobs
          enqueue-batch | {"jobs": [{Q}, null]} | jobs[1]
          enqueue-batch | {"jobs": [{Q}, {}]} | jobs[1].queue
          enqueue-batch | {"jobs": [{Q}, {Q, "dealy": 1}]} | jobs[1].dealy
          claim | {Q} | executor
          claim | {Q, "executor": "e", "limit": 0} | limit
          claim | {Q, "executor": "e", "limit": 1001} | limit
          claim | {Q, "executor": "e", "maxHeld": -1} | maxHeld
          claim | {Q, "executor": "e", "lease": "99ms"} | lease
          claim | {Q, "executor": "e", "lease": "25h"} | lease
          claim | {Q, "executor": "e", "wait": "26s"} | wait
          claim | {Q, "executor": "e", "requestId": "\\u0000"} | requestId
          complete | {"result": 1} | receipt
          complete | {"receipt": "r", "next": {Q}} | next.executor
          complete-batch | {"jobs": [{"receipt": "r"}, {}]} | jobs[1].receipt
          fail | {"receipt": "r", "retryIn": "-1s"} | retryIn
          release | {"receipt": "r", "delay": "never"} | delay
          heartbeat | {"receipts": "r"} | receipts
          heartbeat | {"receipts": ["r", null]} | receipts[1]
          heartbeat | {"receipts": ["r"], "lease": 0} | lease
          get-job | {} | id
          get-job | {Q} | key
          get-job | {Q, "key": "\\u0000"} | key
          list-jobs | {"queue": "\\u0000"} | queue
          list-jobs | {"state": "done"} | state
          list-jobs | {"state": 1} | state
          list-jobs | {"limit": 1001} | limit
          list-jobs | {"cursor": "!not a cursor!"} | cursor
          list-queues | {"cursor": "\\u0000"} | cursor
          reap | {Q} | queue
          """)
  void aBadFieldIsRefusedByName(String function, String request, String field) {
    server.send(function, withQueue(request)).assertInvalid(field);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{Q",
        "{Q,}",
        "{Q} trailing",
        "{Q}{Q}",
        "[{Q}]",
        "null",
        "7",
        "\"text\"",
        "queue=a",
        "{'queue': 'a'}",
        "{Q /* note */}",
        "{Q, \"payload\": \"a\nb\"}"
      })
  void aBodyThatIsNotOneJsonObjectIsRefused(String body) {
    server.send("enqueue", withQueue(body)).assertInvalid();
  }

  /** A stray byte, an overlong form, an encoded surrogate and a cut sequence. */
  @ParameterizedTest
  @ValueSource(strings = {"\u00ff", "\u00c0\u00af", "\u00ed\u00a0\u0080", "\u00e2\u0082"})
  void invalidUtf8IsRefused(String bytes) {
    byte[] body = withQueue("{Q, \"payload\": \"" + bytes + "\"}").getBytes(ISO_8859_1);
    server.request("POST", "/enqueue", body).assertInvalid("UTF-8");
  }

  @Test
  void utf16IsRefused() {
    server.request("POST", "/enqueue", withQueue("{Q}").getBytes(UTF_16LE)).assertInvalid();
  }

  @Test
  void whatIsJustOverALimitIsRefused() {
    enqueue("key", "k".repeat(201)).assertInvalid("key");
    enqueue("payload", raw("[".repeat(101) + "]".repeat(101))).assertInvalid("payload", "100");
    enqueue("payload", "x".repeat(MIB - 1)).assertProblem(413, "too_large", "payload");
    enqueue("payload", "é".repeat(MIB / 2)).assertProblem(413, "too_large", "payload");
    server
        .send("complete", "receipt", "r", "result", "x".repeat(MIB))
        .assertProblem(413, "too_large", "result");
    server.send("enqueue-batch", "jobs", arrayOf(1001, i -> queue.request())).assertInvalid("jobs");
    server.send("heartbeat", "receipts", arrayOf(1001, i -> "r")).assertInvalid("receipts");
    server
        .send(
            "enqueue-batch", "jobs", arrayOf(6, i -> queue.request("payload", "x".repeat(900_000))))
        .assertProblem(413, "too_large");
  }

  @Test
  void anUnknownFunctionIsNotFound() {
    server.send("enqeue", queue.request()).assertProblem(404, "not_found");
    server.send("enqueue/more", queue.request()).assertProblem(404, "not_found");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "PUT", "DELETE", "PATCH", "OPTIONS"})
  void onlyPostCallsAFunction(String method) {
    Reply reply =
        server.request(method, "/enqueue?queue=" + queue.name(), withQueue("{Q}").getBytes(UTF_8));
    reply.assertProblem(405, "method_not_allowed");
    assertThat(reply.header("Allow")).isEqualTo("POST");
  }

  @Test
  void noRandomDamageToARequestCausesAServerError() {
    byte[] sound =
        TestQueue.create()
            .request(
                "payload",
                arr(1.5, "é", obj()),
                "priority",
                12,
                "delay",
                "1h30m",
                "oncePer",
                60,
                "key",
                "k")
            .toString()
            .getBytes(UTF_8);
    byte[] damage = "\"\\{}[]:,-.e09nu \0é".getBytes(UTF_8);
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      byte[] body = sound.clone();
      // Past the queue's name, so that the test makes no stray queues.
      body[random.nextInt(24, body.length)] = damage[random.nextInt(damage.length)];
      assertThat(server.request("POST", "/enqueue", body).status())
          .as("%s", new String(body, UTF_8))
          .isIn(200, 400);
    }
  }

  private Reply enqueue(Object... fields) {
    return server.send("enqueue", queue.request(fields));
  }

  private String withQueue(String request) {
    return request.replace("{Q", "{\"queue\": \"" + queue.name() + "\"");
  }
}
