package dev.dibs.workflow;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkflowSpawnIT {
  private final Client dibs = Shared.a();
  private final Flows flows = new Flows();

  @Test
  void whateverNeededAStepNeedsAllThatItAndItsChildrenSpawn() {
    String id = flows.start("a", "join a");
    JsonNode a = Flows.claimOnly(flows.steps, "a");
    Flows.spawn(a, child("x"), child("y")).ok();
    assertThat(text(Flows.spawn(a, child("x"), child("y")).ok(), "replayed")).isEqualTo("true");

    Map<String, JsonNode> children = Flows.claimExactly(flows.steps, "x", "y");
    JsonNode x = requireNonNull(children.get("x"));
    assertThat(x.at("/workflow/results")).isEqualTo(obj("a", "a"));
    Flows.complete(requireNonNull(children.get("y")));
    Flows.spawn(x, child("z"), flows.step("ok? z")).ok();
    flows.run("z");
    Flows.claimExactly(flows.steps);
    Flows.signal(id, "ok?");

    JsonNode join = Flows.claimOnly(flows.steps, "join");
    assertThat(join.at("/workflow/results"))
        .isEqualTo(json("{a: 'a', x: 'x', y: 'y', z: 'z', 'ok?': 'ok?'}"));
    assertThat(Flows.get(id).at("/steps/1/needs")).isEqualTo(arr("a", "x", "y", "z", "ok?"));
    assertThat(
            text(dibs.call("list-workflows", "name", flows.name).at("/workflows/0"), "stepCount"))
        .isEqualTo("6");
    Flows.failForGood(join);
    assertThat(flows.undoAll())
        .containsExactly(
            "join:unknown", "z:completed", "x:completed", "y:completed", "a:completed");
  }

  @Test
  void aSpawnedStepMayNeedNothingItsSiblingsOrAnyStepThatDoesNotWaitForIt() {
    String id = flows.start("first", "a first", "slow first");
    flows.run("first");
    Map<String, JsonNode> running = Flows.claimExactly(flows.steps, "a", "slow");
    Flows.spawn(
            requireNonNull(running.get("a")),
            flows.step("last free slow a first"),
            flows.step("free"),
            flows.step("old first"))
        .ok();

    Map<String, JsonNode> started = Flows.claimExactly(flows.steps, "free", "old");
    assertThat(started.values())
        .extracting(job -> job.at("/workflow/results"))
        .containsExactly(obj(), obj("first", "first"));
    started.values().forEach(Flows::complete);
    Flows.claimExactly(flows.steps);
    Flows.complete(requireNonNull(running.get("slow")));
    JsonNode last = Flows.claimOnly(flows.steps, "last");
    assertThat(last.at("/workflow/results")).hasSize(4);
    Flows.complete(last);
    assertThat(Flows.state(id)).isEqualTo("completed");
  }

  @Test
  void aBadSpawnIsRefusedWholeAndLeavesTheJobClaimed() {
    String id = flows.start("a", "b a", "c b");
    JsonNode a = Flows.claimOnly(flows.steps, "a");
    JsonNode before = Flows.get(id);

    Flows.spawn(a, child("x"), flows.step("y c"))
        .assertInvalid("spawn[1].needs makes a cycle", "\"y\"", "\"c\"");
    Flows.spawn(a, flows.step("x y"), flows.step("y x"))
        .assertInvalid("spawn[0].needs makes a cycle");
    Flows.spawn(a, child("x"), child("c")).assertInvalid("spawn[1].name", "\"c\"");
    Flows.spawn(a, child("x"), child("x")).assertInvalid("spawn[1].name", "spawn[0]");
    Flows.spawn(a, flows.step("x a ghost"))
        .assertInvalid("spawn[0].needs", "\"ghost\"", "not a step");
    Flows.spawn(a, flows.step("x a a")).assertInvalid("spawn[0].needs", "twice");
    Flows.spawn(a, flows.step("x \0")).assertInvalid("spawn[0].needs");
    Flows.spawn(a, obj("name", "x")).assertInvalid("spawn[0].queue");
    dibs.send(
            "complete",
            "receipt",
            a.get("receipt"),
            "spawn",
            children(998),
            "enqueue",
            arr(obj("queue", flows.steps)))
        .assertInvalid("spawn", "1001", "limit of 1000");
    assertThat(Flows.get(id)).isEqualTo(before);
    Flows.claimExactly(flows.steps);

    dibs.call("complete", "receipt", a.get("receipt"), "spawn", children(997));
    List<JsonNode> jobs = Flows.claim(flows.steps);
    assertThat(jobs).hasSize(997);
    dibs.call(
        "complete-batch", "jobs", arrayOf(997, i -> obj("receipt", jobs.get(i).get("receipt"))));
    assertThat(Flows.claimOnly(flows.steps, "b").at("/workflow/results")).hasSize(998);
  }

  @Test
  void onlyAForwardStepThatHoldsItsClaimSpawns() {
    dibs.call("enqueue", "queue", flows.name);
    JsonNode plain = Flows.claim(flows.name).get(0).get("receipt");
    dibs.send("complete", "receipt", plain, "spawn", children(1))
        .assertInvalid("spawn", "plain job");
    dibs.call("complete", "receipt", plain, "spawn", arr());

    String id = flows.start("a");
    JsonNode lost = Flows.claimOnly(flows.steps, "a");
    dibs.call("release", "receipt", lost.get("receipt"));
    JsonNode a = Flows.claimOnly(flows.steps, "a");
    Flows.spawn(lost, child("x")).assertProblem(409, "claim_lost");
    dibs.call("cancel-workflow", "id", id);
    Flows.spawn(a, child("x")).ok();
    JsonNode undo = Flows.claimOnly(flows.undos, "a");
    Flows.spawn(undo, child("x")).assertInvalid("spawn", "undo job");
    Flows.complete(undo);

    assertThat(Flows.state(id)).isEqualTo("undone");
    assertThat(Flows.stepStates(id)).containsExactly("completed");
  }

  @Test
  void everyJobOfAWorkflowHasItsTraceparent() {
    String field = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    String header = field.replace("4bf9", "1234");
    Client traced = dibs.withHeader("traceparent", header);
    traced.call("start-workflow", flows.request("a").put("traceparent", field));
    JsonNode a = Flows.claimOnly(flows.steps, "a");
    traced.call("complete", "receipt", a.get("receipt"), "spawn", arr(child("x")));
    JsonNode x = Flows.claimOnly(flows.steps, "x");
    Flows.failForGood(x);
    assertThat(List.of(a, x, Flows.claimOnly(flows.undos, "x"), Flows.get(Flows.workflowOf(a))))
        .extracting(shown -> text(shown, "traceparent"))
        .containsOnly(field);

    traced.call("start-workflow", flows.request("b"));
    assertThat(text(Flows.claimOnly(flows.steps, "b"), "traceparent")).isEqualTo(header);
    dibs.send("start-workflow", flows.request("a").put("traceparent", "00-1"))
        .assertInvalid("traceparent");
  }

  /** A step that leaves its needs to the default. */
  private JsonNode child(String name) {
    return flows.step(name).without("needs");
  }

  private JsonNode children(int count) {
    return arrayOf(count, i -> child("s" + i));
  }
}
