package dev.dibs.schedule.timing;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;

/**
 * A cron pattern in a time zone. Clock changes are decided here, since cron-utils drops a skipped
 * time for the whole day and runs some repeated ones twice.
 */
record CronTiming(CronPattern pattern, ZoneId zone) implements Timing {
  @Override
  public Instant next(Instant after) {
    return pattern.matchesEveryHour() ? nextInRealTime(after) : nextTimeOfDay(after);
  }

  /** Runs whenever the clock on the wall matches, so through a repeated hour too. */
  private Instant nextInRealTime(Instant after) {
    Instant from = after;
    ZoneOffset offset = zone.getRules().getOffset(after);
    ZoneOffsetTransition change = zone.getRules().nextTransition(after);
    while (true) {
      Instant run = pattern.next(LocalDateTime.ofInstant(from, offset)).toInstant(offset);
      if (change == null || run.isBefore(change.getInstant())) {
        return run;
      }
      from = change.getInstant().minusSeconds(1);
      offset = change.getOffsetAfter();
      change = zone.getRules().nextTransition(change.getInstant());
    }
  }

  /** Runs when the clock on the wall first reaches or passes a matching time. */
  private Instant nextTimeOfDay(Instant after) {
    LocalDateTime reached = LocalDateTime.ofInstant(after, zone);
    ZoneOffsetTransition repeat = zone.getRules().getTransition(reached);
    if (repeat != null && !after.isBefore(repeat.getInstant())) {
      reached = repeat.getDateTimeBefore().minusSeconds(1);
    }
    LocalDateTime match = pattern.next(reached);
    ZoneOffsetTransition change = zone.getRules().getTransition(match);
    return change != null && change.isGap()
        ? change.getInstant()
        : match.atZone(zone).withEarlierOffsetAtOverlap().toInstant();
  }
}
