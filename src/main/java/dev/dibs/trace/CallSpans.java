package dev.dibs.trace;

import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.function.Catalogue;
import dev.dibs.api.function.Tracing;
import dev.dibs.api.json.Wire;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.function.Function;
import org.eclipse.microprofile.config.Config;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A span for each call: a child of its caller's, and linked to those that enqueued its jobs. */
@Singleton
class CallSpans implements Tracing {
  private static final Logger LOG = Logger.getLogger(CallSpans.class);

  private final @Nullable Tracer tracer;
  private final JobTraces jobs;

  CallSpans(Config config, Instance<Tracer> tracers, JobTraces jobs) {
    this.tracer = config.getValue(TraceSettings.DISABLED, Boolean.class) ? null : tracers.get();
    this.jobs = jobs;
  }

  @Override
  public boolean isOn() {
    return tracer != null;
  }

  @Override
  public Uni<byte[]> around(
      Catalogue.Entry function, byte[] request, Caller caller, Function<Caller, Uni<byte[]>> call) {
    if (tracer == null) {
      return call.apply(caller);
    }
    String parent = caller.traceparent();
    Span span =
        tracer
            .spanBuilder(function.name())
            .setSpanKind(SpanKind.SERVER)
            .setParent(
                parent == null ? Context.root() : Context.root().with(Span.wrap(parse(parent))))
            .setAttribute("rpc.system", "dibs")
            .setAttribute("rpc.method", function.name())
            .startSpan();
    if (!span.isRecording()) {
      return call.apply(caller);
    }
    // A job from a caller with no trace starts one. A worker's follow-ups inherit their job's.
    boolean startsTrace = parent == null && function.scope() != Scope.WORK;
    return call.apply(startsTrace ? caller.withTraceparent(format(span.getSpanContext())) : caller)
        .invoke(reply -> succeed(span, function.name(), request, reply))
        .onFailure()
        .invoke(failure -> fail(span, Problem.from(failure)));
  }

  /** The reply does not wait for the links. */
  private void succeed(Span span, String function, byte[] request, byte[] reply) {
    Instant ended = Instant.now();
    Uni.createFrom()
        .deferred(() -> jobs.touchedBy(function, request, reply))
        .invoke(traces -> traces.forEach(trace -> span.addLink(parse(trace))))
        .eventually(() -> span.end(ended))
        .subscribe()
        .with(linked -> {}, failure -> LOG.debugf(failure, "A span of %s has no links", function));
  }

  private static void fail(Span span, Problem problem) {
    // Only the code, since the detail can hold what the caller sent.
    span.setAttribute("error.type", Wire.nameOf(problem.code()));
    if (problem.status() >= 500) {
      span.setStatus(StatusCode.ERROR);
    }
    span.end();
  }

  private static SpanContext parse(String traceparent) {
    String[] parts = traceparent.split("-", -1);
    return SpanContext.createFromRemoteParent(
        parts[1], parts[2], TraceFlags.fromHex(parts[3], 0), TraceState.getDefault());
  }

  private static String format(SpanContext span) {
    return String.join(
        "-", "00", span.getTraceId(), span.getSpanId(), span.getTraceFlags().asHex());
  }
}
