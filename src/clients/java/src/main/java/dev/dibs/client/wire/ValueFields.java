// Generated from the OpenAPI document by `src/openapi/generate`. Do not edit.
package dev.dibs.client.wire;

import java.util.Set;

/** The fields of replies that hold the application's own JSON. */
final class ValueFields {
  static final Set<String> NAMES =
      Set.of("checkpoints", "input", "payload", "progress", "result", "value", "workflow");

  private ValueFields() {}
}
