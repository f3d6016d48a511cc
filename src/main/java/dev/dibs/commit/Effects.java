package dev.dibs.commit;


import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Scope;
import dev.dibs.job.enqueue.EnqueueRequest;
import dev.dibs.job.enqueue.NewJobs;
import dev.dibs.ledger.post.Posts;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Posts and jobs that commit together, as the arguments that the functions of R__settle_posts.sql
 * end with.
 *
 * @param jobPosts for each job, the post that it belongs to, counting from 1, or 0 for none
 */
record Effects(Posts posts, List<Integer> jobPosts, NewJobs jobs) {
  private static final int ARGUMENTS = 20;

  /** Refuses a caller who lacks the scope for the posts or for the jobs. */
  static Effects of(List<PostRequest> posts, List<EnqueueRequest> otherJobs, Caller caller) {
    List<EnqueueRequest> jobs = new ArrayList<>(otherJobs);
    List<Integer> jobPosts = new ArrayList<>(Collections.nCopies(jobs.size(), 0));
    for (int i = 0; i < posts.size(); i++) {
      jobs.addAll(posts.get(i).jobs());
      jobPosts.addAll(Collections.nCopies(posts.get(i).jobs().size(), i + 1));
    }
    caller.require(Scope.LEDGER);
    if (!jobs.isEmpty()) {
      caller.require(Scope.ENQUEUE);
    }
    return new Effects(
        new Posts(posts.stream().map(PostRequest::toPost).toList(), caller),
        jobPosts,
        new NewJobs(jobs, caller));
  }

  /** The placeholders for {@link #addTo}, numbered from the one given. */
  static String placeholders(int first) {
    // The fourth to the eighth are the posts' decimals.
    return IntStream.range(0, ARGUMENTS)
        .mapToObj(i -> "$" + (first + i) + (i >= 3 && i < 8 ? "::text[]::numeric[]" : ""))
        .collect(Collectors.joining(", "));
  }

  Tuple addTo(Tuple arguments) {
    return jobs.addTo(posts.addTo(arguments).addArrayOfInteger(jobPosts.toArray(Integer[]::new)));
  }
}
