package dev.dibs.workflow;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.eventually;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.Sql;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkflowSignalsIT {
  private final Client dibs = Shared.a();
  private final Flows flows = new Flows();

  @Test
  void theFirstSignalStandsAndItsResultReachesTheNextStepDigitForDigit() {
    String value = "{\"n\":1.10,\"z\":\"\\u0000\"}";
    String id = Flows.start(flows.request("a", "paid? a", "b paid?").put("key", "k"));
    flows.run("a");
    JsonNode waiting = Flows.get(id).at("/steps/1");
    assertThat(
            Stream.of("state", "queue", "jobId", "undo", "endedAt")
                .map(field -> text(waiting, field)))
        .containsExactly("waiting", "null", "null", "null", "null");
    Flows.claimExactly(flows.steps);

    assertThat(
            dibs.call(
                "signal-workflow",
                "name",
                flows.name,
                "key",
                "k",
                "step",
                "paid?",
                "result",
                raw(value)))
        .isEqualTo(reply(true, "running"));
    assertThat(signalError(id, "paid?")).isEqualTo(reply(false, "running"));

    assertThat(dibs.send("get-workflow", "id", id).body()).contains("\"result\":" + value);
    assertThat(Flows.get(id).at("/steps/1/endedAt").isTextual()).isTrue();
    Reply next = dibs.send("claim", "queue", flows.steps, "executor", flows.name);
    assertThat(next.body()).contains("\"results\":{\"paid?\":" + value + "}");
    Flows.complete(next.json().at("/jobs/0"));
    assertThat(Flows.signal(id, "paid?")).isEqualTo(reply(false, "completed"));
  }

  @Test
  void earlySignalsAreKeptUntilTheirNeedsAreMet() {
    String id = flows.start("a", "x? a", "y? x?", "z? y?");
    for (String step : List.of("z?", "y?", "x?")) {
      assertThat(Flows.signal(id, step)).isEqualTo(reply(true, "running"));
    }
    assertThat(signalError(id, "y?")).isEqualTo(reply(false, "running"));
    assertThat(Flows.stepStates(id)).containsExactly("waiting", "pending", "pending", "pending");
    assertThat(texts(Flows.get(id).get("steps"), "result")).containsOnly("null");

    flows.run("a");
    assertThat(Flows.state(id)).isEqualTo("completed");
    assertThat(texts(Flows.get(id).get("steps"), "result")).containsExactly("a", "x?", "y?", "z?");
  }

  @Test
  void anErrorUndoesTheWorkflowEvenUnderHoldAndEndsOtherWaits() {
    String id =
        Flows.start(flows.request("a", "x? a", "other?", "later? x?").put("onFailure", "hold"));
    assertThat(signalError(id, "x?")).isEqualTo(reply(true, "running"));
    flows.run("a");

    JsonNode workflow = Flows.get(id);
    assertThat(text(workflow, "failedStep")).isEqualTo("x?");
    assertThat(texts(workflow.get("steps"), "state"))
        .containsExactly("completed", "failed", "cancelled", "skipped");
    assertThat(texts(workflow.get("steps"), "error")).containsExactly("null", "no", "null", "null");
    assertThat(Flows.signal(id, "other?")).isEqualTo(reply(false, "undoing"));
    assertThat(Flows.signal(id, "later?")).isEqualTo(reply(false, "undoing"));
    assertThat(flows.undoAll()).containsExactly("a:completed");
    assertThat(Flows.state(id)).isEqualTo("undone");
  }

  @Test
  void aTimeoutCountsFromWhenTheNeedsAreMetAndTheTickKnowsOfIt() {
    String id = flows.start("a", "x? a");
    JsonNode a = Flows.claimOnly(flows.steps, "a");
    assertThat(Flows.get(id).at("/steps/1").has("timeoutAt")).isFalse();
    DatabaseClock.shared()
        .assertAhead(
            Duration.ofHours(1),
            "timeoutAt",
            () -> {
              Flows.complete(a);
              return Flows.get(id).at("/steps/1");
            });

    // A locked workflow is passed over, so its timeout stays the next thing due.
    Flows.timeOutIn(-2_000_000_000, id, "x?");
    try (Sql other = Shared.database().begin()) {
      other.execute("select from dibs.workflow where id = ? for update", id);
      assertThat(instant(dibs.call("tick"), "nextDueAt"))
          .isEqualTo(instant(Flows.get(id).at("/steps/1"), "timeoutAt"));
    }
    eventually()
        .until(
            () -> {
              dibs.call("tick");
              return Flows.state(id).equals("undoing");
            });
    assertThat(text(Flows.get(id).at("/steps/1"), "error")).startsWith("timed out");
    assertThat(flows.undoAll()).containsExactly("a:completed");
  }

  @Test
  void aSignalAfterTheTimeoutIsLateEvenBeforeATick() {
    ObjectNode request = flows.request("x?");
    request.withObject("/steps/0").put("timeout", "20ms");
    String id = Flows.start(request);
    DatabaseClock.shared().awaitPast(instant(Flows.get(id).at("/steps/0"), "timeoutAt"));

    assertThat(Flows.signal(id, "x?")).isEqualTo(reply(false, "undone"));
    assertThat(Flows.stepStates(id)).containsExactly("failed");
  }

  @Test
  void aDelayCountsFromWhenTheNeedsAreMet() {
    ObjectNode request = flows.request("a", "tomorrow a", "soon a");
    request.withObject("/steps/1").put("delay", "1d");
    request.withObject("/steps/2").put("delay", "100ms");
    String id = Flows.start(request);
    JsonNode a = Flows.claimOnly(flows.steps, "a");
    DatabaseClock.shared()
        .assertAhead(
            Duration.ofDays(1),
            "runAt",
            () -> {
              Flows.complete(a);
              return dibs.call("get-job", "id", Flows.get(id).at("/steps/1/jobId"));
            });

    assertThat(
            dibs.call(
                    "claim",
                    "queue",
                    flows.steps,
                    "executor",
                    flows.name,
                    "limit",
                    2,
                    "wait",
                    "25s")
                .get("jobs"))
        .extracting(Flows::stepOf)
        .containsExactly("soon");
  }

  @Test
  void aBadSignalNamesItsFaultAndChangesNothing() {
    String id = flows.start("a", "x?");
    dibs.send("signal-workflow", "id", id, "step", "a")
        .assertInvalid("step", "\"a\"", "not a signal step");
    dibs.send("signal-workflow", "id", id, "step", "%s")
        .assertInvalid("step", "\"%s\"", "not a step");
    dibs.send("signal-workflow", "id", id).assertInvalid("step");
    dibs.send("signal-workflow", "name", flows.name, "step", "x?").assertInvalid("key");
    dibs.send("signal-workflow", "id", id, "step", "x?", "result", 1, "error", "no")
        .assertInvalid("result", "error");
    for (String madeUp : List.of("nonsense", "999999999999")) {
      dibs.send("signal-workflow", "id", madeUp, "step", "x?")
          .assertProblem(404, "not_found", "id");
    }
    dibs.send("signal-workflow", "name", flows.name, "key", "k", "step", "x?")
        .assertProblem(404, "not_found", "name and key");

    assertThat(dibs.call("signal-workflow", "id", id, "step", "x?"))
        .isEqualTo(reply(true, "running"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          queue       | {}
          queue       | {signal: false}
          timeout     | {queue: 'q', timeout: '1s'}
          delay       | {queue: 'q', delay: '-1s'}
          timeout     | {signal: true, timeout: 0}
          queue       | {signal: true, queue: 'q'}
          undo        | {signal: true, undo: {queue: 'q'}}
          payload     | {signal: true, payload: 1}
          delay       | {signal: true, delay: '1s'}
          group       | {signal: true, group: 'g'}
          priority    | {signal: true, priority: 1}
          maxAttempts | {signal: true, maxAttempts: 1}
          """)
  void aStepIsAJobOrASignalAndNeverAMixture(String field, String fields) {
    JsonNode step = ((ObjectNode) json(fields)).put("name", "a");
    dibs.send("start-workflow", "name", flows.name, "steps", arr(step))
        .assertInvalid("steps[0]." + field);
  }

  private JsonNode signalError(String id, String step) {
    return dibs.call("signal-workflow", "id", id, "step", step, "error", "no");
  }

  private static JsonNode reply(boolean accepted, String state) {
    return obj("accepted", accepted, "state", state);
  }
}
