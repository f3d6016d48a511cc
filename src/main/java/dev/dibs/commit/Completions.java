package dev.dibs.commit;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.Json;
import dev.dibs.db.Database;
import dev.dibs.db.Sql;
import dev.dibs.job.AttemptCounts;
import dev.dibs.job.Receipt;
import dev.dibs.job.Wakeups;
import dev.dibs.job.claim.ClaimSpec;
import dev.dibs.job.claim.ClaimedJob;
import dev.dibs.job.claim.Claims;
import dev.dibs.job.claim.WorkerBatcher;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The one way to complete jobs: alone, in a batch, with effects, and with the next claim. */
@Singleton
public class Completions {
  private static final String COMPLETE =
      "select * from dibs.complete_and_follow_up($1, $2, $3, $4, $5::text::jsonb)";

  /** The queue's name is made to depend on the completion, which fixes their order. */
  private static final String COMPLETE_AND_CLAIM =
      """
      select * from (select * from dibs.complete_and_follow_up($1, $2, $3, $4, $5::text::jsonb) offset 0) done,
        dibs.claim_ready(case when done.outcomes is not null then $6 end, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19) c,
      """
          + Claims.WITH_BODIES;

  /** One job to complete. */
  public record JobResult(String receipt, @Nullable Json result) {}

  /** What became of one receipt, with the ids of what its completion made. */
  record Outcome(
      String id, boolean lost, boolean replayed, List<String> enqueued, List<String> posted) {}

  /** In request order; and the jobs claimed next, if any were asked for. */
  record Done(List<Outcome> outcomes, @Nullable List<ClaimedJob> next) {}

  private final Database database;
  private final Claims claims;
  private final WorkerBatcher batcher;
  private final Wakeups wakeups;
  private final AttemptCounts attempts;

  Completions(
      Database database,
      Claims claims,
      WorkerBatcher batcher,
      Wakeups wakeups,
      AttemptCounts attempts) {
    this.database = database;
    this.claims = claims;
    this.batcher = batcher;
    this.wakeups = wakeups;
    this.attempts = attempts;
  }

  /**
   * Fails with claim_lost, and claims nothing, unless the receipt holds its job or completed it.
   */
  public Uni<Completed> one(CompleteRequest request, Caller caller) {
    Effects effects = Effects.of(request, caller);
    Receipt receipt = Receipt.parse(request.receipt());
    ClaimSpec next = request.next();
    Supplier<Uni<Done>> alone =
        () ->
            run(
                List.of(new JobResult(request.receipt(), request.result())),
                false,
                effects,
                next,
                caller);
    Outcome plain =
        new Outcome(String.valueOf(receipt.jobId()), false, false, List.of(), List.of());
    Uni<Done> done =
        !effects.isEmpty()
            ? alone.get()
            : batcher.run(
                new WorkerBatcher.Call(receipt, request.result(), next, caller),
                jobs -> announced(new Done(List.of(plain), next == null ? null : jobs), effects),
                alone);
    return done.map(Completed::of);
  }

  /** Completes what it can: a lost claim is an outcome here, and no failure. */
  Uni<Done> batch(List<JobResult> jobs, @Nullable ClaimSpec next, Caller caller) {
    return run(jobs, true, Effects.of(List.of(), List.of(), caller), next, caller);
  }

  private Uni<Done> run(
      List<JobResult> jobs,
      boolean mayLose,
      Effects effects,
      @Nullable ClaimSpec next,
      Caller caller) {
    List<Receipt> receipts = jobs.stream().map(job -> Receipt.parse(job.receipt())).toList();
    Tuple arguments =
        Receipt.columns(receipts)
            .addValue(Sql.column(jobs, String[]::new, job -> Json.textOf(job.result())))
            .addBoolean(mayLose)
            .addString(effects.isEmpty() ? null : effects.toJson());
    String contention =
        effects.isEmpty()
            ? null
            : Optional.ofNullable(effects.posts().contention())
                .orElseGet(effects.jobs()::contention);
    Uni<Claims.WithNext> call =
        next == null
            ? database
                .callOne(COMPLETE, arguments, contention)
                .map(row -> new Claims.WithNext(row, null))
            : claims.callThenClaim(COMPLETE_AND_CLAIM, arguments, contention, next, caller);
    return call.invoke(
            done -> attempts.count("completed", done.row().getArrayOfStrings("completed_queues")))
        .map(done -> announced(new Done(outcomes(receipts, done.row()), done.next()), effects));
  }

  /** After the commit: wakes whoever waits for the slot or for a follow-up. */
  private Done announced(Done done, Effects effects) {
    effects.jobs().announce(wakeups);
    wakeups.somethingChanged();
    return done;
  }

  private static List<Outcome> outcomes(List<Receipt> receipts, Row row) {
    String[] outcomes = row.getArrayOfStrings("outcomes");
    String[] enqueued = row.getArrayOfStrings("enqueued");
    String[] posted = row.getArrayOfStrings("posted");
    return IntStream.range(0, outcomes.length)
        .mapToObj(
            i ->
                new Outcome(
                    String.valueOf(receipts.get(i).jobId()),
                    outcomes[i].equals("lost"),
                    outcomes[i].equals("replayed"),
                    ids(enqueued, i),
                    ids(posted, i)))
        .toList();
  }

  private static List<String> ids(String @Nullable [] joined, int index) {
    return joined == null || joined[index].isEmpty()
        ? List.of()
        : List.of(joined[index].split(",", -1));
  }
}
