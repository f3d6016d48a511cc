import { type MessagePort, Worker as Thread } from "node:worker_threads";
import { type Endpoint, type Exchange, type Post, poster } from "../wire/http.js";

type Order = { id: number; name: string; body: string; timeoutMs: number } | { abort: number } | { forget: string[] };

/** What a heartbeat found. */
export type News = { lost: string[]; cancelled: string[] } | { refused: Exchange };

type Message = News | { id: number; exchange: Exchange };

/**
 * The thread's program. It is started from its source text, which survives bundlers as a file's path does not, so it
 * may use only its arguments and globals.
 */
function keepLeases(port: MessagePort, post: Post, leaseMs: number): void {
  // Even a long lease is renewed every second, because the reply is how a cancel arrives.
  const intervalMs = Math.min(1000, leaseMs / 3);
  const timeoutMs = Math.min(5000, Math.max(1000, leaseMs / 2));
  const claimedAt = new Map<string, number>();
  const calls = new Map<number, AbortController>();
  const tell = (message: Message) => port.postMessage(message);
  const read = ({ status, body }: Exchange) => {
    try {
      return (status === 200 && JSON.parse(body)) || {};
    } catch {
      return {};
    }
  };

  port.on("message", async (order: Order) => {
    if ("forget" in order) {
      for (const receipt of order.forget) claimedAt.delete(receipt);
    } else if ("abort" in order) {
      calls.get(order.abort)?.abort();
    } else {
      const { id, name, body, timeoutMs } = order;
      if (name === "claim") calls.set(id, new AbortController());
      const exchange = await post(name, body, { timeoutMs, signal: calls.get(id)?.signal });
      calls.delete(id);
      tell({ id, exchange });
      const now = performance.now();
      for (const job of read(exchange)[name === "claim" ? "jobs" : "next"] ?? []) claimedAt.set(job.receipt, now);
    }
  });

  const beat = async () => {
    const began = performance.now();
    // Jobs that come and go quickly never need a heartbeat.
    const due = [...claimedAt].filter(([, at]) => began - at >= intervalMs / 2).map(([receipt]) => receipt);
    let pauseMs = 0;
    while (due.length > 0) {
      const receipts = due.splice(0, 1000);
      const exchange = await post("heartbeat", JSON.stringify({ receipts }), { timeoutMs });
      const claims: { held: boolean; cancelRequested?: boolean }[] = read(exchange).claims ?? [];
      const lost = receipts.filter((_, index) => claims[index]?.held === false);
      const cancelled = receipts.filter((_, index) => claims[index]?.cancelRequested);
      for (const receipt of lost) claimedAt.delete(receipt);
      if (lost.length + cancelled.length > 0) tell({ lost, cancelled });
      // After any other failure, the next beat is the retry.
      if (exchange.status === 401 || exchange.status === 403) tell({ refused: exchange });
      pauseMs = Math.min(Number(exchange.retryAfter) * 1000 || 0, leaseMs / 3);
    }
    setTimeout(beat, Math.max(pauseMs, began + intervalMs - performance.now()));
  };
  setTimeout(beat, intervalMs);
}

// esbuild's keepNames, which tsx uses, wraps functions in a helper that the thread would lack.
const SOURCE = `
  const __name = (fn) => fn;
  const { parentPort, workerData: { endpoint, leaseMs } } = require("node:worker_threads");
  const client = require(endpoint.url.startsWith("https:") ? "node:https" : "node:http");
  (${keepLeases})(parentPort, (${poster})(client, endpoint), leaseMs);`;

/**
 * A thread that makes a worker's calls and renews its leases. It sees each claim's reply first, so a job is kept
 * alive from then on, even while a handler blocks the event loop.
 */
export class LeaseThread {
  readonly #thread: Thread;
  readonly #pending = new Map<number, { resolve(exchange: Exchange): void; reject(error: unknown): void }>();
  #lastId = 0;
  #crash: unknown;

  constructor(endpoint: Endpoint, leaseMs: number, onNews: (news: News) => void, onCrash: (error: unknown) => void) {
    // The application's own loaders and flags have no business here.
    const { NODE_OPTIONS: _, ...env } = process.env;
    this.#thread = new Thread(SOURCE, { eval: true, execArgv: [], env, workerData: { endpoint, leaseMs } });
    this.#thread.on("message", (message: Message) => {
      if (!("id" in message)) return onNews(message);
      this.#pending.get(message.id)?.resolve(message.exchange);
      this.#pending.delete(message.id);
    });
    this.#thread.on("error", (error) => {
      this.#crash = error;
      for (const call of this.#pending.values()) call.reject(error);
      onCrash(error);
    });
  }

  readonly post: Post = (name, body, { timeoutMs, signal }) => {
    if (this.#crash) return Promise.reject(this.#crash);
    const id = ++this.#lastId;
    const abort = () => this.#order({ abort: id });
    signal?.addEventListener("abort", abort);
    this.#order({ id, name, body, timeoutMs });
    const reply = new Promise<Exchange>((resolve, reject) => this.#pending.set(id, { resolve, reject }));
    return reply.finally(() => signal?.removeEventListener("abort", abort));
  };

  forget(receipts: string[]): void {
    if (receipts.length > 0) this.#order({ forget: receipts });
  }

  async close(): Promise<void> {
    await this.#thread.terminate();
  }

  #order(order: Order): void {
    this.#thread.postMessage(order);
  }
}
