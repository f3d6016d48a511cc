package dev.dibs.workflow;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.workflow.WorkflowModel.Job;
import dev.dibs.workflow.WorkflowModel.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** One random workflow, played against Dibs and the model together until it ends. */
final class WorkflowTrial {
  private static final int MOST_STEPS = 12;

  final List<String> calls = new ArrayList<>();

  private final Client dibs = Shared.a();
  private final Flows flows = new Flows();
  private final Random random;
  private final Set<String> seen;
  private final WorkflowModel model;
  private final String id;
  private final Map<Job, String> jobIds = new HashMap<>();
  private final Map<Job, String> receipts = new HashMap<>();
  private final List<Step> undone = new ArrayList<>();
  private int names;
  private boolean timedOut;

  /** It adds to {@code seen} the states that it passes and the kinds of call that it makes. */
  WorkflowTrial(Random random, Set<String> seen) {
    this.random = random;
    this.seen = seen;
    List<Step> steps = new ArrayList<>();
    for (int left = 1 + random.nextInt(7); left > 0; left--) {
      steps.add(newStep(someOf(steps, 3)));
    }
    // A step may come before those that it needs.
    Collections.shuffle(steps, random);
    boolean holds = random.nextBoolean();
    model = new WorkflowModel(steps, holds);
    id =
        Flows.start(
            obj(
                "name",
                flows.name,
                "onFailure",
                holds ? "hold" : "undo",
                "timeout",
                "1h",
                "steps",
                steps.stream().map(this::request).toList()));
  }

  void run() {
    compare();
    while (!model.state.equals("completed") && !model.state.equals("undone")) {
      act();
      compare();
      seen.add(model.state);
    }
    assertThat(undone)
        .containsExactlyInAnyOrderElementsOf(
            model.steps.stream()
                .filter(
                    step -> model.state.equals("undone") && step.hasUndo && step.outcome != null)
                .toList());
    assertThat(
            Shared.database()
                .column("select id from dibs.job where queue like ?", flows.name + "-%"))
        .as("one job for each step and undo that started")
        .containsExactlyInAnyOrderElementsOf(jobIds.values());
  }

  private Step newStep(List<Step> needs) {
    boolean isSignal = random.nextInt(4) == 0;
    return new Step(
        "s" + names++, needs, isSignal, !isSignal && random.nextInt(5) > 0, random.nextInt(4) == 0);
  }

  private List<Step> someOf(List<Step> steps, int oneIn) {
    return steps.stream().filter(step -> random.nextInt(oneIn) == 0).toList();
  }

  private <T> T oneOf(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private ObjectNode request(Step step) {
    ObjectNode request =
        step.isSignal ? obj("signal", true, "timeout", "1h") : jobRequest(step.job);
    request.put("name", step.name).put("optional", step.isOptional).set("needs", needs(step));
    return step.hasUndo ? request.set("undo", jobRequest(step.undo)) : request;
  }

  private static JsonNode needs(Step step) {
    return arrayOf(step.needs.size(), i -> step.needs.get(i).name);
  }

  private ObjectNode jobRequest(Job job) {
    return obj("queue", queueOf(job), "maxAttempts", WorkflowModel.MAX_ATTEMPTS);
  }

  /** A queue for each step, so that the trial chooses which is claimed. */
  private String queueOf(Job job) {
    return job.isUndo() ? flows.undos : flows.steps + "-" + job.step.name;
  }

  private void act() {
    List<Job> open = model.jobs("waiting", "running");
    List<Job> failed =
        model.jobs("failed", "cancelled").stream().filter(job -> !job.step.isSignal).toList();
    List<Step> signals = model.steps.stream().filter(step -> step.isSignal).toList();
    int dice = random.nextInt(100);
    if (dice < 1) {
      note("cancel-workflow", "");
      dibs.call("cancel-workflow", "id", id);
      model.cancel();
    } else if (dice < 2) {
      timeOutWorkflow();
    } else if (dice < 9 && !signals.isEmpty()) {
      signal(oneOf(signals));
    } else if (open.isEmpty() || (dice < 18 && !failed.isEmpty())) {
      mend(oneOf(failed));
    } else {
      move(oneOf(open));
    }
  }

  private void mend(Job job) {
    if (random.nextInt(5) == 0) {
      cancel(job);
      return;
    }
    boolean allowed = model.retry(job);
    note(allowed ? "retry" : "refused retry", job);
    assertThat(
            dibs.send("retry-job", "id", jobIds.get(job), "fresh", random.nextBoolean()).status())
        .isEqualTo(allowed ? 200 : 409);
  }

  private void move(Job job) {
    int dice = random.nextInt(100);
    if (job.step.isSignal && dice < 15) {
      timeOut(job.step);
    } else if (job.step.isSignal) {
      signal(job.step);
    } else if (dice < 2) {
      cancel(job);
    } else if (job.is("waiting")) {
      claim(job);
    } else {
      work(job, requireNonNull(receipts.get(job)), dice);
    }
  }

  private void cancel(Job job) {
    note("cancel-job", job);
    dibs.call("cancel-job", "id", jobIds.get(job));
    model.cancel(job);
  }

  private void signal(Step step) {
    boolean fails = random.nextInt(8) == 0;
    boolean early = step.job.is("pending");
    boolean accepted = model.signal(step, fails ? "failed" : "completed");
    note(!accepted ? "refused signal" : early ? "early signal" : "signal", step.job);
    assertThat(
            dibs.call(
                "signal-workflow",
                "id",
                id,
                "step",
                step.name,
                fails ? "error" : "result",
                step.name))
        .isEqualTo(obj("accepted", accepted, "state", model.state));
  }

  private void timeOut(Step step) {
    note("timeout", step.job);
    Flows.timeOutIn(0, id, step.name);
    if (random.nextBoolean()) {
      assertThat(Flows.signal(id, step.name).get("accepted").asBoolean()).isFalse();
    } else {
      untilNoMore("tick");
    }
    model.signal(step, "failed");
  }

  private void timeOutWorkflow() {
    note("workflow timeout", "");
    Flows.makeLate(id);
    untilNoMore("tick");
    timedOut |= model.goesForward();
    model.cancel();
  }

  private void claim(Job job) {
    JsonNode claimed = Flows.claimOnly(queueOf(job), job.step.name);
    receipts.put(job, text(claimed, "receipt"));
    job.state = "running";
    if (job.isUndo()) {
      assertThat(claimed.at("/workflow/outcome").asText()).isEqualTo(job.step.outcome);
    } else {
      ObjectNode results = obj();
      Set<String> errors = new HashSet<>();
      for (Step need : job.step.needs) {
        if (need.excused) {
          seen.add("errors");
          errors.add(need.name);
        } else {
          results.put(need.name, need.name);
        }
      }
      assertThat(claimed.at("/workflow/errors").fieldNames())
          .toIterable()
          .containsExactlyInAnyOrderElementsOf(errors);
      assertThat(claimed.at("/workflow/results")).isEqualTo(results);
    }
  }

  private void work(Job job, String receipt, int dice) {
    if (dice < 8) {
      note("checkpoint", job);
      dibs.call("checkpoint", "receipt", receipt, "name", "done");
      model.didWork(job);
    } else if (dice < 15) {
      boolean unstarted = random.nextBoolean();
      note(unstarted ? "release unstarted" : "release", job);
      dibs.call("release", "receipt", receipt, "unstarted", unstarted);
      if (!unstarted) {
        model.didWork(job);
      }
      model.release(job);
    } else if (dice < 22) {
      note("reap", job);
      Shared.database()
          .execute(
              "update dibs.claim set lease_until = started_at where job_id = ?", jobIds.get(job));
      untilNoMore("reap");
      model.fail(job, true, false);
    } else if (dice < 42) {
      boolean retry = random.nextBoolean();
      boolean noEffect = random.nextBoolean();
      note("fail", job);
      dibs.call("fail", "receipt", receipt, "retry", retry, "retryIn", 0, "noEffect", noEffect);
      model.fail(job, retry, noEffect);
    } else if (dice < 62 && !job.isUndo() && model.steps.size() < MOST_STEPS) {
      spawn(job.step, receipt);
    } else {
      note("complete", job);
      dibs.call("complete", "receipt", receipt, "result", job.step.name);
      model.complete(job);
      if (job.isUndo()) {
        undone.add(job.step);
      }
    }
  }

  private void spawn(Step parent, String receipt) {
    List<Step> children = new ArrayList<>();
    ArrayNode requests = arr();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      boolean byDefault = random.nextBoolean();
      Step child =
          newStep(
              byDefault
                  ? List.of(parent)
                  : Stream.concat(someOf(model.steps, 4).stream(), someOf(children, 2).stream())
                      .toList());
      children.add(child);
      requests.add(byDefault ? request(child).<ObjectNode>without("needs") : request(child));
    }
    boolean allowed = model.spawn(parent, children);
    note(allowed ? "spawn" : "refused spawn", parent.job);
    Reply reply =
        dibs.send("complete", "receipt", receipt, "result", parent.name, "spawn", requests);
    if (allowed) {
      reply.ok();
    } else {
      reply.assertInvalid("cycle");
    }
  }

  /** Other tests' leftovers may fill a round. */
  private void untilNoMore(String duty) {
    eventually().until(() -> !dibs.call(duty).get("more").asBoolean());
  }

  private void note(String kind, Job job) {
    note(kind, (job.isUndo() ? " undo of " : " ") + job.step.name);
  }

  private void note(String kind, String subject) {
    seen.add(kind);
    calls.add(kind + subject);
  }

  private void compare() {
    JsonNode shown = Flows.get(id);
    assertThat(text(shown, "state")).isEqualTo(model.state);
    assertThat(shown.path("timedOut").asBoolean()).isEqualTo(timedOut);
    assertThat(shown.get("steps")).hasSameSizeAs(model.steps);
    List<Step> candidates = model.undoCandidates();
    if (!candidates.isEmpty()) {
      List<Step> chosen =
          candidates.stream()
              .filter(step -> shown(shown, step).get("undoJobId").isTextual())
              .toList();
      assertThat(chosen).as("the step to undo next").hasSize(1);
      chosen.get(0).undo.state = "waiting";
    }
    for (Step step : model.steps) {
      JsonNode real = shown(shown, step);
      assertThat(text(real, "state")).as(step.name).isEqualTo(step.job.state);
      assertThat(real.get("needs")).as("the needs of %s", step.name).isEqualTo(needs(step));
      assertThat(real.get("endedAt").isTextual())
          .as("%s has ended", step.name)
          .isEqualTo(step.job.is("completed", "failed", "cancelled"));
      String undoState =
          real.get("undoJobId").isNull() ? "pending" : text(real.get("undo"), "state");
      assertThat(undoState).as("the undo of %s", step.name).isEqualTo(step.undo.state);
      remember(step.job, real.get("jobId"));
      remember(step.undo, real.get("undoJobId"));
    }
  }

  private void remember(Job job, JsonNode jobId) {
    if (jobId.isTextual()) {
      jobIds.putIfAbsent(job, jobId.asText());
    }
  }

  private JsonNode shown(JsonNode workflow, Step step) {
    return workflow.get("steps").get(model.steps.indexOf(step));
  }
}
