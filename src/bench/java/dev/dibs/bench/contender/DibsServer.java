package dev.dibs.bench.contender;

import static dev.dibs.bench.contender.JobTables.QUEUE;

import dev.dibs.bench.Db;
import dev.dibs.bench.Load;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** A build of Dibs, running with its default settings and driven over HTTP. */
public final class DibsServer implements Contender.Service, AutoCloseable {
  public static final String JOB = "{\"queue\":\"" + QUEUE + "\",\"payload\":" + PAYLOAD + "}";

  private final String name;
  private final List<String> command;
  private final Db db;
  private final boolean ownsDb;
  private final Path log;
  private final int port;
  private final Child child;
  private double peakMegabytes;

  public DibsServer(
      String name,
      List<String> command,
      Db db,
      boolean ownsDb,
      Map<String, String> settings,
      Path log)
      throws IOException {
    this.name = name;
    this.command = command;
    this.db = db;
    this.ownsDb = ownsDb;
    this.log = log;
    try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    var environment = new HashMap<>(settings);
    environment.putIfAbsent("DATABASE_URL", db.url());
    environment.put("PORT", Integer.toString(port));
    child = Child.logging(command, environment, log);
  }

  public static String batchOf(int jobs) {
    return "{\"jobs\":[" + String.join(",", Collections.nCopies(jobs, JOB)) + "]}";
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Db db() {
    return db;
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  public JobTables tables() {
    return new JobTables(db);
  }

  @Override
  public void clear() throws SQLException {
    tables().clear();
  }

  @Override
  public void fill(int jobs) throws SQLException {
    tables().fill(QUEUE, jobs, "null");
  }

  @Override
  public long unfinished() throws SQLException {
    return tables().unfinished();
  }

  @Override
  public double enqueue(int jobs, int batch, int producers) throws Exception {
    String request = batch == 1 ? JOB : batchOf(batch);
    return callMany(
        batch == 1 ? "enqueue" : "enqueue-batch", jobs / batch, producers, n -> request);
  }

  @Override
  public Tenths drain(int jobs, int batch, int workers) throws Exception {
    var left = new AtomicInteger(jobs);
    var watch = new Tenths.Watch(jobs);
    Load.inParallel(
        workers,
        number -> {
          try (var worker = worker(number)) {
            worker.drain(left, batch, watch);
          }
        });
    return watch.finish();
  }

  @Override
  public ColdStart coldStart() throws Exception {
    try (var cold = new DibsServer(name, command, db, false, Map.of(), log)) {
      cold.awaitPort();
      try (var worker = cold.worker(0)) {
        List<String> held = worker.claim(1);
        double millis = cold.child.millisSinceStart();
        Load.expect("jobs in the first claim", 1, held.size());
        worker.complete(held, 0);
        return new ColdStart(millis, cold.child.idleMegabytes());
      }
    }
  }

  @Override
  public double[] wakeMillis(int samples) throws Exception {
    try (var http = connect()) {
      return wakeMillis(samples, 5, () -> http.call("enqueue", JOB));
    }
  }

  /**
   * Waits here for the jobs that {@code enqueue} makes. The pause before each lets the claim begin
   * its wait, and varies so as not to fall in step with a poll.
   */
  public double[] wakeMillis(int samples, int pauseSpreadMillis, Callable<?> enqueue)
      throws Exception {
    double[] millis = new double[samples];
    var arrivals = new SynchronousQueue<Long>();
    var random = new Random(samples);
    try (var worker = worker(0)) {
      Load.inParallel(
          2,
          role -> {
            for (int i = 0; i < samples; i++) {
              if (role == 0) {
                List<String> held = worker.awaitJob();
                arrivals.put(System.nanoTime());
                Load.expect("jobs in a waiting claim", 1, held.size());
                worker.complete(held, 0);
              } else {
                Thread.sleep(5L + random.nextInt(pauseSpreadMillis));
                long sent = System.nanoTime();
                enqueue.call();
                millis[i] = (arrivals.take() - sent) / 1e6;
              }
            }
          });
    }
    return millis;
  }

  /** Makes so many calls, shared among the clients, and returns the seconds taken. */
  public double callMany(String function, int calls, int clients, IntFunction<String> request)
      throws Exception {
    var next = new AtomicInteger();
    long began = System.nanoTime();
    Load.inParallel(
        clients,
        client -> {
          try (var http = connect()) {
            for (int n = next.getAndIncrement(); n < calls; n = next.getAndIncrement()) {
              http.call(function, request.apply(n));
            }
          }
        });
    return Load.secondsSince(began);
  }

  public String call(String function, String request) throws IOException {
    try (var http = connect()) {
      return http.call(function, request);
    }
  }

  /** {@code fields} are JSON members, such as {@code "paused":true}. */
  public void setQueue(String queue, String fields) throws IOException {
    call("set-queue", "{\"queue\":\"" + queue + "\"," + fields + "}");
  }

  public HttpConnection connect() throws IOException {
    return new HttpConnection(port);
  }

  public Worker worker(int number) throws IOException {
    return new Worker(port, QUEUE, number);
  }

  public void awaitReady() throws Exception {
    awaitPort();
    call("reap", "{}");
  }

  public synchronized double peakMegabytes() throws IOException {
    if (child.process().isAlive()) {
      peakMegabytes = child.peakMegabytes();
    }
    return peakMegabytes;
  }

  @Override
  public void close() throws IOException, SQLException {
    peakMegabytes();
    child.close();
    if (ownsDb) {
      db.close();
    }
  }

  private void awaitPort() throws InterruptedException {
    while (child.process().isAlive() && child.millisSinceStart() < 120_000) {
      try {
        connect().close();
        return;
      } catch (IOException notListeningYet) {
        // Looking takes processor time from a slow starter, so look less often as time goes on.
        Thread.sleep(1 + (long) child.millisSinceStart() / 200);
      }
    }
    throw new IllegalStateException("Dibs did not start: see " + log);
  }
}
