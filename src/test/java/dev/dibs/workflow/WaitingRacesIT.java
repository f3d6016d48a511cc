package dev.dibs.workflow;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Signals, timeouts, spawns and retries against whatever can come at the same moment. */
class WaitingRacesIT {
  private static final int ROUNDS = 15;

  private final Flows flows = new Flows();

  @Test
  void ofSignalsThatRaceOneStands() {
    for (int round = 0; round < 5; round++) {
      String id = flows.start("x?", "b x?");
      List<Boolean> accepted =
          Race.of(
              6,
              i ->
                  isAccepted(
                      Shared.instance(i)
                          .call("signal-workflow", "id", id, "step", "x?", "result", i)));
      assertThat(accepted).containsOnlyOnce(true);
      assertThat(Flows.claimOnly(flows.steps, "b").at("/workflow/results/x?").asInt())
          .isEqualTo(accepted.indexOf(true));
    }
  }

  @Test
  void aSignalThatRacesItsTimeoutEitherGoesOnOrUndoes() {
    for (int round = 0; round < ROUNDS; round++) {
      String id = flows.start("a", "x? a", "b x?");
      flows.run("a");
      Flows.timeOutIn(2 * round, id, "x?");
      if (isAccepted(signalAgainst(id, () -> Shared.a().call("tick")))) {
        flows.run("b");
        assertThat(flows.undoAll()).isEmpty();
        assertThat(Flows.state(id)).isEqualTo("completed");
      } else {
        assertThat(flows.undoAll()).containsExactly("a:completed");
        assertThat(Flows.stepStates(id)).containsExactly("completed", "failed", "skipped");
      }
    }
  }

  @Test
  void aSignalThatWasInTimeBeatsATickThoughItCommitsLater() {
    String id = flows.start("x?");
    try (Sql signaller = Shared.database().begin()) {
      signaller.execute("select from dibs.workflow where id = ? for no key update", id);
      Flows.timeOutIn(0, id, "x?");
      // Others see the timeout as due, and this transaction does not.
      signaller.execute(
          "update dibs.workflow_signal set timeout_at = 'infinity' where workflow_id = ?", id);
      assertThat(
              signaller.text(
                  "select accepted from dibs.signal_workflow(?, null, null, 'x?', null, null)", id))
          .isEqualTo("t");
      assertThat(Shared.a().call("tick").path("errors")).isEmpty();
      signaller.commit();
    }
    Shared.a().call("tick");
    assertThat(Flows.state(id)).isEqualTo("completed");
  }

  @Test
  void aSignalThatRacesItsNeedsIsNeverMissed() {
    for (int round = 0; round < ROUNDS; round++) {
      String id = flows.start("a", "x? a", "b x?");
      JsonNode a = Flows.claimOnly(flows.steps, "a");
      assertThat(isAccepted(signalAgainst(id, () -> Flows.complete(a)))).isTrue();
      flows.run("b");
      assertThat(Flows.state(id)).isEqualTo("completed");
    }
  }

  @Test
  void aRepeatableReadCallerThatMissedASignalMustTryAgain() {
    String id = flows.start("a", "x? a");
    String receipt = text(Flows.claimOnly(flows.steps, "a"), "receipt");
    try (Sql caller = Shared.database().begin()) {
      caller.execute("set transaction isolation level repeatable read");
      caller.execute("select count(*) from dibs.workflow");
      Flows.signal(id, "x?");
      assertThatThrownBy(() -> caller.execute("select dibs.complete(?)", receipt))
          .isInstanceOfSatisfying(
              Sql.Failure.class, e -> assertThat(e.sqlState()).isEqualTo("40001"));
    }
    Shared.database().execute("select dibs.complete(?)", receipt);
    assertThat(Flows.state(id)).isEqualTo("completed");
  }

  @Test
  void aSignalThatRacesACancelLeavesNothingRunning() {
    for (int round = 0; round < ROUNDS; round++) {
      String id = flows.start("x?", "b x?");
      boolean accepted =
          isAccepted(signalAgainst(id, () -> Shared.a().call("cancel-workflow", "id", id)));
      assertThat(Flows.state(id)).isEqualTo("undone");
      assertThat(Flows.stepStates(id))
          .isEqualTo(
              accepted ? List.of("completed", "cancelled") : List.of("cancelled", "skipped"));
    }
    Flows.claimExactly(flows.steps);
  }

  @Test
  void aSignalThatWaitsBehindACancelIsRefused() {
    String id = flows.start("a", "x? a");
    try (Sql canceller = Shared.database().begin()) {
      canceller.execute("select dibs.cancel_workflow(?)", id);
      var signal = Shared.a().sendAsync("signal-workflow", obj("id", id, "step", "x?"));
      assertStillWaiting(signal);
      canceller.commit();
      assertThat(signal.join().ok()).isEqualTo(obj("accepted", false, "state", "undone"));
    }
  }

  @Test
  void aSpawnThatRacesASiblingsFailureLeavesNoStepBehind() {
    for (int round = 0; round < ROUNDS; round++) {
      String id = flows.start("a", "b", "join a b");
      List<JsonNode> jobs = List.copyOf(Flows.claimExactly(flows.steps, "a", "b").values());
      Race.run(
          2,
          side -> {
            if (side == 0) {
              Flows.spawn(jobs.get(0), flows.step("x a"), flows.step("y?")).ok();
            } else {
              Shared.b().call("fail", "receipt", jobs.get(1).get("receipt"), "retry", false);
            }
          });
      Flows.claimExactly(flows.steps);
      assertThat(flows.undoAll()).containsExactlyInAnyOrder("a:completed", "b:unknown");
      assertThat(Flows.state(id)).isEqualTo("undone");
      assertThat(Flows.stepStates(id))
          .isIn(
              List.of("completed", "failed", "skipped"),
              List.of("completed", "failed", "skipped", "cancelled", "cancelled"));
    }
  }

  @Test
  void ofSiblingsThatSpawnOneNameOnlyOneDoes() {
    for (int round = 0; round < ROUNDS; round++) {
      flows.start("a", "b");
      List<JsonNode> jobs = Flows.claim(flows.steps);
      assertThat(Race.of(2, side -> Flows.spawn(jobs.get(side), flows.step("x")).status()))
          .containsExactlyInAnyOrder(200, 400);
      Flows.claimExactly(flows.steps, "x");
    }
  }

  @Test
  void aRetryThatRacesACancelOfAHeldWorkflowUndoesTheStepOnce() {
    for (int round = 0; round < ROUNDS; round++) {
      String id = Flows.start(flows.request("a").put("onFailure", "hold"));
      JsonNode a = Flows.claimOnly(flows.steps, "a");
      Flows.failForGood(a);
      List<Integer> statuses =
          Race.of(
              2,
              side ->
                  (side == 0
                          ? Shared.a().send("cancel-workflow", "id", id)
                          : Shared.b().send("retry-job", "id", a.get("id")))
                      .status());
      assertThat(statuses).isIn(List.of(200, 200), List.of(200, 409));
      Flows.claimExactly(flows.steps);
      assertThat(flows.undoAll()).containsExactly("a:unknown");
      assertThat(Flows.state(id)).isEqualTo("undone");
    }
  }

  /** The reply to a signal to "x?" that is sent just as the rival starts. */
  private static JsonNode signalAgainst(String id, Runnable rival) {
    return Race.<JsonNode>of(
            2,
            side -> {
              if (side == 0) {
                return Flows.signal(id, "x?");
              }
              rival.run();
              return obj();
            })
        .get(0);
  }

  private static boolean isAccepted(JsonNode reply) {
    return reply.get("accepted").asBoolean();
  }
}
