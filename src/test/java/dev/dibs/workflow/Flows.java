package dev.dibs.workflow;

import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One test's workflows on the shared instances: one name, one queue of steps and one of undos. */
final class Flows {
  final String name = Shared.name("flow");
  final String steps = name + "-steps";
  final String undos = name + "-undos";

  /**
   * A step with an undo, from its name and then those that it needs: {@code "d b c"}. A name that
   * ends in "?" is a signal step's, with a timeout of an hour.
   */
  ObjectNode step(String nameAndNeeds) {
    List<String> names = List.of(nameAndNeeds.split(" "));
    if (names.get(0).endsWith("?")) {
      return obj(
          "name",
          names.get(0),
          "signal",
          true,
          "timeout",
          "1h",
          "needs",
          names.subList(1, names.size()));
    }
    return obj(
        "name", names.get(0),
        "queue", steps,
        "needs", names.subList(1, names.size()),
        "undo", obj("queue", undos));
  }

  ObjectNode request(String... namesAndNeeds) {
    return obj("name", name, "steps", Arrays.stream(namesAndNeeds).map(this::step).toList());
  }

  String start(String... namesAndNeeds) {
    return start(request(namesAndNeeds));
  }

  static String start(JsonNode request) {
    return text(Shared.a().call("start-workflow", request), "id");
  }

  static List<JsonNode> claim(String queue) {
    return list(
        Shared.b().call("claim", "queue", queue, "executor", queue, "limit", 1000).get("jobs"));
  }

  /** Claims all that the queue offers, which must be exactly these steps. */
  static Map<String, JsonNode> claimExactly(String queue, String... stepNames) {
    List<JsonNode> jobs = claim(queue);
    assertThat(jobs).extracting(Flows::stepOf).containsExactlyInAnyOrder(stepNames);
    Map<String, JsonNode> byStep = new TreeMap<>();
    jobs.forEach(job -> byStep.put(stepOf(job), job));
    return byStep;
  }

  static JsonNode claimOnly(String queue, String stepName) {
    return claimExactly(queue, stepName).values().iterator().next();
  }

  /** Claims and completes the steps one by one. Each must be the only one on offer. */
  void run(String... stepNames) {
    for (String step : stepNames) {
      complete(claimOnly(steps, step));
    }
  }

  /**
   * Completes the undo jobs, which must come one at a time, and returns "step:outcome" for each.
   */
  List<String> undoAll() {
    List<String> undone = new ArrayList<>();
    for (List<JsonNode> jobs = claim(undos); !jobs.isEmpty(); jobs = claim(undos)) {
      assertThat(jobs).hasSize(1);
      JsonNode job = jobs.get(0);
      undone.add(stepOf(job) + ":" + text(job.get("workflow"), "outcome"));
      complete(job);
    }
    return undone;
  }

  /** The result is the step's name. */
  static void complete(JsonNode job) {
    Shared.a().call("complete", "receipt", job.get("receipt"), "result", stepOf(job));
  }

  static void failForGood(JsonNode job) {
    Shared.a().call("fail", "receipt", job.get("receipt"), "retry", false);
  }

  static Reply spawn(JsonNode job, JsonNode... steps) {
    return Shared.a()
        .send(
            "complete",
            "receipt",
            job.get("receipt"),
            "result",
            stepOf(job),
            "spawn",
            List.of(steps));
  }

  /** The result is the step's name. */
  static JsonNode signal(String id, String step) {
    return Shared.b().call("signal-workflow", "id", id, "step", step, "result", step);
  }

  /** Brings the timeout of a step that is waiting to so many milliseconds from now. */
  static void timeOutIn(int millis, String id, String step) {
    Shared.database()
        .text(
            """
        update dibs.workflow_signal g set timeout_at = clock_timestamp() + ? * interval '1 ms'
        from dibs.workflow_step s
        where s.workflow_id = ? and s.name = ? and (g.workflow_id, g.step_no) = (s.workflow_id, s.step_no)
          and g.timeout_at is not null
        returning g.step_no
        """,
            millis,
            id,
            step);
  }

  /** Ends the workflow's timeout now. */
  static void makeLate(String id) {
    Shared.database()
        .execute("update dibs.workflow set timeout_at = clock_timestamp() where id = ?", id);
  }

  static List<String> stepStates(String id) {
    return texts(get(id).get("steps"), "state");
  }

  static JsonNode get(String id) {
    return Shared.b().call("get-workflow", "id", id);
  }

  static String state(String id) {
    return text(get(id), "state");
  }

  static String stepOf(JsonNode job) {
    return text(job.get("workflow"), "step");
  }

  static String workflowOf(JsonNode job) {
    return text(job.get("workflow"), "id");
  }
}
