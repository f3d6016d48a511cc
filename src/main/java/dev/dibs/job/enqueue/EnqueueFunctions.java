package dev.dibs.job.enqueue;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.api.Limits;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.db.Database;
import dev.dibs.job.GroupCommit;
import dev.dibs.job.JobState;
import dev.dibs.job.Wakeups;
import io.quarkus.funqy.Context;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** enqueue and enqueue-batch. */
@Singleton
public class EnqueueFunctions {
  /** The job that has the key, or the new one. Only a request to replace is told if it did. */
  public record Enqueued(
      String id,
      boolean created,
      JobState state,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean replaced) {}

  /** Jobs to enqueue, all or none. */
  public record EnqueueBatchRequest(List<EnqueueRequest> jobs) {}

  /** In request order. */
  public record EnqueuedBatch(List<Enqueued> jobs) {}

  private final Database database;
  private final Wakeups wakeups;
  private final GroupCommit<NewJobs.Item, Enqueued> keyless;

  EnqueueFunctions(Vertx vertx, Database database, Wakeups wakeups) {
    this.database = database;
    this.wakeups = wakeups;
    this.keyless = new GroupCommit<>(vertx, Limits.BATCH_ITEMS, jobs -> store(new NewJobs(jobs)));
  }

  @Funq("enqueue")
  @Requires(Scope.ENQUEUE)
  public Uni<Enqueued> enqueue(EnqueueRequest request, @Context Caller caller) {
    // A key can make a job wait for another transaction, so it goes alone.
    NewJobs.Item job = NewJobs.Item.of(request, caller, 0);
    if (job.key() == null && GroupCommit.isSmall(request.payload())) {
      return keyless.submit(job);
    }
    return store(new NewJobs(List.of(job))).map(jobs -> jobs.get(0));
  }

  @Funq("enqueue-batch")
  @Requires(Scope.ENQUEUE)
  public Uni<EnqueuedBatch> enqueueBatch(EnqueueBatchRequest request, @Context Caller caller) {
    if (request.jobs().isEmpty()) {
      return Uni.createFrom().item(new EnqueuedBatch(List.of()));
    }
    return store(new NewJobs(request.jobs(), caller)).map(EnqueuedBatch::new);
  }

  private Uni<List<Enqueued>> store(NewJobs jobs) {
    return database
        .callOne(NewJobs.ADD, jobs.arguments(!jobs.canBeServedHere(wakeups)), jobs.contention())
        .map(
            row -> {
              jobs.announce(wakeups);
              Long[] ids = row.getArrayOfLongs("ids");
              Boolean[] created = row.getArrayOfBooleans("created");
              String[] states = row.getArrayOfStrings("states");
              Boolean[] replaced = row.getArrayOfBooleans("replaced");
              return IntStream.range(0, ids.length)
                  .mapToObj(
                      i ->
                          new Enqueued(
                              ids[i].toString(),
                              created[i],
                              JobState.of(states[i]),
                              jobs.asksToReplace(i) ? replaced[i] : null))
                  .toList();
            });
  }
}
