package dev.dibs.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Carries traces through jobs where the application has OpenTelemetry, and else does nothing. */
public final class Tracing {
  private static final boolean PRESENT = isOnClassPath("io.opentelemetry.api.GlobalOpenTelemetry");

  /** Null for the global one, which is looked up for each job since it may be set late. */
  private final @Nullable OpenTelemetry chosen;

  public Tracing(@Nullable OpenTelemetry chosen) {
    this.chosen = chosen;
  }

  /** The current span, as a W3C traceparent. */
  public static Optional<String> traceparent() {
    return PRESENT ? Spans.traceparent() : Optional.empty();
  }

  /** Runs a job's handler, in a span that continues the job's trace if it has one. */
  public <V> V continuing(JsonNode job, Callable<V> handler) throws Exception {
    return PRESENT && job.hasNonNull("traceparent")
        ? Spans.run(chosen, job, handler)
        : handler.call();
  }

  static boolean isOnClassPath(String className) {
    try {
      Class.forName(className, false, Tracing.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }

  /** A class of its own, which is not loaded without OpenTelemetry. */
  private static final class Spans {
    private Spans() {}

    static Optional<String> traceparent() {
      SpanContext span = Span.current().getSpanContext();
      String flags = span.getTraceFlags().asHex();
      return span.isValid()
          ? Optional.of(String.join("-", "00", span.getTraceId(), span.getSpanId(), flags))
          : Optional.empty();
    }

    /**
     * Asking with get() before an SDK is registered makes the later registration throw. Only
     * OpenTelemetry 1.57 and later have a way to ask that does not.
     */
    private static OpenTelemetry global() {
      try {
        return GlobalOpenTelemetry.getOrNoop();
      } catch (NoSuchMethodError olderApi) {
        return GlobalOpenTelemetry.get();
      }
    }

    @SuppressWarnings("try") // The scope has only to be closed.
    static <V> V run(@Nullable OpenTelemetry chosen, JsonNode job, Callable<V> handler)
        throws Exception {
      String[] parts = job.path("traceparent").asText().split("-", -1);
      if (parts.length < 4 || parts[3].length() != 2) {
        return handler.call();
      }
      SpanContext parent =
          SpanContext.createFromRemoteParent(
              parts[1], parts[2], TraceFlags.fromHex(parts[3], 0), TraceState.getDefault());
      String queue = job.path("queue").asText();
      Span span =
          (chosen == null ? global() : chosen)
              .getTracer("dev.dibs.client")
              .spanBuilder("process " + queue)
              .setParent(Context.root().with(Span.wrap(parent)))
              .setSpanKind(SpanKind.CONSUMER)
              .setAttribute("messaging.system", "dibs")
              .setAttribute("messaging.destination.name", queue)
              .setAttribute("messaging.message.id", job.path("id").asText())
              .startSpan();
      try (Scope ignored = span.makeCurrent()) {
        return handler.call();
      } catch (Exception | Error thrown) {
        span.setStatus(StatusCode.ERROR).recordException(thrown);
        throw thrown;
      } finally {
        span.end();
      }
    }
  }
}
