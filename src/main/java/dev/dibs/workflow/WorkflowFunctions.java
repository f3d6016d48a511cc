package dev.dibs.workflow;

import static java.util.stream.Collectors.joining;

import dev.dibs.api.Ids;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Json;
import dev.dibs.db.Database;
import dev.dibs.db.Sql;
import dev.dibs.job.Wakeups;
import dev.dibs.workflow.StartWorkflowRequest.StepRequest;
import dev.dibs.workflow.StartWorkflowRequest.UndoRequest;
import io.quarkus.funqy.Context;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** start-workflow and cancel-workflow. */
@Singleton
public class WorkflowFunctions {
  private static final String START =
      "select * from dibs.start_workflow($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)";

  /** The new workflow, or the one that had this name and key already. */
  public record WorkflowStarted(String id, boolean created, WorkflowState state) {}

  /** The workflow to undo. */
  public record CancelWorkflowRequest(String id) {}

  /** A workflow's state after the call. */
  public record WorkflowStatus(String id, WorkflowState state) {}

  private final Database database;
  private final Wakeups wakeups;

  WorkflowFunctions(Database database, Wakeups wakeups) {
    this.database = database;
    this.wakeups = wakeups;
  }

  @Funq("start-workflow")
  @Requires(Scope.ENQUEUE)
  public Uni<WorkflowStarted> start(StartWorkflowRequest request, @Context Caller caller) {
    List<StepRequest> steps = request.steps();
    StepGraph graph = new StepGraph(steps);
    String key = request.key() != null ? request.key() : caller.fallbackKey(0);
    Tuple arguments =
        Tuple.of(request.name(), key, Json.textOf(request.input()))
            .addValue(Sql.column(steps, String[]::new, StepRequest::name))
            .addValue(places(steps.size(), graph::needs))
            .addValue(places(steps.size(), graph::neededBy))
            .addValue(Sql.column(steps, String[]::new, StepRequest::queue))
            .addValue(Sql.column(steps, String[]::new, step -> Json.textOf(step.payload())))
            .addValue(Sql.column(steps, Integer[]::new, StepRequest::priority))
            .addValue(Sql.column(steps, String[]::new, StepRequest::group))
            .addValue(Sql.column(steps, Integer[]::new, StepRequest::maxAttempts))
            .addValue(undos(steps, String[]::new, UndoRequest::queue))
            .addValue(undos(steps, String[]::new, undo -> Json.textOf(undo.payload())))
            .addValue(undos(steps, Integer[]::new, UndoRequest::maxAttempts));
    List<String> firstQueues =
        IntStream.range(0, steps.size())
            .filter(step -> graph.needs(step).findAny().isEmpty())
            .mapToObj(step -> steps.get(step).queue())
            .distinct()
            .toList();
    return database
        .callOne(START, arguments)
        .invoke(() -> firstQueues.forEach(wakeups::workArrived))
        .map(
            row ->
                new WorkflowStarted(
                    row.getLong("id").toString(),
                    row.getBoolean("created"),
                    WorkflowState.of(row.getString("state"))));
  }

  @Funq("cancel-workflow")
  @Requires(Scope.ADMIN)
  public Uni<WorkflowStatus> cancel(CancelWorkflowRequest request) {
    long id = Ids.parse(request.id(), "workflow");
    return database
        .callOne("select dibs.cancel_workflow($1)", Tuple.of(id), "workflow:" + id)
        .invoke(wakeups::somethingChanged)
        .map(row -> new WorkflowStatus(request.id(), WorkflowState.of(row.getString(0))));
  }

  /** For each step, the text of a SQL array of places, which count from 1. */
  private static String[] places(int steps, IntFunction<IntStream> related) {
    return IntStream.range(0, steps)
        .mapToObj(related)
        .map(
            indexes -> indexes.mapToObj(i -> String.valueOf(i + 1)).collect(joining(",", "{", "}")))
        .toArray(String[]::new);
  }

  private static <V> @Nullable V @Nullable [] undos(
      List<StepRequest> steps,
      IntFunction<V[]> newArray,
      Function<UndoRequest, @Nullable V> value) {
    return Sql.column(
        steps, newArray, step -> step.undo() == null ? null : value.apply(step.undo()));
  }
}
