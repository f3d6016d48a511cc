package dev.dibs.workflow.read;

import dev.dibs.api.Limits;
import dev.dibs.api.json.Json;
import dev.dibs.api.json.Wire;
import dev.dibs.workflow.WorkflowState;
import dev.dibs.workflow.read.WorkflowReadFunctions.ListWorkflowsRequest;
import io.quarkus.hibernate.reactive.panache.PanacheRepositoryBase;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads workflows. The condition "id > 0" admits the indexes by name and by state. */
@Singleton
class WorkflowStore implements PanacheRepositoryBase<WorkflowRow, Long> {
  private static final String LAST_CHARACTERS =
      Character.toString(Character.MAX_CODE_POINT).repeat(Limits.NAME_CHARACTERS);

  Uni<WorkflowRow> findByKey(String name, String key) {
    return find("from WorkflowRow w where w.name = ?1 and w.key = ?2", name, key).firstResult();
  }

  Uni<List<WorkflowRow>> newestFirst(
      ListWorkflowsRequest filter, String prefix, long before, int limit) {
    StringBuilder where = new StringBuilder("id > 0 and id < :before");
    Map<String, Object> arguments = new HashMap<>(Map.of("before", before));
    if (filter.name() != null) {
      where.append(" and name = :name");
      arguments.put("name", filter.name());
    } else if (filter.key() != null) {
      where.append(" and name in (select keyed.name from KeyedNameRow keyed)");
    }
    if (filter.key() != null) {
      where.append(" and w.key = :key");
      arguments.put("key", filter.key());
    }
    if (filter.state() != null) {
      where.append(" and state = :state");
      arguments.put("state", Wire.nameOf(filter.state()));
    }
    if (!prefix.isEmpty()) {
      // Names sort by code point and have at most 200, so this range is exactly the prefix's.
      where.append(" and name between :prefix and :lastName");
      arguments.put("prefix", prefix);
      arguments.put("lastName", prefix + LAST_CHARACTERS);
    }
    return find("from WorkflowRow w where " + where + " order by id desc", arguments)
        .range(0, limit - 1)
        .list();
  }

  Uni<Long> countIn(WorkflowState state) {
    return count("id > 0 and state = ?1", Wire.nameOf(state));
  }

  /** Sizes are read before results, so that nothing is loaded that the reply cannot hold. */
  Uni<Workflow> withSteps(WorkflowRow row) {
    return getSession()
        .chain(session -> session.find(WorkflowInputRow.class, row.id))
        .chain(
            stored ->
                steps(row.id).map(steps -> new WorkflowReply(row, new Json(stored.input), steps)))
        .chain(reply -> results(row.id, reply.resultStepNos()).map(reply::with));
  }

  private Uni<List<StepRow>> steps(long id) {
    return getSession()
        .chain(
            session ->
                session
                    .createSelectionQuery(
                        "from StepRow where workflowId = ?1 order by stepNo", StepRow.class)
                    .setParameter(1, id)
                    .getResultList());
  }

  private Uni<List<StepResultRow>> results(long id, List<Integer> stepNos) {
    if (stepNos.isEmpty()) {
      return Uni.createFrom().item(List.of());
    }
    return getSession()
        .chain(
            session ->
                session
                    .createSelectionQuery(
                        "from StepResultRow where workflowId = ?1 and stepNo in ?2",
                        StepResultRow.class)
                    .setParameter(1, id)
                    .setParameter(2, stepNos)
                    .getResultList());
  }
}
