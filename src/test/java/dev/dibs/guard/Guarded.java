package dev.dibs.guard;

import static dev.dibs.testing.Trees.list;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.awaitility.core.ConditionFactory;

/**
 * An instance with thresholds short enough to test, and the URL by which it reaches its database.
 */
record Guarded(Instance dibs, String url) implements AutoCloseable {
  /** An open transaction on a connection of the test's own. */
  record Session(Sql sql, int pid) implements AutoCloseable {
    static Session begin(String url, String application) {
      Sql sql = new Sql(TestDatabase.connect(url));
      sql.execute("select set_config('application_name', ?, false)", application);
      return new Session(sql, Integer.parseInt(sql.begin().text("select pg_backend_pid()")));
    }

    @Override
    public void close() {
      sql.close();
    }
  }

  static Guarded start(String url, String... settings) {
    Program program =
        Program.withoutDatabase()
            .env("DATABASE_URL", url)
            .env("DIBS_TICK", "off")
            .env("DIBS_STATEMENT_TIMEOUT", "2m")
            .env("DIBS_GUARD_INTERVAL", "100ms")
            .env("DIBS_GUARD_TRANSACTION_WARNING", "200ms")
            .env("DIBS_GUARD_TRANSACTION_ALERT", "2s")
            .env("DIBS_GUARD_LOCK_WAIT", "200ms")
            .env("DIBS_GUARD_DEAD_TUPLES", "1000")
            .env("DIBS_GUARD_DEAD_TUPLES_ALERT", "10000")
            .env("DIBS_GUARD_REPLICATION_LAG", "2s");
    for (int i = 0; i < settings.length; i += 2) {
      program.env(settings[i], settings[i + 1]);
    }
    return new Guarded(program.start(), url);
  }

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(90));
  }

  static Predicate<JsonNode> has(String field, Object value) {
    return finding -> finding.path(field).asText().equals(value.toString());
  }

  static Predicate<JsonNode> says(String words) {
    return finding -> finding.path("detail").asText().contains(words);
  }

  Session begin(String application) {
    return Session.begin(url, application);
  }

  void execute(String sql) {
    try (Sql session = new Sql(TestDatabase.connect(url))) {
      session.execute(sql);
    }
  }

  String text(String sql, Object... parameters) {
    try (Sql session = new Sql(TestDatabase.connect(url))) {
      return session.text(sql, parameters);
    }
  }

  List<JsonNode> findings(String kind) {
    return list(dibs.call("check-database").get("findings")).stream()
        .filter(has("kind", kind))
        .toList();
  }

  JsonNode awaitFinding(String kind, Predicate<JsonNode> wanted) {
    List<JsonNode> found =
        patiently().until(() -> findings(kind), all -> all.stream().anyMatch(wanted));
    return found.stream().filter(wanted).findFirst().orElseThrow();
  }

  void awaitNoFinding(String kind, Predicate<JsonNode> unwanted) {
    patiently().until(() -> findings(kind), all -> all.stream().noneMatch(unwanted));
  }

  /** Ticks until the guard has done one more round. */
  void round() {
    String lastRound = "select max(started_at) from dibs.guard_round";
    String before = text(lastRound);
    patiently().until(() -> dibs.send("tick").status() == 200 && !text(lastRound).equals(before));
  }

  void tickUntilLogged(String words) {
    patiently().until(() -> dibs.send("tick").status() == 200 && dibs.log().contains(words));
  }

  boolean isConnected(Session session) {
    return text("select exists (select from pg_stat_activity where pid = ?)", session.pid())
        .equals("t");
  }

  void tickUntilEnded(Session session) {
    tickUntilLogged("Ended process " + session.pid() + " ");
    patiently().until(() -> !isConnected(session));
  }

  double metric(String name, String... labels) {
    return Metrics.of(dibs).value(name, labels);
  }

  @Override
  public void close() {
    dibs.close();
  }
}
