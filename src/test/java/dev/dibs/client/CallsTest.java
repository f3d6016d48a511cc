package dev.dibs.client;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.parse;
import static dev.dibs.testing.Trees.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.client.StubServer.Answer;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Jobs;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Transport;
import dev.dibs.testing.Background;
import dev.dibs.testing.process.Ports;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the client repeats, and what it makes of replies that a real server seldom gives. */
class CallsTest {
  private static final Answer OK = new Answer(200, "{\"id\":\"1\"}");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true | enqueue | {"key":"k"}
          true | enqueue | {"unique":true,"keyUntil":"pruned"}
          false | enqueue | {"key":null}
          false | enqueue | {"key":"k","replace":true}
          false | enqueue | {"key":"k","keyUntil":"ended"}
          true | enqueue-batch | {"jobs":[{"key":"a"},{"key":"b"}]}
          false | enqueue-batch | {"jobs":[{"key":"a"},{}]}
          true | post-transaction | {"key":"k"}
          false | post-transaction-batch | {"transactions":[{"key":"a"},{}]}
          false | start-workflow | {}
          false | claim | {}
          true | complete | {}
          false | complete | {"next":{}}
          false | correct-transaction | {}
          false | run-schedule | {}
          true | get-job | {}
          false | a-later-function | {}
          """)
  void aLostReplyIsRepeatedOnlyIfTheCallCannotTakeEffectTwice(
      boolean repeated, String function, String request) throws IOException {
    try (var server = new StubServer((call, number) -> number == 1 ? Answer.LOST : OK)) {
      Dibs dibs = server.client().build();
      DibsException failure =
          catchThrowableOfType(DibsException.class, () -> dibs.call(function, parse(request)));
      assertThat(server.calls).hasSize(repeated ? 2 : 1);
      assertThat(failure == null ? "" : failure.code() + " " + failure.outcomeUnknown())
          .isEqualTo(repeated ? "" : "unavailable true");
    }
  }

  @Test
  void aBusyServerWroteNothingSoAnyCallIsRepeatedAfterRetryAfter() throws IOException {
    Answer busy = Answer.problem(503, "overloaded", "Retry-After", "1");
    try (var server = new StubServer((call, number) -> number == 1 ? busy : OK)) {
      long began = System.nanoTime();
      server.client().build().enqueue(new Enqueue("q"));
      assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofSeconds(1));
      assertThat(server.calls).hasSize(2);
    }
  }

  @Test
  void aBusyReplyDoesNotHideThatAnEarlierTryMayHaveWritten() throws IOException {
    Answer busy = Answer.problem(503, "timeout", "Retry-After", "60");
    try (var server = new StubServer((call, number) -> number == 1 ? Answer.LOST : busy)) {
      Dibs dibs = server.client().build();
      DibsException failure =
          catchThrowableOfType(DibsException.class, () -> dibs.enqueue(new Enqueue("q").key("k")));
      assertThat(failure.code()).isEqualTo("unavailable");
      assertThat(failure.outcomeUnknown()).isTrue();
    }
  }

  @Test
  void noConnectionMeansThatNothingWasWritten() {
    Dibs dibs =
        Dibs.builder().url("http://127.0.0.1:" + Ports.free()).retryFor(Duration.ZERO).build();
    DibsException failure =
        catchThrowableOfType(DibsException.class, () -> dibs.enqueue(new Enqueue("q")));
    assertThat(failure.code()).isEqualTo("unavailable");
    assertThat(failure.outcomeUnknown()).isFalse();
  }

  @Test
  void aReplyThatStallsAfterItsHeadersTimesOut() throws Exception {
    try (var listener = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      var transport =
          new Transport("http://127.0.0.1:" + listener.getLocalPort(), null, Optional::empty);
      var call =
          Background.supply(
              () ->
                  catchThrowableOfType(
                      DibsException.class,
                      () -> transport.send("tick", obj(), Duration.ofMillis(500))));
      try (var socket = listener.accept()) {
        socket
            .getOutputStream()
            .write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{".getBytes(UTF_8));
        assertThat(call.get(30, TimeUnit.SECONDS).outcomeUnknown()).isTrue();
      }
    }
  }

  @Test
  void unknownFieldsAndValuesAreAcceptedAndListsGoPastAnEmptyPage() throws IOException {
    List<String> pages =
        List.of(
            "{\"jobs\":[{\"id\":\"1\",\"state\":\"frozen\",\"later\":[1]}],\"cursor\":\"a\"}",
            "{\"jobs\":[],\"cursor\":\"b\"}",
            "{\"jobs\":[{\"id\":\"2\",\"state\":\"failed\"}],\"cursor\":null}");
    try (var server = new StubServer((call, number) -> new Answer(200, pages.get(number - 1)))) {
      assertThat(
              server.client().build().listJobs(new Jobs.ListJobs().search("x")).stream()
                  .map(Jobs.StoredJob::state))
          .containsExactly(Jobs.State.UNKNOWN, Jobs.State.FAILED);
      assertThat(Json.write(server.calls.get(2).request()))
          .isEqualTo("{\"search\":\"x\",\"cursor\":\"b\"}");
    }
  }

  @Test
  void aWrongKeyStopsTheWorkerAfterOneCall() throws IOException {
    try (var server = new StubServer((call, number) -> Answer.problem(401, "unauthenticated"))) {
      Dibs dibs = server.client().build();
      Worker worker = dibs.worker().concurrency(8).consume(dibs.queue("q"), job -> {});
      assertThatThrownBy(worker::run)
          .isInstanceOf(DibsException.class)
          .hasMessageContaining("unauthenticated");
      assertThat(server.calls).hasSize(1);
    }
  }

  @Test
  void allThatTheServerAcceptsIsWrittenAsItWasRead() throws IOException {
    String text =
        "{\"a\":1,\"a\":{\"b\":-0,\"b\":1.10},\"c\":[1e400,123456789012345678901234,\"\\ud800 é 😀\"]}";
    assertThat(Json.write(Json.parse(text))).isEqualTo(text);
    assertThat(Json.parse(text).at("/a/b").decimalValue()).isEqualTo(new BigDecimal("1.10"));
  }

  @Test
  void aHandlerRunsOnAMadeUpJob() throws Exception {
    List<String> steps = new ArrayList<>();
    Handler<Integer> handler =
        job -> {
          String charge = job.step("charge", String.class, () -> "ch_" + steps.add("charge"));
          job.step("ship", () -> steps.add("ship"));
          job.progress(50);
          job.enqueue(new Enqueue("receipts").payload(charge));
          return job.attempt() == 1 ? job.snooze(Duration.ofHours(1)) : job.payload() + 1;
        };

    TestJob.Ran ran = TestJob.of(6).with("attempt", 2).checkpoint("charge", "ch_1").run(handler);

    assertThat(steps).containsExactly("ship");
    assertThat(ran.result().asInt()).isEqualTo(7);
    assertThat(ran.checkpoints()).containsOnlyKeys("charge", "ship");
    assertThat(ran.progress()).map(JsonNode::asInt).containsExactly(50);
    assertThat(ran.enqueued()).map(job -> text(job, "payload")).containsExactly("ch_1");
    TestJob.Ran snoozed = TestJob.of(6).run(handler);
    assertThat(snoozed.snoozedFor()).isEqualTo(Duration.ofHours(1));
    assertThat(snoozed.enqueued()).isEmpty();
    assertThatThrownBy(() -> TestJob.of(6).stopped(StopReason.CANCELLED).run(handler))
        .isInstanceOf(CancellationException.class);
  }
}
