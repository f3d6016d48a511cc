"""OpenTelemetry, where the application has imported it."""

import sys
from collections.abc import Callable
from typing import Any


def current_traceparent() -> str | None:
    if (trace := sys.modules.get("opentelemetry.trace")) is None:
        return None
    span = trace.get_current_span().get_span_context()
    return f"00-{span.trace_id:032x}-{span.span_id:016x}-{span.trace_flags:02x}" if span.is_valid else None


def continuing_trace(job: Any, call_next: Callable[[], object]) -> object:
    """The middleware that runs a handler in a span that continues the job's trace, if it has one."""
    if not job.traceparent or (trace := sys.modules.get("opentelemetry.trace")) is None:
        return call_next()
    trace_id, span_id, flags = (int(part, 16) for part in job.traceparent.split("-")[1:4])
    parent = trace.SpanContext(trace_id, span_id, is_remote=True, trace_flags=trace.TraceFlags(flags))
    with trace.get_tracer("dibs-client").start_as_current_span(
        f"process {job.queue}",
        context=trace.set_span_in_context(trace.NonRecordingSpan(parent)),
        kind=trace.SpanKind.CONSUMER,
        attributes={
            "messaging.system": "dibs",
            "messaging.operation.type": "process",
            "messaging.destination.name": job.queue,
            "messaging.message.id": job.id,
        },
    ):
        return call_next()
