import { createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Attempt, type Claimed, type Route } from "./loop/attempt.js";
import { fieldsOf, type Outcome } from "./loop/outcome.js";
import { isOutage, parseObject, retrying, type Send } from "./wire/calls.js";

const TOLERANCE_SECONDS = 300;
/** More than Dibs ever sends. */
const LARGEST_BODY = 8 * 1024 * 1024;
const PATIENCE_MS = 10_000;

type Header = (name: string) => string | null | undefined;
type Answer = [status: number, body: string];

const headersFor = (status: number) => ({
  "content-type": status === 200 ? "application/json" : "text/plain; charset=utf-8",
});

/** Checks the Standard Webhooks signature of pushed jobs, and runs their handlers. */
export class PushReceiver {
  readonly #keys: Buffer[];

  constructor(
    secrets: string[],
    private readonly routes: ReadonlyMap<string, Route>,
    private readonly send: Send,
    private readonly logger: { warn(message: string): void },
  ) {
    if (secrets.length === 0) throw new TypeError("a push handler needs the queue's secret");
    this.#keys = secrets.map((secret) => {
      const [, base64] = /^whsec_([A-Za-z0-9+/]{4,}=*)$/.exec(String(secret).trim()) ?? [];
      if (!base64) throw new TypeError("a push secret is whsec_ and then Base64");
      return Buffer.from(base64, "base64");
    });
  }

  readonly fetch = async (request: Request): Promise<Response> => {
    const [status, body] = await this.#answer((name) => request.headers.get(name), request.body ?? []);
    return new Response(body, { status, headers: headersFor(status) });
  };

  readonly listen = async (request: IncomingMessage & { body?: unknown }, response: ServerResponse): Promise<void> => {
    const chunks = Buffer.isBuffer(request.body) ? [request.body] : request;
    const [status, body]: Answer =
      chunks === request && request.readableEnded
        ? [500, "a body parser has read the request, so its signature cannot be checked"]
        : await this.#answer((name) => request.headers[name]?.toString(), chunks);
    response.writeHead(status, headersFor(status)).end(body);
  };

  async #answer(header: Header, chunks: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<Answer> {
    const body = await readBody(chunks);
    if (!body) return [400, "the body is too large, or was cut short"];
    if (!this.#isSigned(header, body)) return [401, "the signature is missing, wrong or too old"];
    const claimed = parseObject(body.toString()) as Claimed | undefined;
    if (!claimed) return [400, "the body is not a job"];
    const route = this.routes.get(claimed.queue);
    if (!route) return [404, `there is no handler for the queue ${claimed.queue}`];
    const outcome = await new Attempt(claimed, this.send, PATIENCE_MS).run(route);
    if (outcome.kind === "fail")
      this.logger.warn(`dibs: job ${claimed.id} in ${claimed.queue} failed: ${outcome.error}`);
    return this.#report(claimed.receipt, outcome);
  }

  /** A result or an ordinary failure travels in the reply. Anything else is a call, after which the reply is moot. */
  async #report(receipt: string, outcome: Outcome): Promise<Answer> {
    if (outcome.kind === "complete" && !outcome.effects) return [200, outcome.result ?? ""];
    if (outcome.kind === "fail" && outcome.retry) return [500, outcome.error];
    if (outcome.kind === "lost") return [409, "the claim was lost"];
    const deadline = performance.now() + PATIENCE_MS;
    try {
      await retrying(
        () => this.send(outcome.kind, `{${fieldsOf(receipt, outcome)}}`, { timeoutMs: PATIENCE_MS }),
        (error) => isOutage(error) && performance.now() + error.retryAfterMs < deadline,
      );
      return [200, ""];
    } catch (error) {
      return [500, `could not ${outcome.kind} the job: ${error}\n${outcome.kind === "fail" ? outcome.error : ""}`];
    }
  }

  #isSigned(header: Header, body: Buffer): boolean {
    const timestamp = header("webhook-timestamp");
    if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS)) return false;
    const given = (header("webhook-signature") ?? "").split(" ").map((signature) => Buffer.from(signature));
    return this.#keys.some((key) => {
      const mac = createHmac("sha256", key)
        .update(`${header("webhook-id")}.${timestamp}.`)
        .update(body);
      const expected = Buffer.from(`v1,${mac.digest("base64")}`);
      return given.some((signature) => signature.length === expected.length && timingSafeEqual(signature, expected));
    });
  }
}

async function readBody(chunks: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<Buffer | undefined> {
  const read: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > LARGEST_BODY) return undefined;
      read.push(chunk);
    }
  } catch {
    return undefined;
  }
  return Buffer.concat(read);
}
