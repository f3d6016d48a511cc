package dev.dibs.workflow;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Check;
import org.jspecify.annotations.Nullable;

/** A request names a workflow by its id, or by its name and key. */
public final class WorkflowAddress {
  private WorkflowAddress() {}

  public static void check(@Nullable String id, @Nullable String name, @Nullable String key) {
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
