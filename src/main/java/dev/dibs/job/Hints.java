package dev.dibs.job;

import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Remembers where the claims on a busy queue have got to, so that the next one need not pass the
 * dead index entries of all the jobs before. A job that appears behind that point is found by a
 * claim that would otherwise come back short, and by the full scan that is made twice a second.
 */
@Singleton
public class Hints {
  private static final long FULL_SCAN_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** Below this many jobs between two full scans, every claim makes one. */
  private static final int BUSY_JOBS = 100;

  private static final int MAX_QUEUES = 1000;

  private record Hint(int priority, OffsetDateTime dueAt, long jobId) {}

  private static final class Trail {
    final long scannedAtNanos = System.nanoTime();
    final boolean wasBusy;
    int claimed;
    @Nullable Hint last;

    Trail(boolean wasBusy) {
      this.wasBusy = wasBusy;
    }
  }

  private final Map<String, Trail> trails = new HashMap<>();

  /** The hint for a claim, and where to report how far it got. */
  public final class Scan {
    private final Trail trail;
    private final @Nullable Hint hint;

    private Scan(Trail trail) {
      this.trail = trail;
      this.hint = trail.wasBusy || trail.claimed >= BUSY_JOBS ? trail.last : null;
    }

    /** Adds the three arguments that dibs.claim_ready takes for it. */
    public Tuple addHint(Tuple arguments) {
      return arguments
          .addInteger(hint == null ? null : hint.priority())
          .addOffsetDateTime(hint == null ? null : hint.dueAt())
          .addLong(hint == null ? null : hint.jobId());
    }

    /** A claim that began before the latest full scan reports to a trail that nobody reads. */
    public void reached(Row claim) {
      OffsetDateTime dueAt = claim.getOffsetDateTime("hint_due");
      if (dueAt != null) {
        Long[] ids = claim.getArrayOfLongs("ids");
        synchronized (Hints.this) {
          trail.last = new Hint(claim.getInteger("hint_priority"), dueAt, ids[ids.length - 1]);
          trail.claimed += ids.length;
        }
      }
    }
  }

  public synchronized Scan begin(String queue) {
    Trail trail = trails.get(queue);
    long age = trail == null ? Long.MAX_VALUE : System.nanoTime() - trail.scannedAtNanos;
    if (trail == null || age > FULL_SCAN_EVERY_NANOS) {
      if (trails.size() >= MAX_QUEUES) {
        trails.clear();
      }
      trail =
          new Trail(trail != null && trail.claimed >= BUSY_JOBS && age < 2 * FULL_SCAN_EVERY_NANOS);
      trails.put(queue, trail);
    }
    return new Scan(trail);
  }

  synchronized void forget(String queue) {
    trails.remove(queue);
  }
}
