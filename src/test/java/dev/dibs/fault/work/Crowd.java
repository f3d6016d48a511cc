package dev.dibs.fault.work;

import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.fault.Journal;
import dev.dibs.fault.Names;
import dev.dibs.fault.Producer;
import dev.dibs.fault.RetryingClient;
import dev.dibs.fault.Time;
import dev.dibs.fault.Worker;
import dev.dibs.fault.Worker.Held;
import dev.dibs.fault.check.History;
import dev.dibs.testing.Background;
import dev.dibs.testing.database.Sql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * So many small calls at once on one instance that they share statements, all through each fault.
 */
public final class Crowd implements Workload {
  private static final int WORKERS = 12;
  private static final int JOBS_A_BURST = 40;
  private static final int ENQUEUERS = 6;
  private static final long NOTHING_WRITTEN = -1;
  private static final long UNKNOWN = 0;

  private final Names names;
  private final History history;
  private final RetryingClient client;
  private final Producer producer;
  private final Worker worker;
  private final AtomicInteger open = new AtomicInteger();

  /** By payload, the id that a keyless enqueue was given, or NOTHING_WRITTEN or UNKNOWN. */
  private final Map<Long, Long> keyless = new ConcurrentHashMap<>();

  public Crowd(Names names, History history, RetryingClient client) {
    this.names = names;
    this.history = history;
    this.client = client.preferringOneInstance();
    producer = new Producer(names, history, client);
    worker = new Worker(this.client, history);
  }

  @Override
  public void produce(Random random, BooleanSupplier faultLasts) {
    do {
      open.addAndGet(JOBS_A_BURST);
      producer.enqueueBatches(names.crowd(), JOBS_A_BURST);
      Stream.generate(() -> Background.run(this::enqueueWithoutKey))
          .limit(ENQUEUERS)
          .toList()
          .forEach(CompletableFuture::join);
      Time.await(Duration.ofSeconds(1), () -> open.get() < WORKERS);
    } while (faultLasts.getAsBoolean());
  }

  /**
   * Half complete with `next`, and half in a call of its own, which is another shared statement.
   */
  @Override
  public List<Consumer<Random>> turns() {
    List<Consumer<Random>> turns = new ArrayList<>();
    for (int i = 0; i < WORKERS; i++) {
      String executor = names.prefix() + "-crowd-" + i;
      turns.add(i % 2 == 0 ? random -> chain(executor) : random -> claimThenComplete(executor));
    }
    return turns;
  }

  /** Only the keyless jobs: the workers' queue is a plain one, which every run checks. */
  @Override
  public List<String> check(Sql sql, Journal journal) {
    List<String> found = new ArrayList<>();
    Map<Long, Long> unseen = new HashMap<>(keyless);
    for (List<String> job :
        sql.rows("select payload, id from dibs.job where queue = ?", names.keyless())) {
      Long told = unseen.remove(Long.valueOf(job.get(0)));
      if (told == null || (told != UNKNOWN && told != Long.parseLong(job.get(1)))) {
        found.add("extra job: the keyless " + job + ", whose caller was told " + told);
      }
    }
    unseen.values().stream()
        .filter(id -> id > 0)
        .forEach(id -> found.add("lost job: the keyless " + id));
    return found;
  }

  /**
   * Only keyless enqueues share statements. They cannot be repeated, so some outcomes stay unknown.
   */
  private void enqueueWithoutKey() {
    long serial = history.nextSerial();
    keyless.put(serial, UNKNOWN);
    client
        .tryOnce("enqueue", obj("queue", names.keyless(), "payload", serial))
        .filter(reply -> !reply.code().equals("unavailable"))
        .ifPresent(
            reply ->
                keyless.put(
                    serial,
                    reply.status() == 200 ? reply.json().get("id").asLong() : NOTHING_WRITTEN));
  }

  private void chain(String executor) {
    List<Held> held = worker.claim(request(executor));
    while (!held.isEmpty()) {
      held = worker.completeAndClaim(held.get(0), request(executor), open::decrementAndGet);
    }
  }

  private void claimThenComplete(String executor) {
    for (Held held : worker.claim(request(executor))) {
      worker.complete(held, obj()).ifPresent(reply -> open.decrementAndGet());
    }
  }

  private ObjectNode request(String executor) {
    return worker.claimRequest(names.crowd(), executor, 1, Worker.LEASE);
  }
}
