package dev.dibs.workflow.read;

import dev.dibs.api.Gauges;
import dev.dibs.db.Reads;
import dev.dibs.workflow.WorkflowState;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;

/** Counts the workflows that wait for an operator: dibs_workflows_stuck and dibs_workflows_held. */
@Singleton
class WorkflowGauges implements Gauges {
  private record Counts(double stuck, double held) {}

  /** With the database out of reach, zero would say that all is well. */
  private static final Counts UNKNOWN = new Counts(Double.NaN, Double.NaN);

  private final Reads reads;
  private final WorkflowStore store;
  private volatile Counts counts = UNKNOWN;

  WorkflowGauges(Reads reads, WorkflowStore store, MeterRegistry meters) {
    this.reads = reads;
    this.store = store;
    Gauge.builder("dibs.workflows.stuck", () -> counts.stuck())
        .description("Workflows whose undo failed for good or was cancelled")
        .register(meters);
    Gauge.builder("dibs.workflows.held", () -> counts.held())
        .description("Workflows with a failed step that waits to be retried")
        .register(meters);
  }

  @Override
  public Uni<Void> refresh() {
    return reads
        .run(this::count)
        .onFailure()
        .recoverWithItem(UNKNOWN)
        .invoke(read -> counts = read)
        .replaceWithVoid();
  }

  private Uni<Counts> count() {
    return store
        .countIn(WorkflowState.STUCK)
        .chain(
            stuck ->
                store
                    .countIn(WorkflowState.HELD)
                    .map(held -> new Counts(stuck.doubleValue(), held.doubleValue())));
  }
}
