package dev.dibs.workflow.read;

import static java.util.Objects.requireNonNull;

import dev.dibs.api.Ids;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Check;
import dev.dibs.api.json.Page;
import dev.dibs.db.Reads;
import dev.dibs.workflow.WorkflowState;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** get-workflow and list-workflows. */
@Singleton
public class WorkflowReadFunctions {
  /** A workflow by its id, or by its name and key. */
  public record GetWorkflowRequest(
      @Nullable String id, @Nullable String name, @Nullable String key) {
    public GetWorkflowRequest {
      Check.name("name", name);
      Check.name("key", key);
      if (id != null && (name != null || key != null)) {
        throw Problem.invalid("id", "cannot be given with name or key");
      } else if (id == null && (name == null || key == null)) {
        String missing = name != null ? "key" : key != null ? "name" : "id";
        throw Problem.invalid(missing, "is required: give id, or name and key");
      }
    }
  }

  /** The workflows that match every filter given. */
  public record ListWorkflowsRequest(
      @Nullable String name,
      @Nullable WorkflowState state,
      @Nullable Integer limit,
      @Nullable String cursor) {
    public ListWorkflowsRequest {
      Check.name("name", name);
    }
  }

  /** Newest first. */
  public record WorkflowList(List<WorkflowSummary> workflows, @Nullable String cursor) {}

  private final Reads reads;
  private final WorkflowStore store;

  WorkflowReadFunctions(Reads reads, WorkflowStore store) {
    this.reads = reads;
    this.store = store;
  }

  @Funq("get-workflow")
  @Requires(Scope.READ)
  public Uni<Workflow> get(GetWorkflowRequest request) {
    String absent = "no workflow has this " + (request.id() != null ? "id" : "name and key");
    return reads.run(
        () ->
            find(request)
                .onItem()
                .ifNull()
                .failWith(() -> Problem.notFound(absent))
                .chain(store::withSteps));
  }

  @Funq("list-workflows")
  @Requires(Scope.READ)
  public Uni<WorkflowList> list(ListWorkflowsRequest request) {
    Page page = Page.of(request.limit(), request.cursor());
    long before = page.afterId(Long.MAX_VALUE);
    return reads
        .run(() -> store.newestFirst(request.name(), request.state(), before, page.limit() + 1))
        .map(
            rows ->
                new WorkflowList(
                    page.items(rows).stream().map(WorkflowRow::toSummary).toList(),
                    page.cursorAfter(rows, row -> row.id)));
  }

  private Uni<WorkflowRow> find(GetWorkflowRequest request) {
    return request.id() != null
        ? store.findById(Ids.numberOrZero(request.id()))
        : store.findByKey(requireNonNull(request.name()), requireNonNull(request.key()));
  }
}
