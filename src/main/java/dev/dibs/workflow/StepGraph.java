package dev.dibs.workflow;

import static java.util.stream.Collectors.joining;

import dev.dibs.api.Limits;
import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.api.json.Check;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which of a request's steps need which. It has no cycle.
 *
 * <p>SQL gets them as numbers that count from 1. In a spawn, 0 is the step that spawns, and -n is
 * the nth of the {@link #outside} names.
 */
final class StepGraph {
  private static final int CYCLE_NAMES_SHOWN = 10;
  private static final int PARENT = 0;

  /** A need that is not in the spawn, with the index of the first step that has it. */
  record Outside(String name, int step) {}

  private final List<StepRequest> steps;
  private final boolean spawned;
  private final Map<String, Integer> numbers = new HashMap<>();
  private final List<Outside> outside = new ArrayList<>();
  private final int[][] needs;
  private final BitSet[] neededBy;

  /** Refuses a repeated name, an unknown name and a cycle. */
  static StepGraph ofWorkflow(List<StepRequest> steps) {
    return new StepGraph(steps, false);
  }

  /** The same, except that only the database can say whether a name is unknown. */
  static StepGraph ofSpawn(List<StepRequest> steps) {
    return new StepGraph(steps, true);
  }

  private StepGraph(List<StepRequest> steps, boolean spawned) {
    this.steps = steps;
    this.spawned = spawned;
    needs = new int[steps.size()][];
    neededBy = new BitSet[steps.size()];
    for (int step = 0; step < steps.size(); step++) {
      neededBy[step] = new BitSet();
      Integer first = numbers.putIfAbsent(steps.get(step).name(), step + 1);
      if (first != null) {
        throw Problem.invalid(
            field(step, "name"), "repeats " + nameOf(step) + ", the name of " + item(first - 1));
      }
    }
    for (int step = 0; step < steps.size(); step++) {
      link(step);
    }
    refuseCycle();
  }

  /** For each step, the text of a SQL array. */
  String[] needsColumn() {
    return Arrays.stream(needs).map(Arrays::stream).map(StepGraph::sqlArray).toArray(String[]::new);
  }

  String[] neededByColumn() {
    return Arrays.stream(neededBy)
        .map(indexes -> sqlArray(indexes.stream().map(index -> index + 1)))
        .toArray(String[]::new);
  }

  List<Outside> outside() {
    return outside;
  }

  Stream<StepRequest> roots() {
    return IntStream.range(0, needs.length).filter(i -> needs[i].length == 0).mapToObj(steps::get);
  }

  private void link(int step) {
    List<String> names = steps.get(step).needs();
    if (names == null && spawned) {
      needs[step] = new int[] {PARENT};
      return;
    } else if (names == null) {
      names = step == 0 ? List.of() : List.of(steps.get(step - 1).name());
    }
    Set<String> seen = new HashSet<>();
    needs[step] = new int[names.size()];
    for (int i = 0; i < names.size(); i++) {
      int need = numberOf(names.get(i), step);
      if (!seen.add(names.get(i))) {
        throw badNeed(step, names.get(i), " twice");
      }
      needs[step][i] = need;
      if (need > 0) {
        neededBy[need - 1].set(step);
      }
    }
  }

  private int numberOf(String name, int neededByStep) {
    Integer number = numbers.get(name);
    if (number != null) {
      return number;
    } else if (!spawned) {
      throw badNeed(neededByStep, name, ", which is not a step");
    } else if (outside.size() == Limits.BATCH_ITEMS) {
      throw badNeed(neededByStep, name, ", one more than a workflow can have steps");
    }
    Check.name(field(neededByStep, "needs"), name);
    outside.add(new Outside(name, neededByStep));
    numbers.put(name, -outside.size());
    return -outside.size();
  }

  /** The indexes of the steps in this request that it needs. */
  private IntStream needs(int step) {
    return Arrays.stream(needs[step]).filter(need -> need > 0).map(need -> need - 1);
  }

  /** Runs the workflow on paper. A step that never starts is on a cycle, or behind one. */
  private void refuseCycle() {
    int[] needsLeft =
        IntStream.range(0, needs.length).map(step -> (int) needs(step).count()).toArray();
    Deque<Integer> started = new ArrayDeque<>();
    IntStream.range(0, needs.length).filter(step -> needsLeft[step] == 0).forEach(started::add);
    while (!started.isEmpty()) {
      for (int next : neededBy[started.remove()].stream().toArray()) {
        if (--needsLeft[next] == 0) {
          started.add(next);
        }
      }
    }
    for (int step = 0; step < needs.length; step++) {
      if (needsLeft[step] > 0) {
        throw cycleProblem(cycleBehind(step, needsLeft));
      }
    }
  }

  /** Each step that never starts needs another such step, so following those must come round. */
  private List<Integer> cycleBehind(int blocked, int[] needsLeft) {
    List<Integer> path = new ArrayList<>();
    int step = blocked;
    while (!path.contains(step)) {
      path.add(step);
      step = needs(step).filter(need -> needsLeft[need] > 0).findFirst().orElseThrow();
    }
    return path.subList(path.indexOf(step), path.size());
  }

  private Problem cycleProblem(List<Integer> cycle) {
    String names =
        cycle.stream().limit(CYCLE_NAMES_SHOWN).map(this::nameOf).collect(joining(" needs "));
    String gap = cycle.size() > CYCLE_NAMES_SHOWN ? " needs …" : "";
    return Problem.invalid(
        field(cycle.get(0), "needs"),
        "makes a cycle: " + names + gap + " needs " + nameOf(cycle.get(0)));
  }

  private Problem badNeed(int step, String need, String fault) {
    return Problem.invalid(
        field(step, "needs"),
        "of the step " + nameOf(step) + " names \"" + Text.excerpt(need) + '"' + fault);
  }

  private String nameOf(int step) {
    return '"' + steps.get(step).name() + '"';
  }

  private String item(int step) {
    return (spawned ? "spawn[" : "steps[") + step + "]";
  }

  private String field(int step, String name) {
    return item(step) + "." + name;
  }

  private static String sqlArray(IntStream values) {
    return values.mapToObj(String::valueOf).collect(joining(",", "{", "}"));
  }
}
