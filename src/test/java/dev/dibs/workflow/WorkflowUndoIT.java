package dev.dibs.workflow;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.Shared;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkflowUndoIT {
  private final Client dibs = Shared.a();
  private final Flows flows = new Flows();

  @Test
  void aStepThatFailsForGoodIsUndoneFirstAndThenThoseBeforeIt() {
    String id = Flows.start(flows.request("a", "b a", "c b", "d c").put("input", 7));
    flows.run("a", "b");
    Flows.failForGood(Flows.claimOnly(flows.steps, "c"));
    assertThat(Flows.state(id)).isEqualTo("undoing");

    JsonNode c = Flows.claimOnly(flows.undos, "c");
    assertThat(c.get("workflow")).isEqualTo(undoContext(id, "c", "unknown").putNull("result"));
    Flows.complete(c);
    JsonNode b = Flows.claimOnly(flows.undos, "b");
    assertThat(b.get("workflow")).isEqualTo(undoContext(id, "b", "completed").put("result", "b"));
    Flows.complete(b);
    assertThat(flows.undoAll()).containsExactly("a:completed");
    assertThat(Flows.state(id)).isEqualTo("undone");
    Flows.claimExactly(flows.steps);
  }

  @Test
  void aFailedStepIsSparedOnlyIfEveryAttemptHadNoEffect() {
    for (boolean firstHadNoEffect : List.of(true, false)) {
      flows.start("a", "b a");
      flows.run("a");
      JsonNode first = Flows.claimOnly(flows.steps, "b");
      dibs.call(
          "fail", "receipt", first.get("receipt"), "retryIn", 0, "noEffect", firstHadNoEffect);
      JsonNode last = Flows.claimOnly(flows.steps, "b");
      dibs.call("fail", "receipt", last.get("receipt"), "retry", false, "noEffect", true);

      assertThat(flows.undoAll())
          .isEqualTo(
              firstHadNoEffect ? List.of("a:completed") : List.of("b:unknown", "a:completed"));
    }
  }

  @Test
  void aStepThatTimesOutForGoodIsUndone() {
    ObjectNode request = flows.request("a", "b a", "c b");
    request.withObject("/steps/2").put("maxAttempts", 1);
    String id = Flows.start(request);
    flows.run("a", "b");
    dibs.call("claim", "queue", flows.steps, "executor", flows.name, "lease", "100ms");

    // No reap and no tick: an empty claim is enough.
    eventually()
        .until(() -> Flows.claim(flows.steps).isEmpty() && Flows.state(id).equals("undoing"));
    assertThat(flows.undoAll()).containsExactly("c:unknown", "b:completed", "a:completed");
  }

  @Test
  void cancellingAStepsJobUndoesTheWorkflow() {
    String waiting = flows.start("a", "b a", "c b");
    flows.run("a", "b");
    dibs.call("cancel-job", "id", Flows.get(waiting).at("/steps/2/jobId"));
    assertThat(flows.undoAll()).containsExactly("b:completed", "a:completed");

    String running = flows.start("a", "b a", "c b");
    flows.run("a", "b");
    JsonNode c = Flows.claimOnly(flows.steps, "c");
    dibs.call("cancel-job", "id", c.get("id"));
    assertThat(Flows.state(running)).isEqualTo("running");
    dibs.call("fail", "receipt", c.get("receipt"));
    assertThat(flows.undoAll()).containsExactly("c:unknown", "b:completed", "a:completed");
  }

  @Test
  void noUndoStartsWhileAStepRunsAndOneThatCompletesLateIsUndoneToo() {
    String id = flows.start("a", "fails a", "slow a", "after slow");
    flows.run("a");
    List<JsonNode> middle = List.copyOf(Flows.claimExactly(flows.steps, "fails", "slow").values());
    Flows.failForGood(middle.get(0));

    Flows.claimExactly(flows.undos);
    JsonNode beat = dibs.call("heartbeat", "receipts", arr(middle.get(1).get("receipt")));
    assertThat(beat.at("/claims/0/cancelRequested").asBoolean()).isTrue();

    Flows.complete(middle.get(1));
    Flows.claimExactly(flows.steps);
    assertThat(flows.undoAll()).containsExactly("slow:completed", "fails:unknown", "a:completed");
    assertThat(text(Flows.get(id), "failedStep")).isEqualTo("fails");
  }

  @Test
  void endingsThroughSqlMoveAWorkflowForwardAndBack() {
    String id = flows.start("a", "b a", "c b");
    completeInSql(Flows.claimOnly(flows.steps, "a"));
    completeInSql(Flows.claimOnly(flows.steps, "b"));
    JsonNode c = Flows.claimOnly(flows.steps, "c");
    assertThat(c.at("/workflow/results").toString()).isEqualTo("{\"b\":1.10}");
    dibs.call("cancel-workflow", "id", id);
    completeInSql(c);

    for (String step : List.of("c", "b", "a")) {
      completeInSql(Flows.claimOnly(flows.undos, step));
    }
    assertThat(Flows.state(id)).isEqualTo("undone");
  }

  @Test
  void aWorkflowWithNothingToUndoIsUndoneAtOnceAndACompletedOneCannotBeCancelled() {
    String untouched = flows.start("a", "b a");
    for (int repeat = 0; repeat < 2; repeat++) {
      assertThat(dibs.call("cancel-workflow", "id", untouched))
          .isEqualTo(obj("id", untouched, "state", "undone"));
    }
    assertThat(Flows.get(untouched).get("failedStep").isNull()).isTrue();
    Flows.claimExactly(flows.undos);

    String completed = flows.start("a");
    flows.run("a");
    dibs.send("cancel-workflow", "id", completed).assertProblem(409, "wrong_state", "completed");
  }

  @Test
  void anUndoThatFailsForGoodLeavesTheWorkflowStuckUntilItIsRetried() {
    String id = flows.start("a", "b a");
    flows.run("a");
    Flows.failForGood(Flows.claimOnly(flows.steps, "b"));
    JsonNode undo = Flows.claimOnly(flows.undos, "b");
    Flows.failForGood(undo);

    assertThat(Flows.state(id)).isEqualTo("stuck");
    Flows.claimExactly(flows.undos);
    long stuck =
        Shared.database().number("select count(*) from dibs.workflow where state = 'stuck'");
    assertThat(stuckGauge()).isPositive().isEqualTo(stuck);

    dibs.call("retry-job", "id", undo.get("id"));
    assertThat(Flows.state(id)).isEqualTo("undoing");
    assertThat(stuckGauge()).isEqualTo(stuck - 1);
    dibs.call("cancel-job", "id", undo.get("id"));
    assertThat(text(dibs.call("cancel-workflow", "id", id), "state")).isEqualTo("stuck");

    dibs.call("retry-job", "id", undo.get("id"));
    Flows.failForGood(Flows.claimOnly(flows.undos, "b"));
    assertThat(text(dibs.call("retry-failed", "queue", flows.undos), "retried")).isEqualTo("1");
    assertThat(flows.undoAll()).containsExactly("b:unknown", "a:completed");
    assertThat(Flows.state(id)).isEqualTo("undone");
  }

  @Test
  void aStepCannotBeRetriedOnceUndoingHasBegun() {
    flows.start("a");
    JsonNode job = Flows.claimOnly(flows.steps, "a");
    Flows.failForGood(job);

    dibs.send("retry-job", "id", job.get("id")).assertProblem(409, "wrong_state", "workflow");
    assertThat(dibs.call("retry-failed", "queue", flows.steps))
        .isEqualTo(obj("retried", 0, "more", false, "cursor", null));
    dibs.call("cancel-job", "id", job.get("id"));
    assertThat(flows.undoAll()).containsExactly("a:unknown");
  }

  private ObjectNode undoContext(String id, String step, String outcome) {
    return obj(
        "id", id, "name", flows.name, "step", step, "input", 7, "undo", true, "outcome", outcome);
  }

  private static void completeInSql(JsonNode job) {
    Shared.database().execute("select dibs.complete(?, '1.10')", text(job, "receipt"));
  }

  private long stuckGauge() {
    return (long) Metrics.of(dibs).value("dibs_workflows_stuck");
  }
}
