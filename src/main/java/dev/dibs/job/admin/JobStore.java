package dev.dibs.job.admin;

import dev.dibs.api.json.Page;
import io.quarkus.hibernate.reactive.panache.PanacheRepositoryBase;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Reads jobs. Sizes are read before bodies, so that nothing is loaded that the reply cannot hold.
 */
@Singleton
class JobStore implements PanacheRepositoryBase<JobRow, Long> {
  /** The newest of these jobs, as many as fit a reply. */
  Uni<List<JobRow>> fitting(List<Long> ids) {
    if (ids.isEmpty()) {
      return Uni.createFrom().item(List.of());
    }
    return numbers("select replyBytes from JobRow where id in ?1 order by id desc", ids)
        .chain(
            sizes -> {
              int count = Math.max(1, countWithin(sizes, Page.REPLY_BUDGET_BYTES));
              return list("id in ?1 order by id desc", ids.subList(0, count));
            });
  }

  /** With `oncePer` a key has a job for each period; this is the latest. */
  Uni<JobRow> findByKey(String queue, String key) {
    return getSession()
        .chain(
            session ->
                session
                    .createSelectionQuery(
                        "select k.jobId from JobKeyRow k where k.queue = ?1 and k.key = ?2 order by k.periodStart desc",
                        Long.class)
                    .setParameter(1, queue)
                    .setParameter(2, key)
                    .setMaxResults(1)
                    .getSingleResultOrNull())
        .onItem()
        .ifNotNull()
        .transformToUni(id -> findById(id));
  }

  /** A JSON object, or null if the job has none. */
  Uni<String> checkpoints(JobRow job) {
    if (!job.hasCheckpoints) {
      return Uni.createFrom().nullItem();
    }
    return getSession()
        .chain(
            session ->
                session
                    .createNativeQuery("select dibs.checkpoints_of(?1)", String.class)
                    .setParameter(1, job.id)
                    .getSingleResultOrNull());
  }

  Uni<List<Job.Attempt>> attempts(JobRow job) {
    return numbers("select replyBytes from AttemptRow where jobId = ?1 order by nth desc", job.id)
        .chain(
            sizes ->
                latestAttempts(
                    job.id, countWithin(sizes, Page.REPLY_BUDGET_BYTES - job.replyBytes)))
        .map(
            latestFirst -> {
              List<Job.Attempt> attempts =
                  new ArrayList<>(latestFirst.stream().map(AttemptRow::toAttempt).toList());
              Collections.reverse(attempts);
              job.lastAttempt().ifPresent(attempts::add);
              return attempts;
            });
  }

  private Uni<List<AttemptRow>> latestAttempts(long jobId, int count) {
    if (count == 0) {
      return Uni.createFrom().item(List.of());
    }
    return getSession()
        .chain(
            session ->
                session
                    .createSelectionQuery(
                        "from AttemptRow where jobId = ?1 order by nth desc", AttemptRow.class)
                    .setParameter(1, jobId)
                    .setMaxResults(count)
                    .getResultList());
  }

  private Uni<List<Integer>> numbers(String hql, Object argument) {
    return getSession()
        .chain(
            session ->
                session
                    .createSelectionQuery(hql, Integer.class)
                    .setParameter(1, argument)
                    .getResultList());
  }

  private static int countWithin(List<Integer> sizes, long budget) {
    int count = 0;
    for (long total = 0; count < sizes.size(); count++) {
      total += sizes.get(count);
      if (total > budget) {
        break;
      }
    }
    return count;
  }
}
