package dev.dibs.client.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The replies of the functions that look after a server. */
public final class Upkeep {
  private Upkeep() {}

  /** How much a finding matters. */
  public enum Severity {
    OK,
    WARNING,
    ALERT,
    UNKNOWN
  }

  /** Call again while there is more. */
  public record Reaped(int reaped, boolean more) {}

  /** What one share of the periodic work did, and why any of its duties failed. */
  public record Ticked(
      int reaped,
      int fired,
      int pruned,
      boolean more,
      @Nullable Instant nextDueAt,
      List<String> errors) {}

  /** The database's health. */
  public record DatabaseCheck(Severity status, List<Finding> findings, List<String> notes) {}

  /** Something that the check saw, and what to do about it. */
  public record Finding(
      String kind,
      Severity severity,
      String detail,
      String advice,
      @Nullable Integer pid,
      List<Integer> blockedBy,
      @Nullable String table,
      @Nullable String slot) {}

  /** What the caller's API key allows. */
  public record Key(List<String> scopes, @Nullable String prefix) {}
}
