package dev.dibs.job;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Counts the attempts that this instance ended, after their commit. */
@Singleton
public class AttemptCounts {
  private record Series(String queue, String outcome) {}

  private final MeterRegistry meters;
  private final Map<Series, Counter> counters = new ConcurrentHashMap<>();

  AttemptCounts(MeterRegistry meters) {
    this.meters = meters;
  }

  /** One attempt for each queue given. */
  public void count(String outcome, String @Nullable ... queues) {
    if (queues == null) {
      return;
    }
    int start = 0;
    for (int end = 1; end <= queues.length; end++) {
      if (end == queues.length || !queues[end].equals(queues[start])) {
        counters
            .computeIfAbsent(new Series(queues[start], outcome), this::counter)
            .increment(end - start);
        start = end;
      }
    }
  }

  private Counter counter(Series series) {
    return Counter.builder("dibs.attempts")
        .description("Attempts that this instance ended")
        .tags("queue", series.queue(), "outcome", series.outcome())
        .register(meters);
  }
}
