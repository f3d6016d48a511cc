package dev.dibs.commit;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Check;
import dev.dibs.db.Sql;
import dev.dibs.job.enqueue.EnqueueRequest;
import dev.dibs.job.enqueue.NewJobs;
import dev.dibs.ledger.post.Posts;
import dev.dibs.workflow.NewSteps;
import dev.dibs.workflow.StepRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Posts, jobs and spawned steps that commit together, as the document that SQL takes. Checkpoints
 * store that document, so a change to its form needs a migration.
 *
 * @param jobPosts for each job, the post that it belongs to, counting from 1, or 0 for none
 * @param spawn as dibs.spawn_steps takes it; null where no step is spawned
 */
record Effects(
    Posts posts, List<Integer> jobPosts, NewJobs jobs, @Nullable Map<String, Object> spawn) {
  /** A request that can carry effects. */
  interface Request {
    @Nullable List<EnqueueRequest> enqueue();

    @Nullable List<PostRequest> post();

    @Nullable List<StepRequest> spawn();
  }

  static void checkCount(@Nullable List<PostRequest> post, @Nullable List<EnqueueRequest> enqueue) {
    if (post != null) {
      Check.items("post", PostRequest.countItems(post) + (enqueue == null ? 0 : enqueue.size()));
    }
  }

  static Effects of(Request request, Caller caller) {
    Effects effects =
        of(
            Objects.requireNonNullElse(request.post(), List.of()),
            Objects.requireNonNullElse(request.enqueue(), List.of()),
            caller);
    if (request.spawn() == null || request.spawn().isEmpty()) {
      return effects;
    }
    caller.require(Scope.ENQUEUE);
    return new Effects(
        effects.posts, effects.jobPosts, effects.jobs, NewSteps.spawn(request.spawn()));
  }

  /** Refuses a caller who lacks the scope for the posts or for the jobs. */
  static Effects of(List<PostRequest> posts, List<EnqueueRequest> otherJobs, Caller caller) {
    List<EnqueueRequest> jobs = new ArrayList<>(otherJobs);
    List<Integer> jobPosts = new ArrayList<>(Collections.nCopies(jobs.size(), 0));
    for (int i = 0; i < posts.size(); i++) {
      jobs.addAll(posts.get(i).jobs());
      jobPosts.addAll(Collections.nCopies(posts.get(i).jobs().size(), i + 1));
    }
    if (!posts.isEmpty()) {
      caller.require(Scope.LEDGER);
    }
    if (!jobs.isEmpty()) {
      caller.require(Scope.ENQUEUE);
    }
    return new Effects(
        new Posts(posts.stream().map(PostRequest::toPost).toList(), caller),
        jobPosts,
        new NewJobs(jobs, caller),
        null);
  }

  boolean isEmpty() {
    return posts.items().isEmpty() && jobPosts.isEmpty() && spawn == null;
  }

  String toJson() {
    Map<String, Object> document = new HashMap<>();
    if (!jobPosts.isEmpty()) {
      document.put("jobs", jobs.columns());
      document.put("job_posts", jobPosts);
    }
    if (!posts.items().isEmpty()) {
      document.put("posts", posts.columns());
    }
    if (spawn != null) {
      document.put("spawn", spawn);
    }
    return Sql.json(document);
  }
}
