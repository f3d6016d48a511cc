package dev.dibs.commit;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Scope;
import dev.dibs.db.Sql;
import dev.dibs.job.enqueue.EnqueueRequest;
import dev.dibs.job.enqueue.NewJobs;
import dev.dibs.ledger.post.Posts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Posts and jobs that commit together, as the document that dibs.apply_effects takes.
 *
 * @param jobPosts for each job, the post that it belongs to, counting from 1, or 0 for none
 */
record Effects(Posts posts, List<Integer> jobPosts, NewJobs jobs) {
  static Effects of(CompleteRequest request, Caller caller) {
    return of(
        Objects.requireNonNullElse(request.post(), List.of()),
        Objects.requireNonNullElse(request.enqueue(), List.of()),
        caller);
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
        new NewJobs(jobs, caller));
  }

  boolean isEmpty() {
    return posts.items().isEmpty() && jobPosts.isEmpty();
  }

  String toJson() {
    return Sql.json(Map.of("posts", posts.columns(), "jobs", jobs.rows(), "job_posts", jobPosts));
  }
}
