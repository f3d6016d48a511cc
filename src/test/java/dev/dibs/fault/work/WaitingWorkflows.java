package dev.dibs.fault.work;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.texts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.fault.Journal;
import dev.dibs.fault.Names;
import dev.dibs.fault.RetryingClient;
import dev.dibs.fault.Time;
import dev.dibs.fault.Worker;
import dev.dibs.fault.Worker.Held;
import dev.dibs.fault.check.History;
import dev.dibs.testing.database.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Workflows whose first step spawns two more. A signal step waits for all three, and a last step
 * for the signal. An optional step beside them fails, and the workflow's own timeout ends some.
 * Each other step, and each undo, posts to the ledger without a key.
 */
public final class WaitingWorkflows implements Workload {
  private static final List<String> POSTING = List.of("split", "part-a", "part-b", "last");
  private static final String DONE = "WAITED";
  private static final String UNDONE = "UNWAITED";

  private enum Fate {
    RESULT,
    ERROR,
    TIMEOUT,
    RESULT_AGAINST_TIMEOUT,
    WORKFLOW_TIMEOUT
  }

  /** The states are those that it may end in, from what its signal was told. */
  private record Started(String id, long serial, Fate fate, Set<String> states) {}

  private final Names names;
  private final History history;
  private final RetryingClient client;
  private final Worker worker;
  private final Queue<Started> started = new ConcurrentLinkedQueue<>();

  public WaitingWorkflows(Names names, History history, RetryingClient client) {
    this.names = names;
    this.history = history;
    this.client = client;
    worker = new Worker(client, history);
    client.call(
        "set-queue",
        obj("queue", names.waiting(), "maxAttempts", 10_000, "onFailed", names.hooks()));
  }

  @Override
  public void produce(Random random, BooleanSupplier faultLasts) {
    for (Fate fate : Fate.values()) {
      start(fate, random);
    }
  }

  @Override
  public List<Consumer<Random>> turns() {
    String executor = names.prefix() + "-spawner";
    return Collections.nCopies(
        2,
        random ->
            worker
                .claim(worker.claimRequest(names.waiting(), executor, 2, Worker.LEASE))
                .forEach(this::work));
  }

  @Override
  public List<String> check(Sql sql, Journal journal) {
    List<String> found = new ArrayList<>();
    for (Started workflow : started) {
      JsonNode read = client.call("get-workflow", obj("id", workflow.id()));
      String state = read.get("state").asText();
      boolean cutShort = workflow.fate() == Fate.WORKFLOW_TIMEOUT;
      if (!workflow.states().contains(state)
          || read.has("timedOut") != cutShort
          || (!cutShort && read.get("steps").size() != POSTING.size() + 2)) {
        found.add(
            "broken wait: %s is %s with %s"
                .formatted(workflow, state, texts(read.get("steps"), "name")));
      }
      boolean undone = state.equals("undone");
      for (String step : POSTING) {
        int runs = undone && step.equals("last") ? 0 : 1;
        long mark = mark(workflow.serial(), step);
        List<Integer> posts = List.of(journal.count(DONE, mark), journal.count(UNDONE, mark));
        // A timeout may come before a step has run, or while it runs and may have had an effect.
        boolean stoppedEarly = cutShort && posts.get(0) == 0 && posts.get(1) <= runs;
        if (!stoppedEarly && !posts.equals(List.of(runs, undone ? runs : 0))) {
          found.add(
              "broken wait: %s, %s, did and undid %s %s times"
                  .formatted(workflow, state, step, posts));
        }
      }
    }
    return found;
  }

  private void start(Fate fate, Random random) {
    long serial = history.nextSerial();
    boolean timed = fate == Fate.TIMEOUT || fate == Fate.RESULT_AGAINST_TIMEOUT;
    JsonNode signal = obj("name", "paid", "signal", true, "timeout", timed ? "100ms" : null);
    JsonNode extra = obj("name", "extra", "queue", names.waiting(), "optional", true);
    JsonNode steps =
        arr(step("split"), signal, extra, step("last").set("needs", arr("split", "paid", "extra")));
    ObjectNode request =
        obj("name", names.waiting(), "key", "w" + serial, "input", serial, "steps", steps);
    request.put("timeout", fate == Fate.WORKFLOW_TIMEOUT ? "300ms" : "1d");
    String id = client.call("start-workflow", request).get("id").asText();
    // Some signals come before the step's needs are met, and some after.
    Time.pass(random.nextInt(timed ? 300 : 100));
    Set<String> states =
        switch (fate) {
          case RESULT -> {
            signal(id, "result", "first");
            yield Set.of("completed");
          }
          case ERROR -> {
            signal(id, "error", "declined");
            yield Set.of("undone");
          }
          case TIMEOUT, WORKFLOW_TIMEOUT -> Set.of("undone");
          // A repeat of an accepted signal is not accepted, so that answer proves nothing.
          case RESULT_AGAINST_TIMEOUT ->
              signal(id, "result", "first") ? Set.of("completed") : Set.of("completed", "undone");
        };
    if (fate != Fate.TIMEOUT && fate != Fate.WORKFLOW_TIMEOUT && signal(id, "result", "second")) {
      history.violation("broken wait: workflow " + id + " accepted a second signal");
    }
    started.add(new Started(id, serial, fate, states));
  }

  private boolean signal(String id, String field, String value) {
    return client
        .call("signal-workflow", obj("id", id, "step", "paid", field, value))
        .get("accepted")
        .asBoolean();
  }

  private void work(Held held) {
    JsonNode workflow = held.workflow();
    String step = workflow.get("step").asText();
    boolean undo = workflow.path("undo").asBoolean();
    if (step.equals("extra")) {
      worker.fail(held, false, true);
      return;
    }
    ObjectNode effects =
        Worker.post(
            names.account(), undo ? UNDONE : DONE, mark(workflow.get("input").asLong(), step));
    if (!undo && step.equals("split")) {
      effects.set("spawn", arr(step("part-a"), step("part-b")));
    } else if (!undo && step.equals("last")) {
      Set<String> needs = new HashSet<>();
      workflow.get("results").fieldNames().forEachRemaining(needs::add);
      if (!needs.equals(Set.of("split", "part-a", "part-b", "paid"))
          || !workflow.path("errors").has("extra")
          || !workflow.at("/results/paid").asText().equals("first")) {
        history.violation("broken wait: the last step began with " + workflow);
      }
    }
    worker.complete(held, effects);
  }

  private ObjectNode step(String name) {
    return obj("name", name, "queue", names.waiting(), "undo", obj("queue", names.waiting()));
  }

  private static long mark(long serial, String step) {
    return serial * POSTING.size() + POSTING.indexOf(step);
  }
}
