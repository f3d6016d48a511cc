package dev.dibs.workflow;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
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
