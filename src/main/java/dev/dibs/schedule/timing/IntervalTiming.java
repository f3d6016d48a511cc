package dev.dibs.schedule.timing;

import dev.dibs.api.json.Check;
import java.time.Duration;
import java.time.Instant;

/** Runs at each whole multiple of a period since the Unix epoch, whatever the time zone. */
record IntervalTiming(Duration period) implements Timing {
  private static final Duration SHORTEST = Duration.ofMillis(100);
  private static final Duration LONGEST = Duration.ofDays(3650);

  IntervalTiming {
    Check.range("every", period, SHORTEST, LONGEST);
  }

  @Override
  public Instant next(Instant after) {
    long periodMs = period.toMillis();
    return Instant.ofEpochMilli((Math.floorDiv(after.toEpochMilli(), periodMs) + 1) * periodMs);
  }
}
