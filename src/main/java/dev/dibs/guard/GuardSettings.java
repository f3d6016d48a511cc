package dev.dibs.guard;

import dev.dibs.api.json.Durations;
import dev.dibs.guard.Observation.Transaction;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** The DIBS_GUARD_* settings. */
record GuardSettings(
    Reach terminate,
    Duration interval,
    Duration transactionWarning,
    Duration transactionAlert,
    Duration lockWait,
    long deadTuples,
    int deadTuplesPercent,
    long deadTuplesAlert,
    int poolPercent,
    Duration replicationLag) {

  /** Whose long transactions the guard may end. */
  enum Reach {
    OFF,
    OWN,
    DATABASE;

    boolean covers(Transaction transaction) {
      return this == DATABASE || (this == OWN && transaction.isOwn());
    }
  }

  /** Ages of slots are measured against marks, which are kept this long. */
  private static final Duration LONGEST_LAG = Duration.ofHours(1);

  private static final long MOST_TUPLES = 1_000_000_000_000L;

  GuardSettings {
    if (transactionAlert.compareTo(transactionWarning) < 0) {
      transactionWarning = transactionAlert;
    }
    if (replicationLag.compareTo(LONGEST_LAG) > 0) {
      throw new ConfigurationException("DIBS_GUARD_REPLICATION_LAG must be at most 1h");
    }
  }

  /** Stops the start, with the setting's name, if one is wrong. */
  static GuardSettings read(Function<String, Optional<String>> config) {
    var source = new Source(config);
    return new GuardSettings(
        source.reach("terminate", "own"),
        source.duration("interval", "5s"),
        source.duration("transaction-warning", "5s"),
        source.duration("transaction-alert", "30s"),
        source.duration("lock-wait", "5s"),
        source.number("dead-tuples", "100000", MOST_TUPLES),
        (int) source.number("dead-tuples-percent", "20", 100),
        source.number("dead-tuples-alert", "1000000", MOST_TUPLES),
        (int) source.number("pool-percent", "80", 100),
        source.duration("replication-lag", "30s"));
  }

  boolean isCrowded(int used, int allowed) {
    return used * 100L > (long) allowed * poolPercent;
  }

  private record Source(Function<String, Optional<String>> config) {
    Reach reach(String name, String fallback) {
      try {
        return Reach.valueOf(text(name, fallback).toUpperCase(Locale.ROOT));
      } catch (IllegalArgumentException unknown) {
        throw new ConfigurationException(variable(name) + " must be off, own or database");
      }
    }

    Duration duration(String name, String fallback) {
      return Durations.setting(variable(name), text(name, fallback));
    }

    long number(String name, String fallback, long max) {
      String text = text(name, fallback);
      if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) > max) {
        throw new ConfigurationException(
            variable(name) + " must be a whole number from 0 to " + max);
      }
      return Long.parseLong(text);
    }

    private String text(String name, String fallback) {
      return config.apply("dibs.guard-" + name).orElse(fallback).strip();
    }

    private static String variable(String name) {
      return "DIBS_GUARD_" + name.toUpperCase(Locale.ROOT).replace('-', '_');
    }
  }
}
