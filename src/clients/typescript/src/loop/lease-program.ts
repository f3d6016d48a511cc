// What the lease thread runs.
import type { MessagePort } from "node:worker_threads";
import { type Exchange, type Post, poster } from "../wire/http.js";

export type Order =
  { id: number; name: string; body: string; timeoutMs: number } | { abort: number } | { forget: string[] };

/** What a heartbeat found. */
export type News = { lost: string[]; cancelled: string[] } | { refused: Exchange };

export type Message = News | { id: number; exchange: Exchange };

/** It is started from its source text, so it may use only its arguments and globals. */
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

/** Text survives bundlers as a file's path does not. The build turns this into a literal, so that none rewrites it. */
export const SOURCE: string = `
  const { parentPort, workerData: { endpoint, leaseMs } } = require("node:worker_threads");
  const client = require(endpoint.url.startsWith("https:") ? "node:https" : "node:http");
  (${keepLeases})(parentPort, (${poster})(client, endpoint), leaseMs);`;
