package dev.dibs.job.admin;

import dev.dibs.api.json.Page;
import dev.dibs.api.json.Wire;
import dev.dibs.job.JobState;
import io.quarkus.hibernate.reactive.panache.PanacheRepositoryBase;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads jobs. Sizes are read before bodies, so that nothing is loaded that the reply cannot hold.
 */
@Singleton
class JobStore implements PanacheRepositoryBase<JobRow, Long> {
  /** The ids that a filter matches, newest first. */
  Uni<List<Long>> ids(JobReadFunctions.ListJobsRequest filter, long before, int limit) {
    JobState state = filter.executor() != null ? JobState.RUNNING : filter.state();
    Map<String, @Nullable Object> equal = new LinkedHashMap<>();
    equal.put("queue", filter.queue());
    equal.put("state", state == null ? null : Wire.nameOf(state));
    equal.put("groupName", filter.group());
    equal.put("executor", filter.executor());
    boolean byState = state != null && filter.group() == null;
    equal.put("hasEnded", byState ? state != JobState.WAITING && state != JobState.RUNNING : null);
    equal.values().removeIf(Objects::isNull);
    // "id > 0" admits the index by queue.
    String hql =
        "select id from "
            + (byState ? "JobStateRow" : "JobRow")
            + " where id > 0 and id < :before"
            + equal.keySet().stream()
                .map(field -> " and " + field + " = :" + field)
                .collect(Collectors.joining())
            + " order by id desc";
    return getSession()
        .chain(
            session -> {
              var query =
                  session.createSelectionQuery(hql, Long.class).setParameter("before", before);
              equal.forEach(query::setParameter);
              return query.setMaxResults(limit).getResultList();
            });
  }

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

  Uni<List<Job.Attempt>> attempts(JobRow job) {
    return numbers(
            "select replyBytes from AttemptRow where jobId = ?1 order by attempt desc", job.id)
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
                        "from AttemptRow where jobId = ?1 order by attempt desc", AttemptRow.class)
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
