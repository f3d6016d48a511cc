import { Snoozed } from "../errors.js";

// OpenTelemetry's API shares its providers through a global, so using them needs no dependency on it.
interface Context {
  getValue(key: symbol): unknown;
  setValue(key: symbol, value: unknown): Context;
}

interface Span {
  spanContext(): { traceId: string; spanId: string; traceFlags: number };
  recordException?(error: unknown): void;
  setStatus?(status: { code: number }): void;
  end?(): void;
}

interface Providers {
  context?: { active(): Context; with<T>(context: Context, run: () => T): T };
  trace?: { getTracer(name: string): { startSpan(name: string, options: object, context: Context): Span } };
}

const PROVIDERS = Symbol.for("opentelemetry.js.api.1");
const SPAN = Symbol.for("OpenTelemetry Context Key SPAN");
const CONSUMER = 4;
const ERROR = 2;

const providers = (): Providers => (globalThis as { [PROVIDERS]?: Providers })[PROVIDERS] ?? {};

export function currentTraceparent(): string | undefined {
  const span = (providers().context?.active().getValue(SPAN) as Span | undefined)?.spanContext();
  if (!span || /^0+$/.test(span.traceId)) return undefined;
  return `00-${span.traceId}-${span.spanId}-${span.traceFlags.toString(16).padStart(2, "0")}`;
}

/** The middleware that runs a handler in a span that continues the job's trace, if there are both a trace and a tracer. */
export function continuingTrace(
  job: { id: string; queue: string; traceparent?: string },
  run: () => Promise<unknown>,
): Promise<unknown> {
  if (!job.traceparent) return run();
  const { context, trace } = providers();
  if (!context || !trace) return run();
  const [, traceId, spanId, flags = "0"] = job.traceparent.split("-");
  const remote = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
  const parent = context.active().setValue(SPAN, { spanContext: () => remote });
  const attributes = {
    "messaging.system": "dibs",
    "messaging.operation.type": "process",
    "messaging.destination.name": job.queue,
    "messaging.message.id": job.id,
  };
  const span = trace.getTracer("dibs-client").startSpan(`process ${job.queue}`, { kind: CONSUMER, attributes }, parent);
  return context.with(parent.setValue(SPAN, span), async () => {
    try {
      return await run();
    } catch (error) {
      if (error instanceof Snoozed) throw error;
      if (error instanceof Error) span.recordException?.(error);
      span.setStatus?.({ code: ERROR });
      throw error;
    } finally {
      span.end?.();
    }
  });
}
