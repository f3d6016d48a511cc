package dev.dibs.job.admin;

import dev.dibs.api.Ids;
import dev.dibs.api.json.Wire;
import dev.dibs.db.Sql;
import dev.dibs.job.JobState;
import dev.dibs.job.admin.JobReadFunctions.ListJobsRequest;
import dev.dibs.job.admin.filter.JobFilter;
import io.quarkus.hibernate.reactive.panache.Panache;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Chooses the jobs of a list, newest first. Its methods belong inside {@code Reads.run}. */
@Singleton
class JobFinder {
  /** The next page starts below {@code resumeAt}, which is null at the end. */
  record Found(List<Long> ids, @Nullable Long resumeAt) {}

  /** The first row is where to resume, or 0. */
  private static final String SCAN =
      "select unnest(coalesce(resume_at, 0) || ids)"
          + " from dibs.find_jobs(cast(cast(?1 as text) as jsonb), ?2, false, ?3)";

  /** Fills the page where an index can answer, and otherwise looks at a bounded number of jobs. */
  Uni<Found> find(
      ListJobsRequest request, JobFilter filter, String prefix, long before, int limit) {
    return filter.needsScan() || request.parentId() != null
        ? scan(request, filter, prefix, before, limit)
        : lookUp(request, filter.state(), prefix, before, limit);
  }

  private static Uni<Found> scan(
      ListJobsRequest request, JobFilter filter, String prefix, long before, int limit) {
    Map<String, @Nullable Object> fields = filter.fields(request.queue());
    fields.put("prefix", prefix);
    fields.put("executor", request.executor());
    if (request.parentId() != null) {
      fields.put("parent_id", Ids.numberOrZero(request.parentId()));
    }
    return Panache.getSession()
        .chain(
            session ->
                session
                    .createNativeQuery(SCAN, Long.class)
                    .setParameter(1, Sql.json(fields))
                    .setParameter(2, before)
                    .setParameter(3, limit)
                    .getResultList())
        .map(
            rows -> new Found(rows.subList(1, rows.size()), rows.get(0) == 0 ? null : rows.get(0)));
  }

  private static Uni<Found> lookUp(
      ListJobsRequest request, @Nullable JobState state, String prefix, long before, int limit) {
    Map<String, @Nullable Object> equal = new LinkedHashMap<>();
    equal.put("queue", request.queue());
    equal.put("state", state == null ? null : Wire.nameOf(state));
    equal.put("groupName", request.group());
    equal.put("executor", request.executor());
    boolean byState = state != null && request.group() == null;
    equal.put("hasEnded", byState ? state != JobState.WAITING && state != JobState.RUNNING : null);
    equal.values().removeIf(Objects::isNull);
    boolean byPrefix = !prefix.isEmpty();
    // "id > 0" admits the indexes by queue and by state.
    String hql =
        "select id from "
            + (byState ? "JobStateRow" : "JobRow")
            + " where id > 0 and id < :before"
            + equal.keySet().stream()
                .map(field -> " and " + field + " = :" + field)
                .collect(Collectors.joining())
            + (byPrefix ? " and queue >= :prefix and left(queue, length(:prefix)) = :prefix" : "")
            + " order by id desc";
    return Panache.getSession()
        .chain(
            session -> {
              var query =
                  session.createSelectionQuery(hql, Long.class).setParameter("before", before);
              equal.forEach(query::setParameter);
              if (byPrefix) {
                query.setParameter("prefix", prefix);
              }
              return query.setMaxResults(limit + 1).getResultList();
            })
        .map(
            ids ->
                ids.size() > limit
                    ? new Found(ids.subList(0, limit), ids.get(limit - 1))
                    : new Found(ids, null));
  }
}
