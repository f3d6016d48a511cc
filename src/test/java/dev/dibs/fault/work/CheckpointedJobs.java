package dev.dibs.fault.work;

import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.fault.Cluster;
import dev.dibs.fault.Journal;
import dev.dibs.fault.Names;
import dev.dibs.fault.Producer;
import dev.dibs.fault.RetryingClient;
import dev.dibs.fault.Time;
import dev.dibs.fault.Worker;
import dev.dibs.fault.Worker.Held;
import dev.dibs.fault.check.History;
import dev.dibs.testing.database.Sql;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Jobs of 20 steps, each of which writes a row in the worker's own transaction. Every attempt
 * starts from the first step, and the table has no key, so only the checkpoints keep a row from
 * doubling.
 */
public final class CheckpointedJobs implements Workload {
  private static final int STEPS = 20;
  private static final int JOBS_A_ROUND = 2;

  private final Cluster cluster;
  private final Names names;
  private final History history;
  private final RetryingClient client;
  private final Worker worker;
  private final Map<Long, JsonNode> firstValues = new ConcurrentHashMap<>();

  public CheckpointedJobs(Cluster cluster, Names names, History history, RetryingClient client) {
    this.cluster = cluster;
    this.names = names;
    this.history = history;
    this.client = client;
    worker = new Worker(client, history);
    try (Sql sql = cluster.connect()) {
      sql.execute("create table if not exists step_done (job bigint, step integer)");
    }
  }

  @Override
  public void produce(Random random, BooleanSupplier faultLasts) {
    new Producer(names, history, client).enqueueBatches(names.checkpointed(), JOBS_A_ROUND);
  }

  @Override
  public List<Consumer<Random>> turns() {
    return Collections.nCopies(2, this::attempt);
  }

  @Override
  public List<String> check(Sql sql, Journal journal) {
    return sql
        .rows(
            """
            select j.id, count(s.step), count(distinct s.step)
            from dibs.job j left join step_done s on s.job = j.id where j.queue = ?
            group by j.id having count(s.step) <> ? or count(distinct s.step) <> count(s.step)
            """,
            names.checkpointed(),
            STEPS)
        .stream()
        .map(row -> "wrong steps: job %s has %s rows for %s steps".formatted(row.toArray()))
        .toList();
  }

  /** One attempt in three is slower than its lease, so that its checkpoints race with a reap. */
  private void attempt(Random random) {
    boolean slow = random.nextInt(3) == 0;
    Duration lease = slow ? Duration.ofMillis(100) : Duration.ofSeconds(5);
    String executor = names.prefix() + "-resumer";
    for (Held held : worker.claim(worker.claimRequest(names.checkpointed(), executor, 1, lease))) {
      int diesAt = random.nextInt(3 * STEPS);
      boolean done =
          firstValueStands(held)
              && cluster.tryInSql(sql -> doSteps(sql.begin(), held, diesAt, slow));
      if (done && diesAt >= STEPS) {
        worker.complete(held, obj());
      } else {
        worker.fail(held, true, false);
      }
    }
  }

  private static void doSteps(Sql sql, Held held, int diesAt, boolean slow) {
    for (int step = 0; step < STEPS; step++) {
      String receipt = held.job().get("receipt").asText();
      if (sql.text("select dibs.checkpoint(?, ?)", receipt, "step-" + step).startsWith("t")) {
        sql.execute("insert into step_done values (?, ?)", held.job().get("id").asLong(), step);
      }
      if (step == diesAt) {
        return;
      }
      sql.commit();
      Time.pass(slow ? 25 : 0);
    }
  }

  /** Over HTTP, where the reply can be lost. Says whether the claim is still held. */
  private boolean firstValueStands(Held held) {
    Optional<JsonNode> value =
        client
            .callUnless(
                "claim_lost",
                "checkpoint",
                obj("receipt", held.job().get("receipt"), "name", "first", "value", held.serial()))
            .map(reply -> reply.get("value"));
    long job = held.job().get("id").asLong();
    if (value.isPresent()
        && !firstValues.computeIfAbsent(job, id -> value.get()).equals(value.get())) {
      history.violation("wrong steps: a checkpoint of job " + job + " changed its value");
    }
    return value.isPresent();
  }
}
