package dev.dibs.workflow;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkflowRacesIT {
  private final Flows flows = new Flows();

  @Test
  void diamondsWhoseMiddleStepsCompleteInParallelDeliverEachLastStepOnce() {
    Diamonds diamonds = new Diamonds(200);
    diamonds.raceSiblings(
        (side, job) ->
            Shared.instance(side).call("complete", "receipt", job.get("receipt"), "result", side));
    diamonds.assertEachLastStepIsDeliveredOnce();
  }

  @Test
  void diamondsWhoseMiddleStepsCompleteInOneBatchDeliverEachLastStepOnce() {
    Diamonds diamonds = new Diamonds(200);
    completeBatch(0, diamonds.middle);
    diamonds.assertEachLastStepIsDeliveredOnce();
  }

  @Test
  void batchesThatCrossTheSameWorkflowsInOppositeOrdersBothComplete() {
    Diamonds diamonds = new Diamonds(200);
    List<JsonNode> backwards = new ArrayList<>(diamonds.side("c"));
    Collections.reverse(backwards);
    Race.run(2, side -> completeBatch(side, side == 0 ? diamonds.side("b") : backwards));
    diamonds.assertEachLastStepIsDeliveredOnce();
  }

  @Test
  void siblingsThatFailTogetherDoNotDeadlockAndAreUndoneOnce() {
    Diamonds diamonds = new Diamonds(60);
    // Straight to SQL, where a deadlock would show. The server would hide one by trying again.
    try (Sql left = new Sql(Shared.database().connect());
        Sql right = new Sql(Shared.database().connect())) {
      String fail =
          "select dibs.end_claims(array[?::bigint], array[?::uuid], '{failed}', '{no}', '{false}')";
      diamonds.raceSiblings(
          (side, job) -> {
            String[] receipt = text(job, "receipt").split("\\.", 2);
            (side == 0 ? left : right).execute(fail, receipt[0], receipt[1]);
          });
    }

    List<String> undone = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      List<JsonNode> undos = Flows.claim(flows.undos);
      assertThat(undos)
          .extracting(Flows::workflowOf)
          .containsExactlyInAnyOrderElementsOf(diamonds.ids);
      assertThat(undos)
          .extracting(Flows::stepOf)
          .isSubsetOf(round < 2 ? List.of("b", "c") : List.of("a"));
      undos.forEach(job -> undone.add(Flows.workflowOf(job) + Flows.stepOf(job)));
      completeBatch(0, undos);
    }
    assertThat(undone).doesNotHaveDuplicates();
    assertThat(count("undone")).isEqualTo(60);
  }

  @Test
  void aCancelThatRacesAClaimEitherStopsTheStepOrAwaitsIt() {
    for (int round = 0; round < 40; round++) {
      String id = flows.start("a", "b a");
      List<JsonNode> replies =
          Race.of(
              2,
              caller ->
                  caller == 0
                      ? Shared.a().call("cancel-workflow", "id", id)
                      : Shared.b().call("claim", "queue", flows.steps, "executor", flows.name));
      JsonNode claimed = replies.get(1).get("jobs");
      assertThat(text(replies.get(0), "state")).isEqualTo(claimed.isEmpty() ? "undone" : "undoing");
      claimed.forEach(Flows::complete);
      assertThat(flows.undoAll()).hasSameSizeAs(claimed);
    }
    Flows.claimExactly(flows.steps);
    assertThat(count("undone")).isEqualTo(40);
  }

  @Test
  void racingStartsWithOneKeyMakeOneWorkflow() {
    JsonNode request = flows.request("a").put("key", "once");
    List<JsonNode> replies = Race.of(30, i -> Shared.instance(i).call("start-workflow", request));

    assertThat(replies).filteredOn(reply -> reply.get("created").asBoolean()).hasSize(1);
    assertThat(replies.stream().map(reply -> text(reply, "id")).distinct()).hasSize(1);
    Flows.claimExactly(flows.steps, "a");
  }

  @Test
  void aRepeatableReadCallerThatMissedASiblingsEndingMustTryAgain() {
    Diamonds diamonds = new Diamonds(1);
    String receipt = text(diamonds.middle.get(1), "receipt");
    try (Sql caller = Shared.database().begin()) {
      takeSnapshot(caller);
      Flows.complete(diamonds.middle.get(0));
      assertSerializationFailure(caller, receipt);

      takeSnapshot(caller);
      caller.execute("select dibs.complete(?)", receipt);
      Flows.claimExactly(flows.steps);
      caller.commit();
    }
    diamonds.assertEachLastStepIsDeliveredOnce();
  }

  @Test
  void aRepeatableReadCallerThatMissedACancelStartsNoStep() {
    String id = flows.start("a", "b a");
    String receipt = text(Flows.claimOnly(flows.steps, "a"), "receipt");
    try (Sql caller = Shared.database().begin()) {
      takeSnapshot(caller);
      Shared.a().call("cancel-workflow", "id", id);
      assertSerializationFailure(caller, receipt);

      takeSnapshot(caller);
      caller.execute("select dibs.complete(?)", receipt);
      caller.commit();
    }
    Flows.claimExactly(flows.steps);
    assertThat(flows.undoAll()).containsExactly("a:completed");
  }

  private static void takeSnapshot(Sql caller) {
    caller.execute("set transaction isolation level repeatable read");
    caller.execute("select count(*) from dibs.workflow");
  }

  private static void assertSerializationFailure(Sql caller, String receipt) {
    assertThatThrownBy(() -> caller.execute("select dibs.complete(?)", receipt))
        .isInstanceOfSatisfying(
            Sql.Failure.class, e -> assertThat(e.sqlState()).isEqualTo("40001"));
    caller.rollback();
  }

  private static void completeBatch(int caller, List<JsonNode> jobs) {
    List<?> items = jobs.stream().map(job -> obj("receipt", job.get("receipt"))).toList();
    assertThat(
            Shared.instance(caller).call("complete-batch", "jobs", items).findValuesAsText("state"))
        .hasSameSizeAs(jobs)
        .containsOnly("completed");
  }

  private int count(String state) {
    return Shared.a()
        .call("list-workflows", "name", flows.name, "state", state, "limit", 1000)
        .get("workflows")
        .size();
  }

  /** Workflows a → b, c → d, with b and c claimed. */
  private final class Diamonds {
    final List<String> ids;
    final List<JsonNode> middle;

    Diamonds(int count) {
      ids =
          IntStream.range(0, count).mapToObj(i -> flows.start("a", "b a", "c a", "d b c")).toList();
      completeBatch(0, Flows.claim(flows.steps));
      middle = Flows.claim(flows.steps).stream().sorted(comparing(Flows::workflowOf)).toList();
      assertThat(middle).hasSize(2 * count);
    }

    List<JsonNode> side(String step) {
      return middle.stream().filter(job -> Flows.stepOf(job).equals(step)).toList();
    }

    /** Two callers get the two middle steps of each workflow at the same moment. */
    void raceSiblings(BiConsumer<Integer, JsonNode> ending) {
      for (int i = 0; i < middle.size(); i += 2) {
        List<JsonNode> siblings = middle.subList(i, i + 2);
        Race.run(2, side -> ending.accept(side, siblings.get(side)));
      }
    }

    void assertEachLastStepIsDeliveredOnce() {
      List<JsonNode> last = Flows.claim(flows.steps);
      assertThat(last).extracting(Flows::workflowOf).containsExactlyInAnyOrderElementsOf(ids);
      assertThat(last)
          .allSatisfy(
              job ->
                  assertThat(job.at("/workflow/results").fieldNames())
                      .toIterable()
                      .containsExactly("b", "c"));
      completeBatch(0, last);
      assertThat(count("completed")).isEqualTo(ids.size());
    }
  }
}
