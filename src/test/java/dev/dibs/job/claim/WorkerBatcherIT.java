package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.job.SlowClaims;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls for one job keep every promise when they share a statement with other workers' calls. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WorkerBatcherIT {
  private final TestDatabase database = Shared.database();
  private final Instance patient =
      Program.on(database)
          .env("DIBS_TICK", "off")
          .env("DIBS_LOCK_TIMEOUT", "2m")
          .env("DIBS_STATEMENT_TIMEOUT", "2m")
          .start();

  @AfterAll
  void stop() {
    patient.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void busyWorkersShareCommitsAndEachGetsItsOwnJobs(boolean careful) {
    TestQueue queue = TestQueue.create();
    List<String> all = queue.fill(1500);

    List<List<String>> worked =
        Race.of(
            32,
            worker -> {
              String executor = queue.executor() + worker;
              List<String> mine = new ArrayList<>();
              List<JsonNode> held = queue.via(worker).claim("executor", executor);
              while (!held.isEmpty()) {
                JsonNode job = held.get(0);
                assertThat(all.get(job.get("payload").asInt())).isEqualTo(text(job, "id"));
                mine.add(text(job, "id"));
                ObjectNode next = queue.request("executor", executor);
                if (careful) {
                  next.put("maxHeld", 1).put("requestId", "r" + mine.size());
                }
                JsonNode reply = queue.via(worker).complete(job, "result", worker, "next", next);
                assertThat(text(reply, "replayed")).isEqualTo("false");
                held = list(reply.get("next"));
              }
              return mine;
            });

    assertThat(worked.stream().flatMap(List::stream)).containsExactlyInAnyOrderElementsOf(all);
    for (int worker = 0; worker < worked.size(); worker++) {
      assertThat(
              database.column(
                  "select job_id from dibs.ended where executor = ? and result = ?",
                  queue.executor() + worker,
                  String.valueOf(worker)))
          .containsExactlyInAnyOrderElementsOf(worked.get(worker));
    }
    assertThat(
            database.number(
                "select count(distinct xmin::text) from dibs.ended where queue = ?", queue.name()))
        .isLessThan(all.size());
  }

  @Test
  void badStuckAndRepeatedCallsHarmNoOther() {
    TestQueue queue = TestQueue.on(patient);
    queue.fill(200);
    List<JsonNode> held = queue.claim("limit", 40);
    held.subList(0, 10).forEach(queue::complete);
    held.subList(10, 20).forEach(job -> queue.release(job, "delay", "1h"));

    amidStuckCalls(
        queue,
        () -> {
          List<Reply> replies =
              Race.of(
                  40,
                  i ->
                      queue.send(
                          "complete",
                          held.get(i),
                          "next",
                          queue.request("executor", queue.executor() + i)));
          for (int i = 0; i < 40; i++) {
            if (i / 10 == 1) {
              replies.get(i).assertProblem(409, "claim_lost");
            } else {
              assertThat(replies.get(i).ok().get("replayed").asBoolean()).isEqualTo(i < 10);
            }
            assertThat(heldBy(queue.executor() + i)).isEqualTo(i / 10 == 1 ? 0 : 1);
          }
        });
  }

  @Test
  void aJobThatATransactionHasLockedHoldsUpOnlyItsOwnCall() {
    TestQueue queue = TestQueue.on(patient);
    queue.fill(100);
    List<JsonNode> held = queue.claim("limit", 30);
    List<CompletableFuture<Reply>> calls = new ArrayList<>();
    try (Sql holder = database.begin()) {
      for (int i = 0; i < held.size(); i += 10) {
        holder.text("select dibs.complete(?)", text(held.get(i), "receipt"));
      }
      for (JsonNode job : held) {
        calls.add(patient.sendAsync("complete", obj("receipt", text(job, "receipt"))));
      }
      eventually().until(() -> calls.stream().filter(CompletableFuture::isDone).count() == 27);
    }
    assertThat(calls).map(call -> text(call.join().ok(), "replayed")).containsOnly("false");
  }

  @Test
  void oneReceiptSentManyTimesCompletesOnce() {
    TestQueue queue = TestQueue.create();
    queue.fill(10);
    for (JsonNode job : queue.claim("limit", 10)) {
      assertThat(Race.of(20, i -> queue.via(i).complete(job, "result", i)))
          .filteredOn(reply -> !reply.get("replayed").asBoolean())
          .hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"maxHeld", "executorConcurrency", "concurrency"})
  void capsAreExact(String cap) {
    TestQueue queue = cap.equals("maxHeld") ? TestQueue.create() : TestQueue.create(cap, 3);
    Integer maxHeld = cap.equals("maxHeld") ? 3 : null;
    queue.fill(200);
    SlowClaims.during(
        queue,
        () -> {
          for (int round = 0; round < 3; round++) {
            List<JsonNode> held =
                Race.of(40, i -> queue.via(i).claim("maxHeld", maxHeld)).stream()
                    .flatMap(List::stream)
                    .toList();
            assertThat(held).hasSize(3);
            held.forEach(queue::complete);
          }
        });
  }

  @Test
  void oneRequestIdSentManyTimesClaimsOnce() {
    TestQueue queue = TestQueue.create();
    queue.fill(100);
    SlowClaims.during(
        queue,
        () -> {
          for (String request : List.of("a", "b", "c")) {
            List<String> receipts =
                Race.of(30, i -> text(queue.via(i).claimOne("requestId", request), "receipt"));
            assertThat(receipts).containsOnly(receipts.get(0));
          }
        });
    assertThat(heldBy(queue.executor())).isEqualTo(3);
  }

  @Test
  void aJobComesWholeAndInItsTurn() {
    TestQueue queue = TestQueue.on(patient, "maxAttempts", 7);
    String large = "x".repeat(100_000);
    amidStuckCalls(
        queue,
        () -> {
          String last = queue.enqueue("payload", large);
          String first = queue.enqueue("priority", 1, "key", "k", "group", "g", "payload", "small");

          JsonNode job = queue.claimOne();
          assertThat(text(job, "uid")).endsWith("%012x".formatted(Long.parseLong(first)));
          assertThat(
                  job.<ObjectNode>deepCopy()
                      .without(List.of("receipt", "leaseUntil", "uid"))
                      .toString())
              .isEqualTo(
                  obj("id", first, "queue", queue.name(), "payload", "small", "attempt", 1)
                      .setAll(obj("maxAttempts", 7, "key", "k", "group", "g"))
                      .toString());
          assertThat(text(job, "leaseUntil")).isEqualTo(text(queue.job(first), "leaseUntil"));

          JsonNode next = queue.complete(job, "next", queue.claimRequest()).at("/next/0");
          assertThat(text(next, "id")).isEqualTo(last);
          assertThat(text(next, "payload")).isEqualTo(large);
        });
  }

  @Test
  void jobsThatDoNotFitOneReplyAllComeWhole() {
    TestQueue queue = TestQueue.create();
    String padding = "x".repeat(40_000);
    List<String> all = queue.fill(120, i -> obj("payload", i + padding));

    List<List<JsonNode>> claimed =
        Race.of(40, worker -> Stream.generate(() -> queue.claimOne()).limit(3).toList());

    assertThat(claimed.stream().flatMap(List::stream))
        .hasSize(120)
        .allMatch(job -> text(job, "payload").equals(all.indexOf(text(job, "id")) + padding));
  }

  @Test
  void noOtherClaimTakesTheSlotThatACompletionFreesForItself() {
    TestQueue queue = TestQueue.create();
    queue.fill(201);
    JsonNode first = queue.claimOne();
    AtomicBoolean working = new AtomicBoolean(true);
    Race.run(
        12,
        caller -> {
          while (caller > 0 && working.get()) {
            assertThat(queue.claim("maxHeld", 1)).isEmpty();
          }
          try {
            JsonNode job = first;
            for (int i = 0; caller == 0 && i < 200; i++) {
              job = queue.complete(job, "next", queue.claimRequest("maxHeld", 1)).at("/next/0");
              assertThat(job.isObject()).as("the next job").isTrue();
            }
          } finally {
            working.set(false);
          }
        });
  }

  @Test
  void aWorkflowsStepsHaveTheirContextAndStartTheNext() {
    TestQueue queue = TestQueue.on(patient);
    amidStuckCalls(
        queue,
        () -> {
          JsonNode steps = arr(queue.request("name", "a"), queue.request("name", "b"));
          patient.call("start-workflow", "name", queue.name(), "input", 5, "steps", steps);

          JsonNode a = queue.claimOne();
          assertThat(a.at("/workflow/input").asInt()).isEqualTo(5);
          JsonNode reply = queue.complete(a, "result", 6, "next", queue.claimRequest());
          assertThat(reply.at("/next/0/workflow/results/a").asInt()).isEqualTo(6);
        });
  }

  @Test
  void aPausedQueueGivesNothingAndAnEmptyClaimReapsFirst() {
    TestQueue queue = TestQueue.on(patient);
    amidStuckCalls(
        queue,
        () -> {
          String id = queue.enqueue();
          queue.set("paused", true);
          assertThat(queue.claim()).isEmpty();
          queue.set("paused", false);

          queue.heartbeat(queue.claimOne(), "lease", "100ms");
          eventually().until(() -> ids(queue.claim()).equals(List.of(id)));
        });
  }

  private long heldBy(String executor) {
    return database.number("select count(*) from dibs.claim where executor = ?", executor);
  }

  /** Two calls of each kind that wait for a lock make the queue look busy, so others are shared. */
  private void amidStuckCalls(TestQueue queue, Runnable work) {
    TestQueue other = TestQueue.on(patient);
    other.fill(2);
    ObjectNode claim = queue.request("executor", other.executor(), "maxHeld", 2);
    List<CompletableFuture<Reply>> stuck = new ArrayList<>();
    List<JsonNode> jobs = other.claim("limit", 2);
    try (Sql holder = database.begin()) {
      holder.rows("select pg_advisory_xact_lock(dibs.lock_key('executor', ?))", other.executor());
      for (JsonNode job : jobs) {
        stuck.add(
            patient.sendAsync("complete", obj("receipt", text(job, "receipt"), "next", claim)));
        stuck.add(patient.sendAsync("claim", claim));
      }
      stuck.forEach(call -> assertStillWaiting(call));
      work.run();
      assertThat(stuck).noneMatch(CompletableFuture::isDone);
    }
    stuck.forEach(call -> call.join().ok());
  }
}
