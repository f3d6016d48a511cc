package dev.dibs.schedule;

import dev.dibs.schedule.timing.Timing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one tick does with the schedules that are due: a bounded number of jobs, shared out evenly
 * so that one that is far behind holds up no other.
 *
 * @param more whether something that was due is left for a later tick
 */
record FiringPlan(List<Step> steps, boolean more) {
  static final int MAX_SCHEDULES = 500;
  static final int MAX_JOBS = 1000;
  static final int MAX_PAYLOAD_BYTES = 4 << 20;

  /** One schedule's runs and the run after them, or the reason why there is no telling. */
  record Step(
      DueSchedule schedule, List<Instant> runs, @Nullable Instant next, @Nullable String error) {}

  /**
   * @param due longest waiting first
   * @param missedUntil an occurrence after this instant is merely late, and is never passed over
   */
  static FiringPlan of(List<DueSchedule> due, Instant now, Instant missedUntil) {
    List<DueSchedule> admitted = admit(due);
    long spareBytes =
        MAX_PAYLOAD_BYTES - admitted.stream().mapToLong(DueSchedule::payloadBytes).sum();
    List<Step> steps = new ArrayList<>();
    for (DueSchedule schedule : admitted) {
      long affordable =
          1 + Math.max(0, spareBytes) / admitted.size() / Math.max(1, schedule.payloadBytes());
      long share = Math.min(MAX_JOBS / admitted.size(), affordable);
      try {
        steps.add(step(schedule, share, now, missedUntil));
      } catch (RuntimeException unreadable) {
        // As when a newer build has stored a time zone that this one does not know.
        steps.add(new Step(schedule, List.of(), null, String.valueOf(unreadable.getMessage())));
      }
    }
    boolean behind = steps.stream().anyMatch(s -> s.next() != null && !s.next().isAfter(now));
    return new FiringPlan(steps, behind || admitted.size() < due.size());
  }

  /** The first schedules, as many as can have one job each. */
  private static List<DueSchedule> admit(List<DueSchedule> due) {
    int count = 0;
    long bytes = 0;
    while (count < Math.min(due.size(), MAX_SCHEDULES)) {
      bytes += due.get(count).payloadBytes();
      if (count > 0 && bytes > MAX_PAYLOAD_BYTES) {
        break;
      }
      count++;
    }
    return due.subList(0, count);
  }

  private static Step step(DueSchedule schedule, long share, Instant now, Instant missedUntil) {
    Timing timing = schedule.timing();
    Instant next = timing.next(schedule.firedThrough());
    if (schedule.missed() == Missed.LATEST && !next.isAfter(missedUntil)) {
      next = timing.latest(next, now);
    }
    List<Instant> runs = new ArrayList<>();
    while (runs.size() < share && !next.isAfter(now)) {
      runs.add(next);
      next = timing.next(next);
    }
    return new Step(schedule, runs, next, null);
  }
}
