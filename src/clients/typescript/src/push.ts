import { createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { DibsError } from "./errors.js";
import type { Heartbeat } from "./generated/api.js";
import { Attempt, type Claimed } from "./loop/attempt.js";
import { fieldsOf, insteadOf, NOT_COMMITTED, type Outcome } from "./loop/outcome.js";
import { type Route, runOne } from "./loop/route.js";
import { type Settings, warnOf } from "./loop/settings.js";
import { parseObject } from "./wire/json.js";
import { isOutage, retrying } from "./wire/retrying.js";
import type { Send } from "./wire/server.js";

const TOLERANCE_SECONDS = 300;
/** More than Dibs ever sends. */
const LARGEST_BODY = 8 * 1024 * 1024;
/** How long a call waits out an outage, while Dibs waits for the reply to its push. */
const PATIENCE_MS = 10_000;
const LARGEST_RESULT = 1024 * 1024;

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
    private readonly settings: Settings,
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
    // A push does not say how long its lease is, so the signed timestamp is the nearest thing to the database's clock.
    const offsetMs = 1000 * Number(header("webhook-timestamp")) - performance.now();
    const attempt = new Attempt(claimed, this.send, () => offsetMs + performance.now(), PATIENCE_MS);
    return this.#report(attempt, await runOne(route, attempt, this.settings.graceMs));
  }

  /** A result or an ordinary failure travels in the reply. Anything else is a call, and Dibs then ignores the reply. */
  async #report(attempt: Attempt, outcome: Outcome): Promise<Answer> {
    if (outcome.kind === "lost") return [409, "the claim was lost"];
    if (outcome.kind === "own") {
      return (await this.#mayStillHold(attempt.receipt)) ? this.#report(attempt, NOT_COMMITTED) : [200, ""];
    }
    if (outcome.kind === "fail") {
      warnOf(this.settings, attempt, `failed: ${outcome.error}`);
      if (outcome.retry && !outcome.crashed) return [500, outcome.error];
    }
    if (outcome.kind === "complete" && !outcome.effects) {
      const { result = "" } = outcome;
      if (Buffer.byteLength(result) <= LARGEST_RESULT) return [200, result];
    }
    try {
      await this.#call(outcome.kind, `{${fieldsOf(attempt.receipt, outcome)}}`);
      return [200, ""];
    } catch (error) {
      const instead = error instanceof DibsError && insteadOf(outcome, error);
      if (instead) return this.#report(attempt, instead);
      return [500, `could not ${outcome.kind} the job: ${error}\n${outcome.kind === "fail" ? outcome.error : ""}`];
    }
  }

  /** In doubt the answer is yes, since a reply that fails the attempt changes nothing once the job is completed. */
  #mayStillHold(receipt: string): Promise<boolean> {
    return this.#call<Heartbeat>("heartbeat", JSON.stringify({ receipts: [receipt] })).then(
      ({ claims }) => claims[0]?.held !== false,
      () => true,
    );
  }

  #call<Reply>(name: string, body: string): Promise<Reply> {
    const deadline = performance.now() + PATIENCE_MS;
    return retrying(
      () => this.send<Reply>(name, body, { timeoutMs: PATIENCE_MS }),
      (error) => isOutage(error) && performance.now() + error.retryAfterMs < deadline,
    );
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
