package dev.dibs.guard;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that is wrong with the database. It never holds the text of a query. */
public record Finding(
    Kind kind,
    Severity severity,
    String detail,
    String advice,
    @JsonInclude(NON_NULL) @Nullable Integer pid,
    @JsonInclude(NON_NULL) @Nullable List<Integer> blockedBy,
    @JsonInclude(NON_NULL) @Nullable String table,
    @JsonInclude(NON_NULL) @Nullable String slot) {

  public enum Kind {
    LONG_TRANSACTION,
    LOCK_WAIT,
    DEAD_TUPLES,
    POOL_USAGE,
    REPLICATION_LAG,
    FAILOVER_RISK
  }

  static Finding of(Kind kind, Severity severity, String detail, String advice) {
    return new Finding(kind, severity, detail, advice, null, null, null, null);
  }
}
