package dev.dibs.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Names the running job in SLF4J's MDC, where the application has SLF4J. */
public final class LogContext {
  private static final boolean PRESENT = Tracing.isOnClassPath("org.slf4j.MDC");
  private static final Map<String, String> FIELDS =
      Map.of("dibs.job.id", "id", "dibs.job.queue", "queue", "dibs.job.attempt", "attempt");

  private LogContext() {}

  public static @Nullable Object naming(JsonNode job, Callable<@Nullable Object> handler)
      throws Exception {
    if (!PRESENT) {
      return handler.call();
    }
    try {
      FIELDS.forEach((key, field) -> MDC.put(key, job.path(field).asText()));
      return handler.call();
    } finally {
      FIELDS.keySet().forEach(key -> MDC.remove(key));
    }
  }
}
