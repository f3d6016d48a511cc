package dev.dibs.workflow;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkflowPruningIT {
  private final Client dibs = Shared.a();
  private final Flows flows = new Flows();

  @Test
  void aFinishedWorkflowGoesWithItsJobsAndFreesItsKeyWhileAnUnfinishedOneKeepsAll() {
    retain(flows.steps, "1s");
    retain(flows.undos, "1s");
    String stuck = flows.start("a", "b a");
    flows.run("a");
    Flows.failForGood(Flows.claimOnly(flows.steps, "b"));
    Flows.failForGood(Flows.claimOnly(flows.undos, "b"));
    String running = flows.start("a", "b a");
    flows.run("a");
    Flows.claimOnly(flows.steps, "b");
    String undone = undoneWorkflow();
    JsonNode request = flows.request("a").put("key", "k");
    String completed = Flows.start(request);
    flows.run("a");

    tickUntilGone(undone);
    tickUntilGone(completed);

    assertThat(Flows.state(stuck)).isEqualTo("stuck");
    assertThat(text(Flows.get(running).at("/steps/0"), "result")).isEqualTo("a");
    assertThat(dibs.call("list-jobs", "queue", flows.steps).get("jobs"))
        .extracting(Flows::workflowOf)
        .containsExactly(running, running, stuck, stuck);
    assertThat(dibs.call("list-jobs", "queue", flows.undos).get("jobs"))
        .extracting(Flows::workflowOf)
        .containsExactly(stuck);
    String leftovers = "select count(*) from dibs.workflow_step where workflow_id in (?, ?)";
    assertThat(Shared.database().number(leftovers, undone, completed)).isZero();
    assertThat(dibs.call("start-workflow", request).get("created").asBoolean()).isTrue();
  }

  @Test
  void theLongestRetentionAmongItsJobsQueuesKeepsAWorkflow() {
    retain(flows.steps, "1s");
    String undone = undoneWorkflow();
    String neverUsedItsUndoQueue = flows.start("a");
    flows.run("a");

    tickUntilGone(neverUsedItsUndoQueue);
    assertThat(text(Flows.get(undone).at("/steps/0"), "result")).isEqualTo("a");

    retain(flows.undos, "1s");
    tickUntilGone(undone);
  }

  @Test
  void aWorkflowThatHadNoJobIsKeptForSevenDays() {
    retain(flows.steps, "1s");
    String young = flows.start("x?", "never x?");
    String old = flows.start("x?");
    dibs.call("cancel-workflow", "id", young);
    Flows.signal(old, "x?");
    age(young, "167 hours");
    age(old, "169 hours");
    String hadAJob = flows.start("x?", "a x?");
    Flows.signal(hadAJob, "x?");
    flows.run("a");
    age(hadAJob, "2 s");

    tickUntilGone(old);
    tickUntilGone(hadAJob);
    assertThat(Flows.state(young)).isEqualTo("undone");
    assertThat(
            Shared.database()
                .number("select count(*) from dibs.workflow_signal where workflow_id = ?", old))
        .isZero();
  }

  @Test
  void aRoundThatIsOutOfTimeRemovesAFewStepsAndTheNextGoesOn() {
    String id = flows.start(IntStream.range(0, 50).mapToObj(i -> "s" + i).toArray(String[]::new));
    dibs.call("cancel-workflow", "id", id);
    age(id, "8 days");
    // Set inside the statement, the timeout binds only the deadline that is derived from it.
    String round =
        "select (dibs.prune_workflows()).pruned from (select set_config('statement_timeout', '1ms', true) offset 0) late";
    String jobsLeft = "select count(*) from dibs.job where queue = ?";

    while (dibs.send("get-workflow", "id", id).status() == 200) {
      Shared.database().execute(round);
    }
    assertThat(Shared.database().number(jobsLeft, flows.steps)).isBetween(1L, 49L);
    assertThat(dibs.call("list-jobs", "queue", flows.steps).get("jobs")).isNotEmpty();
    eventually()
        .until(
            () -> {
              Shared.database().execute(round);
              return Shared.database().number(jobsLeft, flows.steps) == 0;
            });
    assertThat(
            Shared.database()
                .number("select count(*) from dibs.workflow_remains where workflow_id = ?", id))
        .isZero();
  }

  @Test
  void failedRetentionSparesAHeldStepAndLeavesAnUndoneOneFailed() {
    dibs.call("set-queue", "queue", flows.steps, "failedRetention", "1s");
    String held = Flows.start(flows.request("a").put("onFailure", "hold"));
    Flows.failForGood(Flows.claimOnly(flows.steps, "a"));
    String undone = undoneWorkflow();

    eventually()
        .until(
            () -> {
              dibs.call("tick");
              return dibs.send("get-job", "id", Flows.get(undone).at("/steps/1/jobId")).status()
                  == 404;
            });
    assertThat(Flows.stepStates(undone)).containsExactly("completed", "failed");
    dibs.call("retry-job", "id", Flows.get(held).at("/steps/0/jobId"));
  }

  private static void age(String id, String interval) {
    Shared.database()
        .execute(
            "update dibs.workflow set ended_at = ended_at - ?::interval where id = ?",
            interval,
            id);
  }

  private String undoneWorkflow() {
    String id = flows.start("a", "b a");
    flows.run("a");
    Flows.failForGood(Flows.claimOnly(flows.steps, "b"));
    assertThat(flows.undoAll()).hasSize(2);
    return id;
  }

  private void retain(String queue, String retention) {
    dibs.call("set-queue", "queue", queue, "retention", retention);
  }

  private void tickUntilGone(String id) {
    eventually()
        .until(
            () -> {
              dibs.call("tick");
              return dibs.send("get-workflow", "id", id).status() == 404;
            });
  }
}
