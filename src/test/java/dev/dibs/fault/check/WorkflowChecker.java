package dev.dibs.fault.check;

import static dev.dibs.testing.Trees.obj;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.dibs.fault.Journal;
import dev.dibs.fault.Names;
import dev.dibs.fault.RetryingClient;
import dev.dibs.fault.check.History.Workflow;
import dev.dibs.fault.check.Hold.Ending;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks that each workflow is wholly done or wholly undone, and that its jobs kept their order.
 */
public final class WorkflowChecker {
  /** Each step, and one that needs it. */
  private static final List<List<String>> EDGES =
      List.of(
          List.of("first", "left"),
          List.of("first", "right"),
          List.of("left", "last"),
          List.of("right", "last"));

  private final Workflow workflow;
  private final List<Hold> holds;
  private final List<String> found;

  private WorkflowChecker(Workflow workflow, List<Hold> holds, List<String> found) {
    this.workflow = workflow;
    this.holds = holds;
    this.found = found;
  }

  public static List<String> check(
      History history, Names names, Journal journal, RetryingClient client) {
    Map<String, String> states = new HashMap<>();
    Journal.eachPage(
        client,
        "list-workflows",
        obj("name", names.prefix(), "limit", 1000),
        page ->
            page.get("workflows")
                .forEach(it -> states.put(it.get("id").asText(), it.get("state").asText())));
    Map<String, List<Hold>> holds =
        history.holds().stream()
            .filter(hold -> hold.step() != null)
            .collect(groupingBy(hold -> stepOf(hold).workflow()));

    List<String> found = new ArrayList<>();
    for (Workflow workflow : history.workflows()) {
      var checker =
          new WorkflowChecker(workflow, holds.getOrDefault(workflow.id(), List.of()), found);
      checker.checkEffects(String.valueOf(states.remove(workflow.id())), journal);
      checker.checkOrder();
    }
    states.keySet().forEach(id -> found.add("extra workflow: nobody was told of " + id));
    return found;
  }

  private void checkEffects(String state, Journal journal) {
    boolean undone = workflow.doomed() || workflow.cancelled();
    require(state.equals(undone ? "undone" : "completed"), "is " + state);
    for (String step : Names.STEPS) {
      long mark = Names.mark(workflow.serial(), step);
      int posts = journal.count(Names.DONE_TOKEN, mark);
      int undos = journal.count(Names.UNDONE_TOKEN, mark);
      List<Hold> attempts = holdsOf(step, false);
      boolean hadEffect = posts > 0 || count(attempts, Ending.FAILED) > 0;
      // A claim whose reply nobody saw times out, so even a step with no known effect may be
      // undone.
      boolean whole =
          undone
              ? posts <= 1 && undos <= 1 && (undos == 1 || !hadEffect)
              : posts == 1 && undos == 0;
      boolean acknowledged =
          posts == count(attempts, Ending.COMPLETED)
              && undos == count(holdsOf(step, true), Ending.COMPLETED);
      require(
          whole && acknowledged,
          "did %s %d times and undid it %d times".formatted(step, posts, undos));
    }
  }

  private void checkOrder() {
    for (List<String> edge : EDGES) {
      requireOrder(
          holdsOf(edge.get(0), false), holdsOf(edge.get(1), false), "ran out of order: " + edge);
      requireOrder(
          holdsOf(edge.get(1), true), holdsOf(edge.get(0), true), "undid out of order: " + edge);
    }
    List<Hold> steps = holds.stream().filter(hold -> !stepOf(hold).undo()).toList();
    List<Hold> undos = holds.stream().filter(hold -> stepOf(hold).undo()).toList();
    requireOrder(steps, undos, "began an undo while a step ran");
    require(HoldChecker.peak(undos) <= 1, "ran two undos at once");
  }

  private void requireOrder(List<Hold> earlier, List<Hold> later, String otherwise) {
    long lastHeld = earlier.stream().mapToLong(Hold::heldUntil).max().orElse(0);
    require(later.stream().allMatch(hold -> hold.granted() >= lastHeld), otherwise);
  }

  private void require(boolean condition, String otherwise) {
    if (!condition) {
      found.add("broken workflow: " + workflow + " " + otherwise);
    }
  }

  private List<Hold> holdsOf(String step, boolean undo) {
    Hold.Step wanted = new Hold.Step(workflow.id(), step, undo);
    return holds.stream().filter(hold -> wanted.equals(hold.step())).toList();
  }

  private static long count(List<Hold> holds, Ending ending) {
    return holds.stream().filter(hold -> hold.ending() == ending).count();
  }

  private static Hold.Step stepOf(Hold hold) {
    return requireNonNull(hold.step());
  }
}
