package dev.dibs.workflow.read;

import dev.dibs.api.Gauges;
import dev.dibs.db.Reads;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;

/** The metric dibs_workflows_stuck. */
@Singleton
class StuckWorkflowsGauge implements Gauges {
  private final Reads reads;
  private final WorkflowStore store;
  private volatile double stuck = Double.NaN;

  StuckWorkflowsGauge(Reads reads, WorkflowStore store, MeterRegistry meters) {
    this.reads = reads;
    this.store = store;
    Gauge.builder("dibs.workflows.stuck", () -> stuck)
        .description("Workflows whose undo failed for good or was cancelled")
        .register(meters);
  }

  @Override
  public Uni<Void> refresh() {
    // With the database out of reach, zero would say that all is well.
    return reads
        .run(store::countStuck)
        .map(Long::doubleValue)
        .onFailure()
        .recoverWithItem(Double.NaN)
        .invoke(count -> stuck = count)
        .replaceWithVoid();
  }
}
