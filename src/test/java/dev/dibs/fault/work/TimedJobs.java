package dev.dibs.fault.work;

import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.fault.Journal;
import dev.dibs.fault.Names;
import dev.dibs.fault.RetryingClient;
import dev.dibs.testing.database.Sql;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Jobs that expire soon and often fail, so that their retries race their expiry and their group's
 * rate limit.
 */
public final class TimedJobs implements Workload {
  private static final String VIOLATIONS =
      """
      with job as (select * from dibs.job where queue = ?),
      run as (
        select job.*, started_at from job join (
          select job_id, started_at from dibs.attempt
          union all
          select job_id, started_at from dibs.ended where started_at is not null) begun on job_id = id)
      select 'late attempt: job ' || id from run where started_at >= expires_at
      union all
      select 'over the rate of its group: job ' || id from (
        select id, started_at - lag(started_at, 2) over (partition by group_name order by started_at) as span from run) spans
      where span <= interval '200 ms'
      union all
      select 'wrong ending: job ' || id from job left join dibs.ended e on job_id = id
      where (state = 'completed' or expired and ended_at >= expires_at) is not true""";

  private final RetryingClient client;
  private final String queue;

  public TimedJobs(Names names, RetryingClient client) {
    this.client = client;
    queue = names.prefix() + "-timed";
    client.call(
        "set-queue",
        obj(
            "queue",
            queue,
            "maxAttempts",
            10_000,
            "lease",
            "2s",
            "groupRateLimit",
            obj("count", 2, "per", "200ms")));
  }

  @Override
  public void produce(Random random, BooleanSupplier faultLasts) {
    for (int i = 0; i < 8; i++) {
      client.call(
          "enqueue",
          obj("queue", queue, "group", "g" + i % 2, "expiresIn", 1 + random.nextInt(1000) + "ms"));
    }
  }

  @Override
  public List<Consumer<Random>> turns() {
    return Collections.nCopies(2, this::work);
  }

  @Override
  public List<String> check(Sql sql, Journal journal) {
    return sql.rows(VIOLATIONS, queue).stream().map(row -> row.get(0)).toList();
  }

  private void work(Random random) {
    JsonNode claim = obj("queue", queue, "executor", queue, "limit", 3, "wait", "200ms");
    for (JsonNode job : client.call("claim", claim).get("jobs")) {
      if (random.nextBoolean()) {
        client.callUnless("claim_lost", "complete", obj("receipt", job.get("receipt")));
      } else {
        client.callUnless(
            "claim_lost", "fail", obj("receipt", job.get("receipt"), "retryIn", "100ms"));
      }
    }
  }
}
