package dev.dibs.workflow;

import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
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
import org.junit.jupiter.api.Test;

/** Random graphs and random calls. After each call, Dibs must show what the model predicts. */
class WorkflowModelIT {
  private static final long SEED = Long.getLong("workflow.seed", 1);
  private static final int GRAPHS = Integer.getInteger("workflow.graphs", 40);

  @Test
  void randomGraphsWithRandomFailuresFollowTheModel() {
    Set<String> statesSeen = new HashSet<>();
    for (long seed = SEED; seed < SEED + GRAPHS; seed++) {
      Trial trial = new Trial(new Random(seed));
      try {
        trial.run(statesSeen);
      } catch (AssertionError e) {
        throw new AssertionError("with -Dworkflow.seed=" + seed + " after " + trial.calls, e);
      }
    }
    assertThat(statesSeen).containsOnly("running", "completed", "undoing", "stuck", "undone");
  }

  private static final class Trial {
    private final Client dibs = Shared.a();
    private final Flows flows = new Flows();
    private final Random random;
    private final WorkflowModel model;
    private final String id;
    private final Map<Job, String> jobIds = new HashMap<>();
    private final Map<Job, String> receipts = new HashMap<>();
    private final List<String> calls = new ArrayList<>();

    Trial(Random random) {
      this.random = random;
      List<Step> steps = new ArrayList<>();
      for (int left = 1 + random.nextInt(8); left > 0; left--) {
        List<Step> needs = steps.stream().filter(earlier -> random.nextInt(3) == 0).toList();
        steps.add(new Step("s" + steps.size(), needs, random.nextInt(5) > 0));
      }
      // A step may come before those that it needs.
      Collections.shuffle(steps, random);
      model = new WorkflowModel(steps);
      id =
          Flows.start(obj("name", flows.name, "steps", steps.stream().map(this::request).toList()));
    }

    void run(Set<String> statesSeen) {
      compare();
      while (!model.state.equals("completed") && !model.state.equals("undone")) {
        act();
        compare();
        statesSeen.add(model.state);
      }
      for (Step step : model.steps) {
        Flows.claimExactly(queueOf(step.job));
      }
    }

    private JsonNode request(Step step) {
      ObjectNode request = jobRequest(step.job).put("name", step.name);
      request.set("needs", arrayOf(step.needs.size(), i -> step.needs.get(i).name));
      return step.hasUndo ? request.set("undo", jobRequest(step.undo)) : request;
    }

    private ObjectNode jobRequest(Job job) {
      return obj("queue", queueOf(job), "maxAttempts", WorkflowModel.MAX_ATTEMPTS);
    }

    /** A queue for each step, so that the trial chooses which is claimed. */
    private String queueOf(Job job) {
      return job.isUndo() ? flows.undos : flows.steps + "-" + job.step.name;
    }

    private void act() {
      if (model.state.equals("stuck")) {
        Job undo =
            model.jobs("failed", "cancelled").stream()
                .filter(Job::isUndo)
                .findFirst()
                .orElseThrow();
        call("retry-job", undo, obj("id", jobIds.get(undo)));
        model.retry(undo);
        return;
      }
      List<Job> open = model.jobs("waiting", "running");
      Job job = open.get(random.nextInt(open.size()));
      int dice = random.nextInt(100);
      if (dice < 1) {
        call("cancel-workflow", job, obj("id", id));
        model.cancel();
      } else if (dice < 3) {
        call("cancel-job", job, obj("id", jobIds.get(job)));
        model.cancel(job);
      } else if (job.is("waiting")) {
        claim(job);
      } else {
        end(job, dice);
      }
    }

    private void claim(Job job) {
      JsonNode claimed = Flows.claimOnly(queueOf(job), job.step.name);
      receipts.put(job, text(claimed, "receipt"));
      job.state = "running";
      if (job.isUndo()) {
        assertThat(claimed.at("/workflow/outcome").asText()).isEqualTo(job.step.outcome);
      } else {
        ObjectNode results = obj();
        job.step.needs.forEach(need -> results.put(need.name, need.name));
        assertThat(claimed.at("/workflow/results")).isEqualTo(results);
      }
    }

    private void end(Job job, int dice) {
      String receipt = requireNonNull(receipts.remove(job));
      if (dice < 10) {
        call("release", job, obj("receipt", receipt));
        model.release(job);
      } else if (dice < 35) {
        boolean retry = random.nextInt(4) > 0;
        boolean noEffect = random.nextBoolean();
        call(
            "fail",
            job,
            obj("receipt", receipt, "retry", retry, "retryIn", 0, "noEffect", noEffect));
        model.fail(job, retry, noEffect);
      } else {
        call("complete", job, obj("receipt", receipt, "result", job.step.name));
        model.complete(job);
      }
    }

    private void call(String function, Job job, JsonNode request) {
      calls.add(function + (job.isUndo() ? " undo of " : " ") + job.step.name);
      dibs.call(function, request);
    }

    private void compare() {
      JsonNode shown = Flows.get(id);
      assertThat(text(shown, "state")).isEqualTo(model.state);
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
        String undoState =
            real.get("undoJobId").isNull() ? "pending" : text(real.get("undo"), "state");
        assertThat(undoState).as("the undo of %s", step.name).isEqualTo(step.undo.state);
        jobIds.put(step.job, text(real, "jobId"));
        jobIds.put(step.undo, text(real, "undoJobId"));
      }
    }

    private JsonNode shown(JsonNode workflow, Step step) {
      return workflow.get("steps").get(model.steps.indexOf(step));
    }
  }
}
