package dev.dibs.workflow;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The documented rules of one workflow, in plain objects, to predict what Dibs must show. */
final class WorkflowModel {
  static final int MAX_ATTEMPTS = 2;

  /** A step's own job or wait, or its undo job. */
  static final class Job {
    final Step step;
    String state = "pending";
    int attempts;
    boolean cancelRequested;

    Job(Step step) {
      this.step = step;
    }

    boolean is(String... states) {
      return List.of(states).contains(state);
    }

    boolean isUndo() {
      return step.undo == this;
    }
  }

  static final class Step {
    final String name;
    final List<Step> needs;
    final boolean isSignal;
    final boolean hasUndo;
    final boolean isOptional;
    final Job job = new Job(this);
    final Job undo = new Job(this);
    @Nullable String outcome;

    /** It is optional, and has failed for good. */
    boolean excused;

    /** The state in which a signal, or a timeout, ends it. */
    @Nullable String answer;

    /** Steps that one call ends share a number, and may be undone in any order. */
    int endedInCall;

    Step(String name, List<Step> needs, boolean isSignal, boolean hasUndo, boolean isOptional) {
      this.name = name;
      this.needs = new ArrayList<>(needs);
      this.isSignal = isSignal;
      this.hasUndo = hasUndo;
      this.isOptional = isOptional;
    }

    boolean hasPassed() {
      return job.is("completed") || excused;
    }

    boolean comesAfter(Step other) {
      return needs.stream().anyMatch(need -> need == other || need.comesAfter(other));
    }
  }

  final List<Step> steps;
  String state = "running";
  private final boolean holds;
  private int calls;

  WorkflowModel(List<Step> steps, boolean holds) {
    this.holds = holds;
    this.steps = steps;
    advance();
  }

  List<Job> jobs(String... states) {
    List<Job> jobs = new ArrayList<>();
    steps.forEach(step -> jobs.addAll(List.of(step.job, step.undo)));
    return jobs.stream().filter(job -> job.is(states)).toList();
  }

  boolean goesForward() {
    return state.equals("running") || state.equals("held");
  }

  /** Completes the parent, unless the spawn is to be refused. */
  boolean spawn(Step parent, List<Step> children) {
    if (goesForward()) {
      if (children.stream()
          .flatMap(child -> child.needs.stream())
          .anyMatch(need -> steps.contains(need) && need.comesAfter(parent))) {
        return false;
      }
      steps.stream()
          .filter(step -> step.needs.contains(parent))
          .forEach(step -> step.needs.addAll(children));
      steps.addAll(children);
    }
    complete(parent.job);
    return true;
  }

  /** Says whether it is accepted. */
  boolean signal(Step step, String answer) {
    if (!goesForward() || step.answer != null) {
      return false;
    }
    step.answer = answer;
    advance();
    return true;
  }

  void didWork(Job job) {
    if (!job.isUndo()) {
      job.step.outcome = "unknown";
    }
  }

  void complete(Job job) {
    if (!job.isUndo()) {
      job.step.outcome = "completed";
    }
    end(job, "completed");
  }

  void fail(Job job, boolean retry, boolean noEffect) {
    if (!job.isUndo() && !noEffect) {
      job.step.outcome = "unknown";
    }
    job.attempts++;
    if (retry && job.attempts < MAX_ATTEMPTS) {
      release(job);
    } else {
      end(job, job.cancelRequested ? "cancelled" : "failed");
    }
  }

  void release(Job job) {
    if (job.cancelRequested) {
      end(job, "cancelled");
    } else {
      job.state = "waiting";
    }
  }

  void cancel(Job job) {
    if (job.is("running")) {
      job.cancelRequested = true;
    } else if (job.is("waiting")) {
      end(job, "cancelled");
    } else {
      job.state = "cancelled";
      if (!job.step.excused) {
        cancel();
      }
    }
  }

  void cancel() {
    if (goesForward()) {
      beginUndoing();
      advance();
    }
  }

  /** Says whether it is allowed. */
  boolean retry(Job job) {
    if (!job.isUndo() && (!goesForward() || job.step.excused)) {
      return false;
    }
    job.state = "waiting";
    job.attempts = 0;
    job.cancelRequested = false;
    state =
        job.isUndo()
            ? "undoing"
            : jobs("failed").stream().allMatch(failed -> failed.step.excused) ? "running" : "held";
    return true;
  }

  /** The steps of which one must get its undo job now. The caller says which did. */
  List<Step> undoCandidates() {
    if (!state.equals("undoing") || !jobs("waiting", "running").isEmpty()) {
      return List.of();
    }
    int last = owedAnUndo().stream().mapToInt(step -> step.endedInCall).max().orElseThrow();
    return owedAnUndo().stream().filter(step -> step.endedInCall == last).toList();
  }

  private void end(Job job, String ending) {
    job.state = ending;
    if (job.isUndo()) {
      state = job.is("completed") ? "undoing" : "stuck";
    } else {
      job.step.endedInCall = ++calls;
      if (job.is("failed") && job.step.isOptional) {
        job.step.excused = true;
      } else if (job.is("failed") && holds && goesForward()) {
        state = "held";
      } else if (!job.is("completed") && goesForward()) {
        beginUndoing();
      }
    }
    advance();
  }

  private void beginUndoing() {
    state = "undoing";
    calls++;
    for (Step step : steps) {
      step.job.cancelRequested = true;
      if (step.job.is("pending")) {
        step.job.state = "skipped";
      } else if (step.job.is("waiting")) {
        step.job.state = "cancelled";
        step.endedInCall = calls;
      }
    }
  }

  /** Starts what is due, and says whether a signal then ended any of it. */
  private boolean startDueSteps() {
    for (Step step : steps) {
      if (step.job.is("pending") && step.needs.stream().allMatch(Step::hasPassed)) {
        step.job.state = "waiting";
      }
    }
    List<Step> answered =
        steps.stream().filter(step -> step.job.is("waiting") && step.answer != null).toList();
    answered.forEach(step -> step.job.state = requireNonNull(step.answer));
    answered.forEach(step -> step.excused = step.isOptional && step.job.is("failed"));
    if (!answered.stream().allMatch(Step::hasPassed)) {
      beginUndoing();
    }
    return !answered.isEmpty();
  }

  private void advance() {
    if (startDueSteps()) {
      advance();
    }
    if (steps.stream().allMatch(Step::hasPassed) && state.equals("running")) {
      state = "completed";
    } else if (state.equals("undoing")
        && jobs("waiting", "running").isEmpty()
        && owedAnUndo().isEmpty()) {
      state = "undone";
    }
  }

  private List<Step> owedAnUndo() {
    return steps.stream()
        .filter(step -> step.hasUndo && step.outcome != null && step.undo.is("pending"))
        .toList();
  }
}
