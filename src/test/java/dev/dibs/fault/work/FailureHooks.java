package dev.dibs.fault.work;

import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.fault.Cluster;
import dev.dibs.fault.Journal;
import dev.dibs.fault.Names;
import dev.dibs.fault.RetryingClient;
import dev.dibs.fault.check.History;
import dev.dibs.testing.database.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Jobs fail for good in every way, and `onFailed` must enqueue one job for each such failure. */
public final class FailureHooks implements Workload {
  private enum Way {
    NO_RETRY,
    NO_ATTEMPTS_LEFT,
    LEASE_RUNS_OUT,
    EXECUTOR_REAPED,
    FAILED_IN_SQL,
    /** Its worker fails it after the cancel, which is no failure of the job. */
    CANCELLED,
    PUSH_REFUSED
  }

  /** The attempts that left their job failed, against the jobs that the hook made. */
  private static final String UNMATCHED =
      """
      with failure as (
        select job_id::text as id, queue::text, attempt from dibs.attempt
        where starts_with(queue, ?) and next_state = 'failed'),
      hook as (
        select p ->> 'id' as id, p ->> 'queue' as queue, (p ->> 'attempt')::integer as attempt
        from (select payload::jsonb as p from dibs.job where queue = ?) made)
      select 'no hook for ' || f::text from (table failure except all table hook) f
      union all
      select 'a hook too many for ' || h::text from (table hook except all table failure) h
      """;

  private final Cluster cluster;
  private final Names names;
  private final History history;
  private final RetryingClient client;
  private final AtomicInteger doomed = new AtomicInteger();

  public FailureHooks(Cluster cluster, Names names, History history, RetryingClient client) {
    this.cluster = cluster;
    this.names = names;
    this.history = history;
    this.client = client;
    // The steps that are planned to fail are one more way.
    for (String queue : List.of(names.doomed(), names.pushed(), names.steps())) {
      client.call("set-queue", obj("queue", queue, "onFailed", names.hooks()));
    }
    JsonNode push =
        obj("url", cluster.refusingUrl(), "secret", "whsec_" + "A".repeat(32), "timeout", "1s");
    client.call("set-queue", obj("queue", names.pushed(), "push", push));
  }

  @Override
  public void produce(Random random, BooleanSupplier faultLasts) {
    Way[] ways = Way.values();
    client.call("enqueue-batch", obj("jobs", arrayOf(ways.length, i -> job(ways[i]))));
    doomed.addAndGet(ways.length - 1);
  }

  @Override
  public List<Consumer<Random>> turns() {
    return List.of(random -> failOne());
  }

  @Override
  public List<String> check(Sql sql, Journal journal) {
    List<String> found = new ArrayList<>();
    sql.rows(UNMATCHED, names.prefix() + "-", names.hooks())
        .forEach(row -> found.add("wrong hooks: " + row.get(0)));
    long failedAndHooked =
        sql.number(
            """
            select count(*) from dibs.job_status
            where queue in (?, ?) and payload <> '"CANCELLED"' and state = 'failed'
              and id::text in (select payload::jsonb ->> 'id' from dibs.job where queue = ?)
            """,
            names.doomed(),
            names.pushed(),
            names.hooks());
    if (failedAndHooked != doomed.get()) {
      found.add("wrong hooks: %d of %s doomed jobs have one".formatted(failedAndHooked, doomed));
    }
    return found;
  }

  private JsonNode job(Way way) {
    int attempts =
        switch (way) {
          case NO_RETRY, NO_ATTEMPTS_LEFT, FAILED_IN_SQL -> 2;
          case LEASE_RUNS_OUT, EXECUTOR_REAPED, CANCELLED, PUSH_REFUSED -> 1;
        };
    return obj("queue", way == Way.PUSH_REFUSED ? names.pushed() : names.doomed())
        .put("key", "j" + history.nextSerial())
        .put("payload", way.name())
        .put("maxAttempts", attempts);
  }

  private void failOne() {
    // A name for each claim, since an instance that thaws may reap the executor again much later.
    String executor = names.prefix() + "-doomer-" + history.nextSerial();
    JsonNode request =
        obj(
            "queue",
            names.doomed(),
            "executor",
            executor,
            "requestId",
            "r",
            "lease",
            "1s",
            "wait",
            "500ms");
    for (JsonNode job : client.call("claim", request).get("jobs")) {
      switch (Way.valueOf(job.get("payload").asText())) {
        case NO_RETRY -> fail(job, false);
        case NO_ATTEMPTS_LEFT -> fail(job, true);
        case EXECUTOR_REAPED -> client.call("reap-executor", obj("executor", executor));
        case FAILED_IN_SQL ->
            cluster.tryInSql(
                sql ->
                    sql.execute("select dibs.fail(?, 'no', false)", job.get("receipt").asText()));
        case CANCELLED -> {
          client.call("cancel-job", obj("id", job.get("id")));
          fail(job, false);
        }
        case LEASE_RUNS_OUT, PUSH_REFUSED -> {}
      }
    }
  }

  private void fail(JsonNode job, boolean retry) {
    client.callUnless(
        "claim_lost", "fail", obj("receipt", job.get("receipt"), "retry", retry, "retryIn", 0));
  }
}
