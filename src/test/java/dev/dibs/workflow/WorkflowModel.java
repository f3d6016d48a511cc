package dev.dibs.workflow;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The documented rules of one workflow, in plain objects, to predict what Dibs must show. */
final class WorkflowModel {
  static final int MAX_ATTEMPTS = 2;

  /** A step's own job, or its undo job. */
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
    final boolean hasUndo;
    final Job job = new Job(this);
    final Job undo = new Job(this);
    @Nullable String outcome;

    /** Steps that one call ends share a number, and may be undone in any order. */
    int endedInCall;

    Step(String name, List<Step> needs, boolean hasUndo) {
      this.name = name;
      this.needs = needs;
      this.hasUndo = hasUndo;
    }
  }

  final List<Step> steps;
  String state = "running";
  private int calls;

  WorkflowModel(List<Step> steps) {
    this.steps = steps;
    advance();
  }

  List<Job> jobs(String... states) {
    List<Job> jobs = new ArrayList<>();
    steps.forEach(step -> jobs.addAll(List.of(step.job, step.undo)));
    return jobs.stream().filter(job -> job.is(states)).toList();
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
    } else {
      end(job, "cancelled");
    }
  }

  void cancel() {
    if (state.equals("running")) {
      beginUndoing();
      advance();
    }
  }

  void retry(Job undo) {
    undo.state = "waiting";
    undo.attempts = 0;
    undo.cancelRequested = false;
    state = "undoing";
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
      if (!job.is("completed") && state.equals("running")) {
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

  private void advance() {
    for (Step step : steps) {
      if (step.job.is("pending")
          && step.needs.stream().allMatch(need -> need.job.is("completed"))) {
        step.job.state = "waiting";
      }
    }
    if (steps.stream().allMatch(step -> step.job.is("completed")) && state.equals("running")) {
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
