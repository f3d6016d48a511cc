package dev.dibs.job.queue;

import dev.dibs.api.Gauges;
import dev.dibs.db.Reads;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Each queue's depth, oldest due job and held groups, as metrics. */
@Singleton
class QueueGauges implements Gauges {
  private final Reads reads;
  private final QueueStore store;
  private final MultiGauge jobs;
  private final MultiGauge oldestDue;
  private final MultiGauge heldGroups;

  QueueGauges(Reads reads, QueueStore store, MeterRegistry meters) {
    this.reads = reads;
    this.store = store;
    jobs =
        MultiGauge.builder("dibs.queue.jobs")
            .description("Jobs by state, up to 100,000")
            .register(meters);
    oldestDue =
        MultiGauge.builder("dibs.queue.oldest.due.seconds")
            .description("How long the oldest due job has waited")
            .register(meters);
    heldGroups =
        MultiGauge.builder("dibs.queue.held.groups")
            .description("Groups that a failed job holds")
            .register(meters);
  }

  @Override
  public Uni<Void> refresh() {
    // No figures are better than stale ones.
    return reads
        .run(store::listAll)
        .onFailure()
        .recoverWithItem(List.of())
        .invoke(this::show)
        .replaceWithVoid();
  }

  private synchronized void show(List<QueueRow> queues) {
    List<MultiGauge.Row<?>> counts = new ArrayList<>();
    List<MultiGauge.Row<?>> ages = new ArrayList<>();
    List<MultiGauge.Row<?>> held = new ArrayList<>();
    for (QueueRow row : queues) {
      Tags queue = Tags.of("queue", row.name);
      Map.of(
              "waiting",
              row.waiting,
              "running",
              row.running,
              "completed",
              row.completed,
              "failed",
              row.failed,
              "cancelled",
              row.cancelled)
          .forEach(
              (state, count) -> counts.add(MultiGauge.Row.of(queue.and("state", state), count)));
      long ageMs =
          row.oldestDueAt == null ? 0 : Duration.between(row.oldestDueAt, row.readAt).toMillis();
      ages.add(MultiGauge.Row.of(queue, ageMs / 1000.0));
      held.add(MultiGauge.Row.of(queue, row.heldGroups));
    }
    jobs.register(counts, true);
    oldestDue.register(ages, true);
    heldGroups.register(held, true);
  }
}
