package dev.dibs.fault.work;

import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.fault.Cluster;
import dev.dibs.fault.Journal;
import dev.dibs.fault.Names;
import dev.dibs.fault.RetryingClient;
import dev.dibs.fault.check.History;
import dev.dibs.testing.database.Sql;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Each round changes a new record a few times, and debounces a job that reads it. A later round
 * would hide a missed change, so no record is used twice.
 */
public final class Debounce implements Workload {
  private static final int CHANGES = 6;
  private static final String CHANGE =
      "insert into record values (?, 1) on conflict (key) do update set version = record.version + 1";

  private final Cluster cluster;
  private final History history;
  private final RetryingClient client;
  private final String queue;
  private final Map<String, Long> newestRead = new ConcurrentHashMap<>();

  public Debounce(Cluster cluster, Names names, History history, RetryingClient client) {
    this.cluster = cluster;
    this.history = history;
    this.client = client;
    queue = names.prefix() + "-debounced";
    client.call("set-queue", obj("queue", queue, "maxAttempts", 10_000, "lease", "2s"));
    try (Sql sql = cluster.connect()) {
      sql.execute("create table if not exists record (key text primary key, version bigint)");
    }
  }

  @Override
  public void produce(Random random, BooleanSupplier faultLasts) {
    String key = queue + " " + history.nextSerial();
    for (int i = 0; i < CHANGES; i++) {
      boolean replace = random.nextBoolean();
      if (random.nextBoolean()) {
        cluster.tryInSql(sql -> changeInOneCommit(sql.begin(), key, replace));
      } else {
        // Also after a change whose outcome is unknown.
        cluster.tryInSql(sql -> sql.execute(CHANGE, key));
        client.call(
            "enqueue", obj("queue", queue, "key", key, "keyUntil", "started", "replace", replace));
      }
    }
  }

  @Override
  public List<Consumer<Random>> turns() {
    return Collections.nCopies(2, random -> read());
  }

  @Override
  public List<String> check(Sql sql, Journal journal) {
    return sql.rows("select key, version from record where starts_with(key, ?)", queue).stream()
        .filter(row -> newestRead.getOrDefault(row.get(0), 0L) != Long.parseLong(row.get(1)))
        .map(row -> "missed change: no run saw the last version of " + row)
        .toList();
  }

  private void changeInOneCommit(Sql sql, String key, boolean replace) {
    sql.execute(CHANGE, key);
    sql.execute(
        "select dibs.enqueue_keyed(?, key => ?, key_until => 'started', replace => ?)",
        queue,
        key,
        replace);
    sql.commit();
  }

  private void read() {
    JsonNode claim = obj("queue", queue, "executor", queue, "wait", "200ms");
    for (JsonNode job : client.call("claim", claim).get("jobs")) {
      String key = job.get("key").asText();
      AtomicLong version = new AtomicLong();
      String read = "select coalesce(max(version), 0) from record where key = ?";
      if (cluster.tryInSql(sql -> version.set(sql.number(read, key)))) {
        newestRead.merge(key, version.get(), Math::max);
        client.callUnless("claim_lost", "complete", obj("receipt", job.get("receipt")));
      }
    }
  }
}
