package dev.dibs.workflow;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TimeoutsAndOptionalStepsIT {
  private final Client dibs = Shared.a();
  private final Flows flows = new Flows();

  @Test
  void aTickUndoesAHeldWorkflowWhoseTimeIsUp() {
    String id = Flows.start(timed("a", "b a").put("onFailure", "hold"));
    flows.run("a");
    Flows.failForGood(Flows.claimOnly(flows.steps, "b"));
    dibs.call("tick");
    assertThat(Flows.state(id)).isEqualTo("held");

    Flows.makeLate(id);
    tickUntil(id, "undoing");

    assertThat(flows.undoAll()).containsExactly("b:unknown", "a:completed");
    JsonNode listed = dibs.call("list-workflows", "name", flows.name).at("/workflows/0");
    assertThat(listed.get("timedOut").asBoolean()).isTrue();
    assertThat(listed.get("failedStep").isNull()).isTrue();
  }

  @Test
  void theTimeoutCountsFromTheStart() {
    tickUntil(Flows.start(flows.request("a").put("timeout", "50ms")), "undone");
    dibs.send("start-workflow", flows.request("a").put("timeout", 0)).assertInvalid("timeout");
  }

  @Test
  void aLastStepOrSignalThatComesLateCompletesNothingThoughNoTickHasCome() {
    String id = Flows.start(timed("a"));
    JsonNode job = Flows.claimOnly(flows.steps, "a");
    Flows.makeLate(id);
    Flows.complete(job);
    assertThat(flows.undoAll()).containsExactly("a:completed");
    assertThat(Flows.get(id).get("timedOut").asBoolean()).isTrue();

    String waiting = Flows.start(timed("paid?"));
    Flows.makeLate(waiting);
    assertThat(Flows.signal(waiting, "paid?")).isEqualTo(obj("accepted", false, "state", "undone"));
  }

  @Test
  void aCompletionThatRacesTheTimeoutLeavesItCompletedOrUndoneOnce() {
    for (int round = 0; round < 20; round++) {
      String id = Flows.start(timed("a"));
      JsonNode job = Flows.claimOnly(flows.steps, "a");
      Race.run(
          3,
          i -> {
            if (i == 0) {
              Flows.complete(job);
            } else {
              Flows.makeLate(id);
              Shared.instance(i).call("tick");
            }
          });

      boolean timedOut = Flows.get(id).has("timedOut");
      assertThat(flows.undoAll()).hasSize(timedOut ? 1 : 0);
      assertThat(Flows.state(id)).isEqualTo(timedOut ? "undone" : "completed");
    }
  }

  @Test
  void anIdleTickReadsNoMoreForManyWorkflowsWithTimeouts() throws Exception {
    try (Connection connection = Shared.database().connect();
        Statement sql = connection.createStatement()) {
      connection.setAutoCommit(false);
      sql.execute(
          """
          insert into dibs.workflow (created_at, step_count, state, name, retention_queue, input, timeout_at)
          select now(), 1, case when n % 2 = 0 then 'running' else 'completed' end, 'many', '', 'null',
            now() + case when n % 2 = 0 then interval '1 day' else interval '-1 day' end
          from generate_series(1, 5000) n;
          select dibs.apply_timeouts()
          """);
      ResultSet read =
          sql.executeQuery(
              """
              select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class
              where relnamespace = 'dibs'::regnamespace and relname like 'workflow%'
              """);
      read.next();
      // Other tests' workflows may be due, or have left dead entries.
      assertThat(read.getLong(1)).isBetween(1L, 1000L);
      connection.rollback();
    }
  }

  @Test
  void aFailureHoldsNothingAndReachesTheStepsThatNeedIt() {
    String id = start("hold", flows.step("a"), optional("b"), flows.step("c a b"));
    Map<String, JsonNode> jobs = Flows.claimExactly(flows.steps, "a", "b");
    JsonNode failed = jobs.values().stream().skip(1).findFirst().orElseThrow();
    dibs.call("fail", "receipt", failed.get("receipt"), "retry", false, "error", "no \"points\"");
    dibs.send("retry-job", "id", failed.get("id")).assertProblem(409, "wrong_state", "gone on");
    dibs.call("cancel-job", "id", failed.get("id"));
    assertThat(Flows.state(id)).isEqualTo("running");
    Flows.complete(jobs.values().iterator().next());

    JsonNode last = Flows.claimOnly(flows.steps, "c");
    assertThat(last.at("/workflow/results")).isEqualTo(obj("a", "a"));
    assertThat(last.at("/workflow/errors")).isEqualTo(obj("b", "no \"points\""));
    Flows.complete(last);
    assertThat(Flows.state(id)).isEqualTo("completed");
    assertThat(flows.undoAll()).isEmpty();
  }

  @Test
  void aSpawnedStepMayBeOptionalAndMayNeedOneThatHasFailed() {
    String id = start("undo", optional("a"), flows.step("b a"));
    Flows.failForGood(Flows.claimOnly(flows.steps, "a"));
    Flows.spawn(Flows.claimOnly(flows.steps, "b"), optional("c a")).ok();

    JsonNode spawned = Flows.claimOnly(flows.steps, "c");
    assertThat(spawned.at("/workflow/errors").has("a")).isTrue();
    Flows.failForGood(spawned);
    assertThat(Flows.state(id)).isEqualTo("completed");
  }

  @Test
  void aSignalStepGoesOnAfterItsTimeoutOrAnEarlyError() {
    String id = start("undo", optional("a?"), optional("b? a?"), flows.step("c a? b?"));
    dibs.call("signal-workflow", "id", id, "step", "b?", "error", "declined");
    Flows.timeOutIn(0, id, "a?");
    assertThat(Flows.signal(id, "a?")).isEqualTo(obj("accepted", false, "state", "running"));

    JsonNode errors = Flows.claimOnly(flows.steps, "c").at("/workflow/errors");
    assertThat(text(errors, "a?")).startsWith("timed out");
    assertThat(text(errors, "b?")).isEqualTo("declined");
  }

  @Test
  void aLaterCancelUndoesItTooAndKeepsItsReason() {
    String id = start("undo", optional("a"), flows.step("b a"));
    Flows.failForGood(Flows.claimOnly(flows.steps, "a"));
    dibs.call("cancel-workflow", "id", id, "reason", "withdrawn");
    dibs.call("cancel-workflow", "id", id, "reason", "again");

    assertThat(flows.undoAll()).containsExactly("a:unknown");
    JsonNode workflow = Flows.get(id);
    assertThat(text(workflow, "cancelReason")).isEqualTo("withdrawn");
    assertThat(text(dibs.call("get-job", "id", workflow.at("/steps/1/jobId")), "cancelReason"))
        .isEqualTo("withdrawn");
  }

  private ObjectNode optional(String nameAndNeeds) {
    return flows.step(nameAndNeeds).put("optional", true);
  }

  private String start(String onFailure, JsonNode... steps) {
    return Flows.start(obj("name", flows.name, "onFailure", onFailure, "steps", List.of(steps)));
  }

  private ObjectNode timed(String... steps) {
    return flows.request(steps).put("timeout", "1h");
  }

  private void tickUntil(String id, String state) {
    eventually()
        .untilAsserted(
            () -> {
              dibs.call("tick");
              assertThat(Flows.state(id)).isEqualTo(state);
            });
  }
}
