package dev.dibs.bench.contender;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.bench.Db;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Another queue, as a library in a process of its own. The process reads one command a line, times
 * the work itself, and answers with a line of numbers.
 */
public record Peer(String name, Db db, List<String> command, String table, Path log, Child child)
    implements Contender.Service, AutoCloseable {
  public static final List<String> NAMES = List.of("pg-boss", "graphile", "db-scheduler");

  public static Peer start(String name, Db db, Path log) throws Exception {
    List<String> command = List.of("node", "src/bench/node/peer.js", name);
    String table =
        switch (name) {
          case "pg-boss" -> "pgboss.job";
          case "bullmq" -> "bullmq.job";
          default -> "graphile_worker._private_jobs";
        };
    if (name.equals("db-scheduler")) {
      db.script("db-scheduler.sql", Map.of());
      String classPath = System.getProperty("java.class.path");
      command = List.of(Child.JAVA, "-cp", classPath, DbSchedulerPeer.class.getName());
      table = "scheduled_tasks";
    }
    var child = Child.speaking(command, environment(db), log);
    var peer = new Peer(name, db, command, table, log, child);
    peer.answer(child);
    return peer;
  }

  @Override
  public void clear() throws SQLException {
    db.execute("truncate " + table + " cascade");
  }

  @Override
  public void fill(int jobs) throws IOException {
    enqueue(jobs, 1000, 2);
  }

  /** Only pg-boss keeps a job that has completed. */
  @Override
  public long unfinished() throws SQLException {
    String filter = name.equals("pg-boss") ? " where state <> 'completed'" : "";
    return db.number("select count(*) from " + table + filter);
  }

  @Override
  public double enqueue(int jobs, int batch, int producers) throws IOException {
    return ask("enqueue " + jobs + " " + batch + " " + producers)[0];
  }

  @Override
  public Tenths drain(int jobs, int batch, int workers) throws IOException {
    double[] doneAt = ask("drain " + jobs + " " + batch + " " + workers);
    return new Tenths(jobs, Arrays.stream(doneAt).boxed().toList());
  }

  @Override
  public double[] wakeMillis(int samples) throws IOException {
    return ask("wake " + samples);
  }

  @Override
  public ColdStart coldStart() throws Exception {
    List<String> forOneJob = new ArrayList<>(command);
    forOneJob.add("first-job");
    try (var cold = Child.speaking(forOneJob, environment(db), log)) {
      answer(cold);
      return new ColdStart(cold.millisSinceStart(), cold.idleMegabytes());
    }
  }

  @Override
  public void close() {
    child.close();
  }

  private double[] ask(String line) throws IOException {
    child.process().outputWriter(UTF_8).append(line).append('\n').flush();
    return Arrays.stream(answer(child).split(" ")).mapToDouble(Double::parseDouble).toArray();
  }

  private String answer(Child from) throws IOException {
    var watchdog = new CompletableFuture<Void>().orTimeout(10, TimeUnit.MINUTES);
    var unused = watchdog.whenComplete((nothing, late) -> stopIfLate(from, late != null));
    String line = from.process().inputReader(UTF_8).readLine();
    watchdog.complete(null);
    if (line == null) {
      throw new IllegalStateException(name + " stopped: see " + log);
    }
    return line;
  }

  private static void stopIfLate(Child from, boolean late) {
    if (late) {
      from.close();
    }
  }

  private static Map<String, String> environment(Db db) {
    return Map.of("DATABASE_URL", db.url(), "PAYLOAD", PAYLOAD, "NODE_ENV", "production");
  }
}
