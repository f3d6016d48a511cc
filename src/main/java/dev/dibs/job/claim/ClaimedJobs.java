package dev.dibs.job.claim;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Json;
import dev.dibs.db.Database;
import dev.dibs.db.Sql;
import dev.dibs.job.Receipt;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** Reads the jobs out of what dibs.claim_jobs answers. */
@Singleton
class ClaimedJobs {
  private static final String BODIES = "select * from dibs.job_bodies($1)";

  private final Database database;

  ClaimedJobs(Database database) {
    this.database = database;
  }

  /** For a claim that got at least one. */
  Uni<List<ClaimedJob>> read(Row claim, String queue) {
    String[] payloads = claim.getArrayOfStrings("payloads");
    if (payloads != null && payloads.length > 0) {
      return Uni.createFrom().item(assemble(queue, claim, claim));
    }
    Tuple ids = Tuple.tuple().addValue(claim.getArrayOfLongs("ids"));
    // Large replies take turns, which bounds the memory that they need between them. A small job
    // that others crowded out of a shared reply must not wait behind those.
    Uni<RowSet<Row>> bodies =
        payloads == null
            ? database.call(BODIES, ids, "large replies")
            : database.callUrgently(BODIES, ids);
    return bodies
        .map(rows -> assemble(queue, claim, rows.iterator().next()))
        .onFailure()
        .transform(
            failure ->
                new Problem(
                    ErrorCode.UNAVAILABLE,
                    "jobs were claimed but could not be read; repeat the call with the same requestId"));
  }

  private static List<ClaimedJob> assemble(String queue, Row claim, Row bodies) {
    Long[] ids = claim.getArrayOfLongs("ids");
    UUID[] tokens = claim.getArrayOfUUIDs("tokens");
    Integer[] attempts = claim.getArrayOfIntegers("attempts");
    Integer[] lastAttempts = claim.getArrayOfIntegers("last_attempts");
    // One for all the jobs of a new claim; one each for a repeat, since heartbeats may have
    // differed.
    List<Instant> leases =
        Arrays.stream(claim.getArrayOfOffsetDateTimes("lease_untils"))
            .map(OffsetDateTime::toInstant)
            .toList();
    String[] payloads = bodies.getArrayOfStrings("payloads");
    String[] keys = bodies.getArrayOfStrings("keys");
    String[] groups = bodies.getArrayOfStrings("groups");
    OffsetDateTime[] scheduledFors = bodies.getArrayOfOffsetDateTimes("scheduled_fors");
    String[] contexts = bodies.getArrayOfStrings("contexts");
    List<ClaimedJob> jobs = new ArrayList<>(ids.length);
    for (int i = 0; i < ids.length; i++) {
      if (payloads[i] != null) {
        jobs.add(
            new ClaimedJob(
                ids[i].toString(),
                queue,
                new Json(payloads[i]),
                attempts[i],
                lastAttempts[i],
                new Receipt(ids[i], tokens[i]).text(),
                leases.get(Math.min(i, leases.size() - 1)),
                keys[i],
                groups[i],
                Sql.instant(scheduledFors[i]),
                Json.of(contexts[i])));
      }
    }
    return jobs;
  }
}
