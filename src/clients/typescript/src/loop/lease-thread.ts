import { Worker as Thread } from "node:worker_threads";
import type { Endpoint, Exchange, Post } from "../wire/http.js";
import { type Message, type News, type Order, SOURCE } from "./lease-program.js";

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
