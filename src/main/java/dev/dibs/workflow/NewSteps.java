package dev.dibs.workflow;

import dev.dibs.api.json.Durations;
import dev.dibs.api.json.Json;
import dev.dibs.workflow.StepRequest.UndoRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Steps as the SQL functions take them. */
public final class NewSteps {
  private NewSteps() {}

  /** The document that dibs.spawn_steps takes. Refuses steps that do not fit together. */
  public static Map<String, Object> spawn(List<StepRequest> steps) {
    StepGraph graph = StepGraph.ofSpawn(steps);
    return Map.of(
        "steps", rows(steps),
        "needs", List.of(graph.needsColumn()),
        "needed_by", List.of(graph.neededByColumn()),
        "outside",
            graph.outside().stream()
                .map(need -> Map.of("name", need.name(), "step", need.step()))
                .toList());
  }

  /** The rows that dibs.insert_steps takes. A signal step is one with no queue. */
  static List<Map<String, @Nullable Object>> rows(List<StepRequest> steps) {
    return steps.stream().map(NewSteps::row).toList();
  }

  private static Map<String, @Nullable Object> row(StepRequest step) {
    Map<String, @Nullable Object> row = new HashMap<>();
    row.put("name", step.name());
    row.put("queue", step.queue());
    row.put("payload", Json.textOf(step.payload()));
    row.put("priority", step.priority());
    row.put("group_name", step.group());
    row.put("max_attempts", step.maxAttempts());
    row.put("delay_ms", Durations.toMillis(step.delay()));
    row.put("timeout_ms", Durations.toMillis(step.timeout()));
    row.put("optional", Boolean.TRUE.equals(step.optional()) ? step.optional() : null);
    UndoRequest undo = step.undo();
    if (undo != null) {
      row.put("undo_queue", undo.queue());
      row.put("undo_payload", Json.textOf(undo.payload()));
      row.put("undo_max_attempts", undo.maxAttempts());
    }
    row.values().removeIf(Objects::isNull);
    return row;
  }
}
