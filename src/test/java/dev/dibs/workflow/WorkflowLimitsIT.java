package dev.dibs.workflow;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkflowLimitsIT {
  private static final int MIB = 1 << 20;

  private final Client dibs = Shared.a();
  private final Flows flows = new Flows();

  @Test
  void aStepMayNeedAllOf999Others() {
    List<String> parts = IntStream.range(0, 999).mapToObj(i -> "s" + i).toList();
    List<String> graph = new ArrayList<>(parts);
    graph.add("sum " + String.join(" ", parts));
    String id = flows.start(graph.toArray(String[]::new));

    List<JsonNode> jobs = Flows.claim(flows.steps);
    JsonNode allButOne = arrayOf(998, i -> obj("receipt", jobs.get(i).get("receipt"), "result", i));
    dibs.call("complete-batch", "jobs", allButOne);
    Flows.claimExactly(flows.steps);
    Flows.complete(jobs.get(998));

    JsonNode sum = Flows.claimOnly(flows.steps, "sum");
    assertThat(sum.at("/workflow/results")).hasSize(999);
    Flows.complete(sum);
    assertThat(Flows.state(id)).isEqualTo("completed");
  }

  @Test
  void resultsThatDoNotFitAReplyAreNamedInOmitted() {
    String large = "x".repeat(MIB - 2);
    List<String> parts = List.of("a", "b", "c", "d", "e", "f", "small");
    String needsAll = " " + String.join(" ", parts);
    List<String> graph = new ArrayList<>(parts);
    graph.addAll(List.of("j1" + needsAll, "j2" + needsAll, "j3" + needsAll));
    String id = Flows.start(flows.request(graph.toArray(String[]::new)).put("input", large));
    for (int done = 0; done < parts.size(); ) {
      for (JsonNode job : claimWithinLimit()) {
        String result = Flows.stepOf(job).equals("small") ? "s" : large;
        dibs.call("complete", "receipt", job.get("receipt"), "result", result);
        done++;
      }
    }

    List<JsonNode> joins = claimWithinLimit();
    assertThat(joins).hasSizeBetween(1, 2);
    JsonNode context = joins.get(0).get("workflow");
    assertThat(context.get("results")).isEqualTo(obj("a", large, "small", "s"));
    assertThat(context.get("omitted")).isEqualTo(json("['b', 'c', 'd', 'e', 'f']"));

    Reply reply = dibs.send("get-workflow", "id", id);
    assertThat(reply.body().length()).isLessThan(5 * MIB);
    assertThat(reply.ok().get("omitted")).isEqualTo(json("['d', 'e', 'f']"));
    assertThat(list(reply.json().get("steps")).subList(0, 7))
        .extracting(step -> step.get("result").asText("").length())
        .containsExactly(MIB - 2, MIB - 2, MIB - 2, 0, 0, 0, 1);
    JsonNode omittedJob = dibs.call("get-job", "id", reply.json().at("/steps/3/jobId"));
    assertThat(text(omittedJob, "result")).hasSize(MIB - 2);
  }

  @Test
  void aStepWithTheLargestOfEverythingStillFitsAReply() {
    String large = "x".repeat(MIB - 2);
    var request = flows.request("a", "b", "join a b").put("input", large);
    request.withObject("/steps/2").put("payload", large);
    Flows.start(request);
    Flows.claimExactly(flows.steps, "a", "b")
        .values()
        .forEach(
            job ->
                dibs.call(
                    "complete", "receipt", job.get("receipt"), "result", "x".repeat(750_000)));
    JsonNode join = Flows.claimOnly(flows.steps, "join");
    assertThat(join.get("workflow").has("omitted")).isFalse();
    Shared.database()
        .execute(
            "select dibs.checkpoint(?, repeat('€', 196) || n, to_json(repeat('x', 1040))) from generate_series(1, 1000) n",
            text(join, "receipt"));
    dibs.call("fail", "receipt", join.get("receipt"), "retryIn", 0, "error", "\1".repeat(65_536));
    for (Reply reply :
        List.of(
            dibs.send("get-job", "id", join.get("id")),
            dibs.send("claim", "queue", flows.steps, "executor", "e"))) {
      assertThat(reply.status()).isEqualTo(200);
      assertThat(reply.body().getBytes(UTF_8).length).isLessThan(5 * MIB);
    }
  }

  @Test
  void theDensestGraphThatARequestHoldsCanStillBeRead() {
    List<String> roots = IntStream.range(0, 25).mapToObj(i -> "%0200d".formatted(i)).toList();
    List<String> graph = new ArrayList<>(roots);
    IntStream.range(0, 975)
        .forEach(i -> graph.add("%0150d ".formatted(i) + String.join(" ", roots)));
    String id = flows.start(graph.toArray(String[]::new));

    Reply reply = dibs.send("get-workflow", "id", id);
    assertThat(reply.body().length()).isLessThan(5 * MIB);
    assertThat(reply.ok().at("/steps/25/needs")).hasSize(25);
    assertThat(reply.json().at("/steps/999/needs").isNull()).isTrue();
  }

  @Test
  void aBadGraphIsRefusedWithTheStepThatSpoilsIt() {
    start(flows.request("a", "behind b", "b a d", "c b", "d c"))
        .assertInvalid("steps[2].needs makes a cycle: \"b\" needs \"d\" needs \"c\" needs \"b\"");
    start(flows.request("a a")).assertInvalid("steps[0].needs", "cycle", "\"a\"");
    start(flows.request("a", "b ghost")).assertInvalid("steps[1].needs", "\"b\"", "\"ghost\"");
    start(flows.request("a", "b", "a")).assertInvalid("steps[2].name", "\"a\"");
    start(flows.request("a", "b a a")).assertInvalid("steps[1].needs", "\"a\" twice");
    start(flows.request()).assertInvalid("steps");
    start(obj("name", flows.name, "steps", arrayOf(1001, i -> flows.step("s" + i))))
        .assertInvalid("steps[1000]", "at most 1000");
    start(obj("name", flows.name, "steps", arr(flows.step("a").put("maxAttempts", 0))))
        .assertInvalid("steps[0].maxAttempts");
    start(obj("name", flows.name, "steps", arr(flows.step("a").set("undo", obj("payload", 1)))))
        .assertInvalid("steps[0].undo.queue");
    start(obj("name", flows.name, "steps", arr(flows.step("a").set("needs", json("[null]")))))
        .assertInvalid("steps[0].needs");
    start(flows.request("a").put("input", "x".repeat(MIB)))
        .assertProblem(413, "too_large", "input");

    assertThat(dibs.call("list-workflows", "name", flows.name).get("workflows")).isEmpty();
    Flows.claimExactly(flows.steps);
  }

  @Test
  void aMadeUpIdIsNotFound() {
    for (String function : List.of("get-workflow", "cancel-workflow")) {
      dibs.send(function, "id", "nonsense").assertProblem(404, "not_found", "workflow");
      dibs.send(function, "id", "999999999999").assertProblem(404, "not_found", "workflow");
      dibs.send(function).assertInvalid("id");
    }
    dibs.send("get-workflow", "name", flows.name, "key", "k").assertProblem(404, "not_found");
  }

  private Reply start(JsonNode request) {
    return dibs.send("start-workflow", request);
  }

  private List<JsonNode> claimWithinLimit() {
    Reply reply = dibs.send("claim", "queue", flows.steps, "executor", flows.name, "limit", 100);
    assertThat(reply.body().length()).isLessThan(5 * MIB);
    assertThat(reply.ok().get("jobs")).isNotEmpty();
    return list(reply.json().get("jobs"));
  }
}
