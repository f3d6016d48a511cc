package dev.dibs.job.admin;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.Sql;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job that was enqueued with `replace` never runs again after a newer one has taken its key. */
class SupersededIT {
  private static final String TAKE_KEY =
      "select dibs.enqueue_keyed(?, key => 'k', key_until => 'started', replace => true)";

  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @ParameterizedTest
  @ValueSource(strings = {"fail", "release", "unstarted", "expire"})
  void itIsCancelledHoweverItsClaimEnds(String ending) {
    String old = change();
    JsonNode held = queue.claimOne();
    String newer = change();

    switch (ending) {
      case "fail" -> {
        assertThat(queue.fail(held, "error", "boom"))
            .isEqualTo(obj("id", old, "state", "cancelled", "replayed", false));
        assertThat(text(queue.fail(held), "state")).isEqualTo("cancelled");
        assertThat(queue.job(old).at("/attempts/0/error").asText()).isEqualTo("boom");
      }
      case "expire" -> expire(held);
      default ->
          assertThat(text(queue.release(held, "unstarted", ending.equals("unstarted")), "state"))
              .isEqualTo("cancelled");
    }
    assertSuperseded(old, newer);
    assertThat(ids(queue.claim("limit", 9))).containsExactly(newer);
    assertThat(ids(queue.jobs("search", "superseded by"))).containsExactly(old);
  }

  @Test
  void oneThatAwaitsARetryIsCancelledAsTheKeyIsTaken() {
    String old = change();
    queue.fail(queue.claimOne(), "retryIn", "1h");
    assertThat(queue.state(old)).isEqualTo("waiting");
    assertSuperseded(old, change());
  }

  @ParameterizedTest
  @ValueSource(strings = {"started", "ended"})
  void aRetryByHandRunsOnlyTheNewestOfThoseThatFailed(String until) {
    List<String> ids = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      ids.add(queue.enqueue("key", "k", "keyUntil", until, "replace", true));
      queue.fail(queue.claimOne(), "retry", false);
    }
    assertThat(retry(ids.get(0))).isEqualTo("cancelled");
    assertSuperseded(ids.get(0), ids.get(3));

    assertThat(Pages.total(server, "retry-failed", queue.request("dryRun", true))).isEqualTo(1);
    assertThat(Pages.total(server, "retry-failed", queue.request())).isEqualTo(1);
    assertThat(ids(queue.claim("limit", 9))).containsExactly(ids.get(3));
  }

  @Test
  void oneWithCheckpointsMayFinishUntilTheyAreForgotten() {
    String old = change();
    JsonNode held = queue.claimOne();
    queue.send("checkpoint", held, "name", "half").ok();
    queue.fail(held, "retryIn", 0);
    String newer = change("delay", "1h");
    queue.fail(queue.claimOne(), "retry", false);
    assertThat(retry(old)).isEqualTo("waiting");
    assertThat(change("delay", "1h")).isEqualTo(newer);

    assertThat(text(server.call("update-job", "id", old, "fresh", true), "state"))
        .isEqualTo("cancelled");
    assertSuperseded(old, newer);
  }

  @Test
  void oneThatWasEnqueuedWithoutReplaceIsTriedAgain() {
    String old = queue.enqueue("key", "k", "keyUntil", "started");
    JsonNode held = queue.claimOne();
    String newer = change();
    queue.fail(held, "retryIn", 0);
    assertThat(ids(queue.claim("limit", 9))).containsExactlyInAnyOrder(old, newer);
  }

  @Test
  void aCancelledJobSupersedesNothingUntilItIsRetried() {
    String old = change();
    JsonNode held = queue.claimOne();
    String newer = cancel(change());
    assertThat(text(queue.fail(held, "retryIn", "1h"), "state")).isEqualTo("waiting");

    assertThat(retry(newer)).isEqualTo("waiting");
    assertSuperseded(old, newer);
  }

  @Test
  void aJobBetweenCancelledOnesStillCounts() {
    String old = change();
    JsonNode held = queue.claimOne();
    cancel(change());
    String ran = change();
    queue.complete(queue.claimOne());
    cancel(change());
    queue.fail(held);
    assertSuperseded(old, ran);
  }

  @Test
  void aNewerJobCountsAfterItIsPrunedUnlessItWasCancelled() {
    queue.set("retention", "1s");
    String old = change();
    queue.fail(queue.claimOne(), "retry", false);
    awaitPruned(cancel(change()));
    assertThat(retry(old)).isEqualTo("waiting");
    queue.fail(queue.claimOne(), "retry", false);

    // With the cancelled one pruned, the next job finds the key free and takes it from nobody.
    awaitPruned(cancel(change()));
    String ran = queue.enqueue("key", "k");
    queue.complete(queue.claimOne());
    awaitPruned(ran);
    queue.set("retention", "1h");
    assertThat(retry(old)).isEqualTo("cancelled");
    assertSuperseded(old, ran);

    queue.set("retention", "1s");
    awaitPruned(old);
    assertThat(
            Shared.database()
                .number("select count(*) from dibs.former_holder where queue = ?", queue.name()))
        .isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailureWaitsToSeeWhetherAnOpenEnqueueCommits(boolean commits) {
    change();
    JsonNode held = queue.claimOne();
    try (Sql open = Shared.database().begin()) {
      open.execute(TAKE_KEY, queue.name());
      var failure = server.sendAsync("fail", obj("receipt", held.get("receipt")));
      assertStillWaiting(failure);
      if (commits) {
        open.commit();
      } else {
        open.rollback();
      }
      assertThat(text(failure.join().ok(), "state")).isEqualTo(commits ? "cancelled" : "waiting");
    }
  }

  @Test
  void anOpenEnqueuePutsOffTheReapingOfThatOneJob() {
    String old = change();
    String other = queue.enqueue();
    List<JsonNode> held = queue.claim("limit", 2);
    String newer;
    try (Sql open = Shared.database().begin()) {
      newer = open.text(TAKE_KEY, queue.name());
      queue.heartbeat(held.get(0), "lease", "100ms");
      DatabaseClock.shared().awaitExpiry(queue.heartbeat(held.get(1), "lease", "100ms"));
      assertThat(ids(queue.claim("limit", 9))).containsExactly(other);
      assertThat(queue.state(old)).isEqualTo("running");
      open.commit();
    }
    assertThat(ids(queue.claim("limit", 9))).containsExactly(newer);
    eventually().until(() -> queue.claim().isEmpty() && !queue.state(old).equals("running"));
    assertSuperseded(old, newer);
  }

  @Test
  void aFailureThatRacesTheNextChangeLeavesOnlyTheNewerJob() {
    change();
    JsonNode held = queue.claimOne();
    for (int round = 0; round < 60; round++) {
      JsonNode failing = held;
      List<String> ids =
          Race.of(2, i -> i == 0 ? change() : text(queue.via(1).fail(failing, "retryIn", 0), "id"));
      held = queue.claimOne("limit", 9);
      assertThat(text(held, "id")).isEqualTo(ids.get(0));
    }
  }

  private String change(Object... fields) {
    return text(
        server.call(
            "enqueue",
            queue.request(fields).put("key", "k").put("keyUntil", "started").put("replace", true)),
        "id");
  }

  private String cancel(String id) {
    return text(server.call("cancel-job", "id", id), "id");
  }

  private String retry(String id) {
    return text(server.call("retry-job", "id", id), "state");
  }

  private void expire(JsonNode held) {
    queue.heartbeat(held, "lease", "100ms");
    eventually()
        .until(
            () -> {
              server.call("reap");
              return !queue.state(text(held, "id")).equals("running");
            });
  }

  private void awaitPruned(String id) {
    eventually()
        .until(
            () -> {
              server.call("tick");
              return server.send("get-job", "id", id).status() == 404;
            });
  }

  private void assertSuperseded(String id, String by) {
    JsonNode job = queue.job(id);
    assertThat(text(job, "state")).isEqualTo("cancelled");
    assertThat(text(job, "error")).startsWith("superseded by job " + by + ",");
  }
}
