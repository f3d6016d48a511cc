// Generated from the OpenAPI document by `src/openapi/generate`. Do not edit.
package dev.dibs.client.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests and replies of the functions that look after a server. */
@SuppressWarnings("InvalidParam")
public final class Upkeep {
  private Upkeep() {}

  /** A value that is newer than this library reads as {@code UNKNOWN}. */
  public enum Severity {
    OK,
    WARNING,
    ALERT,
    UNKNOWN
  }

  /**
   * The reply of {@code check-database}.
   *
   * @param status The severity of the worst finding, or {@code ok}.
   * @param findings The findings, worst first. Each kind lists its 50 worst cases.
   * @param notes What the guard could not see, and risks that count only in a failover.
   */
  public record DatabaseCheck(Severity status, List<Finding> findings, List<String> notes) {}

  /**
   * The findings, worst first. Each kind lists its 50 worst cases.
   *
   * @param kind What was found.
   * @param severity How serious it is.
   * @param detail The facts. It never holds the text of a query.
   * @param advice What to do about it.
   * @param pid The backend that it is about, if any.
   * @param blockedBy The backends that it waits for, if any.
   * @param table The table that it is about, if any.
   * @param slot The replication slot that it is about, if any.
   */
  public record Finding(
      String kind,
      Severity severity,
      String detail,
      String advice,
      @Nullable Integer pid,
      List<Integer> blockedBy,
      @Nullable String table,
      @Nullable String slot) {}

  /**
   * The reply of {@code get-key}.
   *
   * @param scopes As the key lists them. {@code admin} includes the others.
   * @param prefix What each queue, schedule, workflow and account that the key reaches starts with.
   *     Null if it reaches all.
   * @param fingerprint Names the key in audit lines: the first 16 hex digits of its SHA-256. Null
   *     for a caller with no key.
   */
  public record Key(List<String> scopes, @Nullable String prefix, @Nullable String fingerprint) {}

  /**
   * The reply of {@code reap}, {@code reap-executor}.
   *
   * @param reaped The number of claims ended.
   * @param more Whether to call again.
   */
  public record Reaped(int reaped, boolean more) {}

  /**
   * The reply of {@code tick}.
   *
   * @param reaped The expired claims that it ended.
   * @param fired The jobs that schedules made.
   * @param pruned The old jobs that it removed.
   * @param more Whether to call again at once.
   * @param nextDueAt When a tick next has work, or null.
   * @param errors For each duty that failed while the others went on, its name and the cause.
   *     Absent if none did.
   */
  public record Ticked(
      int reaped,
      int fired,
      int pruned,
      boolean more,
      @Nullable Instant nextDueAt,
      List<String> errors) {}
}
