package dev.dibs.db.pool;

import dev.dibs.api.json.Durations;
import dev.dibs.db.config.DatabaseSettings;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;

/** How long a call may take in the database, and the server settings that enforce it. */
@Singleton
public class Timeouts {
  /** How long a call may wait for a connection, and a reply may be overdue. */
  public static final Duration PATIENCE = Duration.ofSeconds(5);

  /**
   * A call waits for a lock this long, then gives up its connection and tries again later. So calls
   * that are stuck leave connections for the rest, and Dibs is the side that yields in a deadlock.
   */
  private static final long LOCK_SLICE_MS = 200;

  private final long statementMs;
  private final long lockMs;

  public Timeouts(DatabaseSettings settings) {
    statementMs =
        Durations.setting("DIBS_STATEMENT_TIMEOUT", settings.statementTimeout()).toMillis();
    lockMs =
        Math.min(
            statementMs, Durations.setting("DIBS_LOCK_TIMEOUT", settings.lockTimeout()).toMillis());
  }

  /** How long a call waits for locks in all. */
  public Duration lock() {
    return Duration.ofMillis(lockMs);
  }

  long statementMs() {
    return statementMs;
  }

  /** After this long with no reply, the server cannot be at work on the call any more. */
  public long replyMs() {
    return statementMs + PATIENCE.toMillis();
  }

  /** Whether a call that began to wait for a lock this long ago may wait one more slice. */
  public boolean mayWaitAgain(long waitedMs) {
    return waitedMs + sliceMs() / 2 < lockMs;
  }

  Map<String, String> serverSettings() {
    // The last two free the locks of an instance that froze between statements or during a reply.
    String frozenMs = String.valueOf(Math.max(statementMs, PATIENCE.toMillis()));
    return Map.of(
        "statement_timeout",
        String.valueOf(statementMs),
        "lock_timeout",
        String.valueOf(sliceMs()),
        "idle_in_transaction_session_timeout",
        frozenMs,
        "tcp_user_timeout",
        frozenMs);
  }

  /** The same settings for one transaction. */
  public String setLocally() {
    return serverSettings().entrySet().stream()
        .map(setting -> "set local " + setting.getKey() + " = " + setting.getValue())
        .collect(Collectors.joining("; "));
  }

  private long sliceMs() {
    return Math.min(lockMs, LOCK_SLICE_MS);
  }
}
