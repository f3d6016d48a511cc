package dev.dibs.workflow;

import static java.util.stream.Collectors.joining;

import dev.dibs.api.Problem;
import dev.dibs.api.Text;
import dev.dibs.workflow.StartWorkflowRequest.StepRequest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Which steps need which, by their indexes in the request. It has no cycle. */
final class StepGraph {
  private static final int CYCLE_NAMES_SHOWN = 10;

  private final List<StepRequest> steps;
  private final Map<String, Integer> indexes = new HashMap<>();
  private final int[][] needs;
  private final BitSet[] neededBy;

  /** Refuses a repeated name, an unknown name and a cycle. */
  StepGraph(List<StepRequest> steps) {
    this.steps = steps;
    needs = new int[steps.size()][];
    neededBy = new BitSet[steps.size()];
    for (int step = 0; step < steps.size(); step++) {
      neededBy[step] = new BitSet();
      Integer first = indexes.putIfAbsent(steps.get(step).name(), step);
      if (first != null) {
        throw Problem.invalid(
            field(step, "name"), "repeats " + nameOf(step) + ", the name of steps[" + first + "]");
      }
    }
    for (int step = 0; step < steps.size(); step++) {
      link(step);
    }
    refuseCycle();
  }

  IntStream needs(int step) {
    return Arrays.stream(needs[step]);
  }

  IntStream neededBy(int step) {
    return neededBy[step].stream();
  }

  private void link(int step) {
    List<String> names = steps.get(step).needs();
    if (names == null) {
      names = step == 0 ? List.of() : List.of(steps.get(step - 1).name());
    }
    needs[step] = new int[names.size()];
    for (int i = 0; i < names.size(); i++) {
      Integer need = indexes.get(names.get(i));
      if (need == null) {
        throw badNeed(step, '"' + Text.excerpt(names.get(i)) + "\", which is not a step");
      } else if (neededBy[need].get(step)) {
        throw badNeed(step, nameOf(need) + " twice");
      }
      needs[step][i] = need;
      neededBy[need].set(step);
    }
  }

  /** Runs the workflow on paper. A step that never starts is on a cycle, or behind one. */
  private void refuseCycle() {
    int[] needsLeft = Arrays.stream(needs).mapToInt(ofStep -> ofStep.length).toArray();
    Deque<Integer> started = new ArrayDeque<>();
    IntStream.range(0, needs.length).filter(step -> needsLeft[step] == 0).forEach(started::add);
    while (!started.isEmpty()) {
      for (int next : neededBy(started.remove()).toArray()) {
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

  private Problem badNeed(int step, String what) {
    return Problem.invalid(field(step, "needs"), "of the step " + nameOf(step) + " names " + what);
  }

  private String nameOf(int step) {
    return '"' + steps.get(step).name() + '"';
  }

  private static String field(int step, String name) {
    return "steps[" + step + "]." + name;
  }
}
