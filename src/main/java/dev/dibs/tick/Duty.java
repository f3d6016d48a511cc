package dev.dibs.tick;

import io.smallrye.mutiny.Uni;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A feature's bounded share of a tick. Any number of instances may run it at once. */
public interface Duty {
  Uni<Report> runOnce();

  /**
   * What a duty, or a whole tick, did.
   *
   * @param more whether it stopped at its bound with work left
   * @param nextDueAt when it next has work; null if never
   */
  record Report(int reaped, int fired, int pruned, boolean more, @Nullable Instant nextDueAt) {
    public static final Report NOTHING = new Report(0, 0, 0, false, null);

    public Report withReaped(int claims) {
      return new Report(claims, fired, pruned, more, nextDueAt);
    }

    public Report withFired(int jobs) {
      return new Report(reaped, jobs, pruned, more, nextDueAt);
    }

    public Report withPruned(int jobs) {
      return new Report(reaped, fired, jobs, more, nextDueAt);
    }

    /** One that has counted nothing yet. */
    public static Report of(boolean more, @Nullable Instant nextDueAt) {
      return new Report(0, 0, 0, more, nextDueAt);
    }

    public Report plus(Report other) {
      Instant earlier =
          nextDueAt == null || (other.nextDueAt != null && other.nextDueAt.isBefore(nextDueAt))
              ? other.nextDueAt
              : nextDueAt;
      return new Report(
          reaped + other.reaped,
          fired + other.fired,
          pruned + other.pruned,
          more || other.more,
          earlier);
    }
  }
}
