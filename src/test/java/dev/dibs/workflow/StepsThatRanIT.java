package dev.dibs.workflow;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a workflow makes of a step's releases and checkpoints. */
class StepsThatRanIT {
  private final Flows flows = new Flows();

  @Test
  void aStepThatSnoozedIsUndoneAndOneThatNeverBeganIsNot() {
    String id = flows.start("snoozed", "unstarted", "stopping");
    Map<String, JsonNode> jobs =
        Flows.claimExactly(flows.steps, "snoozed", "unstarted", "stopping");
    Shared.a().call("release", "receipt", jobs.get("snoozed").get("receipt"), "delay", "1h");
    Shared.a().call("release", "receipt", jobs.get("unstarted").get("receipt"), "unstarted", true);
    Shared.a().call("cancel-workflow", "id", id);
    Shared.a().call("release", "receipt", jobs.get("stopping").get("receipt"));
    assertThat(flows.undoAll()).containsExactly("stopping:unknown", "snoozed:unknown");
  }

  @Test
  void stepsThatCheckpointsSpawnRunSideBySideOnceTheParentCompletes() {
    String id = flows.start("parent", "join parent");
    JsonNode first = Flows.claimOnly(flows.steps, "parent");
    keep(first, "a parent");
    Shared.a().call("fail", "receipt", first.get("receipt"), "retryIn", 0);
    JsonNode second = Flows.claimOnly(flows.steps, "parent");
    keep(second, "b");
    Flows.spawn(second, flows.step("c a"), flows.step("d")).ok();
    Flows.claimExactly(flows.steps, "a", "b", "d").values().forEach(Flows::complete);
    flows.run("c", "join");
    assertThat(Flows.state(id)).isEqualTo("completed");
  }

  @Test
  void completingInSqlSpawnsThemToo() {
    flows.start("parent");
    JsonNode parent = Flows.claimOnly(flows.steps, "parent");
    keep(parent, "child");
    Shared.database().text("select dibs.complete(?)", text(parent, "receipt"));
    flows.run("child");
  }

  private void keep(JsonNode job, String step) {
    Shared.a()
        .call(
            "checkpoint",
            "receipt",
            job.get("receipt"),
            "name",
            step,
            "spawn",
            arr(flows.step(step)));
  }
}
