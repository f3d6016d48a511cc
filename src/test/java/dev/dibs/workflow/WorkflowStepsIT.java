package dev.dibs.workflow;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Waits;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WorkflowStepsIT {
  private final Client dibs = Shared.a();
  private final Flows flows = new Flows();

  @Test
  void aStepNeedsTheOneBeforeItAndGetsItsResult() {
    JsonNode steps =
        arr(
            obj("name", "a", "queue", flows.steps),
            obj("name", "b", "queue", flows.steps, "payload", obj("p", 1), "maxAttempts", 7));
    JsonNode started = dibs.call("start-workflow", "name", flows.name, "input", 5, "steps", steps);
    String id = text(started, "id");
    assertThat(started).isEqualTo(obj("id", id, "created", true, "state", "running"));

    flows.run("a");
    JsonNode b = Flows.claimOnly(flows.steps, "b");
    assertThat(b.get("payload")).isEqualTo(obj("p", 1));
    assertThat(text(b, "maxAttempts")).isEqualTo("7");
    assertThat(b.get("workflow"))
        .isEqualTo(
            obj("id", id, "name", flows.name, "step", "b", "input", 5, "results", obj("a", "a")));
    assertThat(dibs.call("get-job", "id", b.get("id")).get("workflow"))
        .isEqualTo(b.get("workflow"));
    assertThat(Flows.state(id)).isEqualTo("running");

    Flows.complete(b);
    JsonNode workflow = Flows.get(id);
    assertThat(text(workflow, "state")).isEqualTo("completed");
    assertThat(texts(workflow.get("steps"), "result")).containsExactly("a", "b");
    assertThat(workflow.get("endedAt").isTextual()).isTrue();
  }

  @Test
  void getWorkflowShowsTheGraphAndItsUndoPath() {
    ObjectNode request = flows.request("a", "b a", "c a", "d b c");
    request.withObject("/steps/2").remove("undo");
    String id = Flows.start(request);
    flows.run("a");
    JsonNode running =
        dibs.call("claim", "queue", flows.steps, "executor", flows.name).at("/jobs/0");

    JsonNode steps = Flows.get(id).get("steps");
    assertThat(texts(steps, "state")).containsExactly("completed", "running", "waiting", "pending");
    assertThat(texts(steps, "needs")).containsExactly("[]", "[\"a\"]", "[\"a\"]", "[\"b\",\"c\"]");
    assertThat(texts(steps, "queue")).containsOnly(flows.steps);
    assertThat(steps.at("/1/jobId")).isEqualTo(running.get("id"));
    assertThat(steps.at("/3/jobId").isNull()).isTrue();
    assertThat(steps.at("/0/undo")).isEqualTo(obj("queue", flows.undos, "state", "pending"));
    assertThat(steps.at("/2/undo").isNull()).isTrue();

    Flows.failForGood(running);
    JsonNode undo = Flows.claimOnly(flows.undos, "b");
    JsonNode undoing = Flows.get(id);
    assertThat(text(undoing, "failedStep")).isEqualTo("b");
    assertThat(texts(undoing.get("steps"), "state"))
        .containsExactly("completed", "failed", "cancelled", "skipped");
    assertThat(list(undoing.get("steps")))
        .extracting(step -> step.at("/undo/state").asText())
        .containsExactly("pending", "running", "", "skipped");
    assertThat(undoing.at("/steps/1/undoJobId")).isEqualTo(undo.get("id"));
  }

  @Test
  void jsonKeepsEveryDigitAndNamesStayText() {
    String value = "{\"n\":1.10,\"big\":123456789012345678901234567890,\"z\":\"\\u0000\"}";
    String odd = "\"},{\\'%s;é😀";
    ObjectNode first =
        obj(
            "name",
            odd,
            "queue",
            flows.steps,
            "undo",
            obj("queue", flows.undos, "payload", raw(value)));
    JsonNode second = obj("name", "NULL", "queue", flows.steps, "payload", raw(value));
    String id =
        Flows.start(
            obj("name", flows.name + odd, "input", raw(value), "steps", arr(first, second)));
    dibs.call(
        "complete",
        "receipt",
        Flows.claimOnly(flows.steps, odd).get("receipt"),
        "result",
        raw(value));

    Reply step = dibs.send("claim", "queue", flows.steps, "executor", flows.name);
    assertThat(step.body()).contains("\"payload\":" + value, "\"input\":" + value, "😀\":" + value);
    assertThat(step.json().at("/jobs/0/workflow/results").has(odd)).isTrue();
    Reply workflow = dibs.send("get-workflow", "id", id);
    assertThat(workflow.body()).contains("\"input\":" + value, "\"result\":" + value);
    assertThat(workflow.json().at("/steps/1/needs")).isEqualTo(arr(odd));

    Flows.failForGood(step.json().at("/jobs/0"));
    assertThat(dibs.send("claim", "queue", flows.undos, "executor", flows.name).body())
        .contains("\"payload\":" + value, "\"result\":" + value, "\"undo\":true");
  }

  @Test
  void aKeyMakesOneWorkflowForEachName() {
    String id = Flows.start(flows.request("a").put("key", "k"));
    flows.run("a");

    assertThat(dibs.call("start-workflow", flows.request("other").put("key", "k")))
        .isEqualTo(obj("id", id, "created", false, "state", "completed"));
    Flows.claimExactly(flows.steps);
    assertThat(Flows.start(new Flows().request("a").put("key", "k"))).isNotEqualTo(id);
    assertThat(dibs.call("get-workflow", "name", flows.name, "key", "k")).isEqualTo(Flows.get(id));
  }

  @Test
  void aRedeliveredEventStartsOneWorkflow() {
    for (String eventId : List.of("1", "1", "2")) {
      Reply reply =
          dibs.withHeader("Content-Type", "application/json")
              .withHeader("ce-specversion", "1.0")
              .withHeader("ce-type", "dibs.start-workflow")
              .withHeader("ce-source", "/" + flows.name)
              .withHeader("ce-id", eventId)
              .request("POST", "/", flows.request("a").toString().getBytes(UTF_8));
      assertThat(reply.status()).as("%s", reply).isEqualTo(202);
    }
    Flows.claimExactly(flows.steps, "a", "a");
  }

  @Test
  void stepsObeyTheirQueuesPolicies() {
    dibs.call(
        "set-queue", "queue", flows.steps, "paused", true, "concurrency", 2, "groupConcurrency", 1);
    ObjectNode request = flows.request("low", "same-group", "high", "capped");
    request.withObject("/steps/1").put("group", "g").put("priority", 1);
    request.withObject("/steps/2").put("group", "g").put("priority", 2);
    Flows.start(request);
    Flows.claimExactly(flows.steps);

    dibs.call("set-queue", "queue", flows.steps, "paused", false);
    Flows.claimExactly(flows.steps, "high", "low").values().forEach(Flows::complete);
    Flows.claimExactly(flows.steps, "same-group", "capped");
  }

  @Test
  void aWaitingClaimGetsTheNextStep() {
    ObjectNode request = flows.request("a", "b a");
    request.withObject("/steps/1").put("queue", flows.undos);
    Flows.start(request);
    CompletableFuture<Reply> waiting =
        dibs.sendAsync("claim", obj("queue", flows.undos, "executor", flows.name, "wait", "25s"));
    Waits.assertStillWaiting(waiting);

    flows.run("a");
    assertThat(Flows.stepOf(waiting.join().ok().at("/jobs/0"))).isEqualTo("b");
  }

  @Test
  void workflowsAreListedNewestFirstByNameAndState() {
    String first = flows.start("a");
    flows.run("a");
    String second = flows.start("a");
    String third = flows.start("a");

    JsonNode page = dibs.call("list-workflows", "name", flows.name, "limit", 2);
    assertThat(texts(page.get("workflows"), "id")).containsExactly(third, second);
    JsonNode rest =
        dibs.call("list-workflows", "name", flows.name, "limit", 2, "cursor", page.get("cursor"));
    assertThat(texts(rest.get("workflows"), "id")).containsExactly(first);
    assertThat(rest.get("cursor").isNull()).isTrue();
    JsonNode completed = dibs.call("list-workflows", "name", flows.name, "state", "COMPLETED");
    assertThat(texts(completed.get("workflows"), "id")).containsExactly(first);
    assertThat(texts(dibs.call("list-workflows", "limit", 1).get("workflows"), "id"))
        .containsExactly(third);
  }
}
