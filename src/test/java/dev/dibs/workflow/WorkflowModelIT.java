package dev.dibs.workflow;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Random graphs and random calls. After each call, Dibs must show what the model predicts. */
class WorkflowModelIT {
  private static final long SEED = Long.getLong("workflow.seed", 1);
  private static final int GRAPHS = Integer.getInteger("workflow.graphs", 60);

  @Test
  void randomGraphsWithRandomFailuresFollowTheModel() {
    Set<String> seen = new HashSet<>();
    for (long seed = SEED; seed < SEED + GRAPHS; seed++) {
      // Seeds that are close together would begin with the same numbers.
      WorkflowTrial trial = new WorkflowTrial(new Random(new Random(seed).nextLong()), seen);
      try {
        trial.run();
      } catch (AssertionError e) {
        throw new AssertionError("with -Dworkflow.seed=" + seed + " after " + trial.calls, e);
      }
    }
    assertThat(seen)
        .contains("running", "held", "completed", "undoing", "stuck", "undone")
        .contains(
            "spawn",
            "refused spawn",
            "signal",
            "early signal",
            "refused signal",
            "timeout",
            "workflow timeout",
            "errors",
            "reap",
            "checkpoint",
            "retry",
            "refused retry",
            "cancel-job",
            "cancel-workflow");
  }
}
