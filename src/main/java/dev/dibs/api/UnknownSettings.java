package dev.dibs.api;

import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Warns of each DIBS_ variable that the server does not read. It does not stop the start, since an
 * environment may be shared with another release.
 */
@Singleton
class UnknownSettings {
  private static final List<String> KNOWN =
      List.of(
          "DIBS_API_KEYS",
          "DIBS_AUTH",
          "DIBS_DATA",
          "DIBS_GUARD_DEAD_TUPLES",
          "DIBS_GUARD_DEAD_TUPLES_ALERT",
          "DIBS_GUARD_DEAD_TUPLES_PERCENT",
          "DIBS_GUARD_INTERVAL",
          "DIBS_GUARD_LOCK_WAIT",
          "DIBS_GUARD_POOL_PERCENT",
          "DIBS_GUARD_REPLICATION_LAG",
          "DIBS_GUARD_TERMINATE",
          "DIBS_GUARD_TRANSACTION_ALERT",
          "DIBS_GUARD_TRANSACTION_WARNING",
          "DIBS_HOST",
          "DIBS_KEYLESS_SCOPES",
          "DIBS_LISTEN",
          "DIBS_LOCK_TIMEOUT",
          "DIBS_MIGRATE",
          "DIBS_POOL_SIZE",
          "DIBS_PUSH_ALLOW",
          "DIBS_PUSH_CONCURRENCY",
          "DIBS_STATEMENT_TIMEOUT",
          "DIBS_TICK");

  /** The clients' variables, and those that Kubernetes sets for a Service named after Dibs. */
  private static final Pattern FOR_OTHERS =
      Pattern.compile(
          "DIBS_(URL|API_KEY|JOB_\\w+|(\\w+_)?(SERVICE_(HOST|PORT\\w*)|PORT_\\d+_\\w+))=.*|\\w+_PORT=tcp://.*",
          Pattern.DOTALL);

  void warn(@Observes StartupEvent started) {
    for (String name :
        among(System.getenv().entrySet().stream().map(e -> e.getKey() + "=" + e.getValue()))) {
      String hint = Text.nearest(name, KNOWN).map(near -> " Did you mean " + near + "?").orElse("");
      Logger.getLogger(UnknownSettings.class)
          .warnf("%s is not a setting of Dibs, and is ignored.%s", name, hint);
    }
  }

  /** The unknown names among variables that are given as NAME=value. */
  static List<String> among(Stream<String> variables) {
    return variables
        .filter(variable -> variable.startsWith("DIBS_") && !FOR_OTHERS.matcher(variable).matches())
        .map(variable -> variable.split("=", 2)[0])
        .filter(name -> !KNOWN.contains(name))
        .toList();
  }
}
