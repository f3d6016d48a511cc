import type * as http from "node:http";
import type * as zlib from "node:zlib";

export interface Endpoint {
  /** With no slash at the end. */
  url: string;
  apiKey: string | undefined;
}

export interface SendOptions {
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  traceparent?: string | undefined;
  /** The call enqueues, posts or spawns, so a 403 may be about that and not about the worker's key as a whole. */
  hasEffects?: boolean;
}

/** With status 0 there was no reply, and the body says why. */
export interface Exchange {
  status: number;
  body: string;
  retryAfterMs: number;
  /** Whether the request may have reached the server. */
  sent: boolean;
}

export type Post = (name: string, body: string, options: SendOptions) => Promise<Exchange>;

/** This also runs in the lease thread, from its source text, so it may use only its arguments and globals. */
export function poster(
  client: Pick<typeof http, "Agent" | "request">,
  gunzip: typeof zlib.gunzip,
  { url, apiKey }: Endpoint,
): Post {
  // Servers and NATs drop idle connections, and a request that meets a dropped one has an unknown outcome.
  const longestIdleMs = 4000;
  const agent = new client.Agent({ keepAlive: true, timeout: longestIdleMs });
  const usedAt = new WeakMap<object, number>();
  const connectEvent = url.startsWith("https:") ? "secureConnect" : "connect";

  /** Takes whole seconds or an HTTP date, whose oldest form leaves out "GMT". */
  const readRetryAfter = (header = "") => {
    if (/^\d+$/.test(header)) return Number(header) * 1000;
    if (!/^[A-Z][a-z]{2,8},? [\w -]+ \d\d:\d\d:\d\d (GMT|\d{4})$/.test(header)) return 0;
    return Math.max(0, Date.parse(header.replace(/( GMT)?$/, " GMT")) - Date.now() || 0);
  };

  const post: Post = (name, body, options) =>
    new Promise((resolve) => {
      const { timeoutMs, signal, traceparent } = options;
      const headers: http.OutgoingHttpHeaders = { "content-type": "application/json", "accept-encoding": "gzip" };
      if (apiKey) headers.authorization = `Bearer ${apiKey}`;
      if (traceparent) headers.traceparent = traceparent;
      const request = client.request(`${url}/${encodeURIComponent(name)}`, { method: "POST", agent, headers, signal });
      let timer: NodeJS.Timeout | undefined;
      let sent = false;
      const broke = (error: NodeJS.ErrnoException) => {
        clearTimeout(timer);
        resolve({ status: 0, body: error.message || String(error.code), retryAfterMs: 0, sent });
      };
      request.on("error", broke).on("socket", (socket) => {
        // The agent's timer is late after a blocked event loop or a frozen process, so the clock decides. Nothing has
        // been written at this point.
        const now = Date.now();
        if (now - (usedAt.get(socket) ?? now) > longestIdleMs) {
          resolve(post(name, body, options));
          request.destroy();
          return;
        }
        usedAt.set(socket, now);
        timer = setTimeout(() => request.destroy(new Error(`none within ${timeoutMs} ms`)), timeoutMs);
        sent = !socket.connecting;
        if (!sent) {
          socket.once(connectEvent, () => {
            sent = true;
          });
        }
      });
      request.on("response", (response) => {
        // A reply may lie unread behind a blocked event loop, so idle time counts from the request. Only a claim, which
        // waits at the server on purpose, counts from its reply.
        if (name === "claim") usedAt.set(response.socket, Date.now());
        const chunks: Buffer[] = [];
        const decoded = (error: Error | null, bytes: Buffer) => {
          if (error) return broke(error);
          const retryAfterMs = readRetryAfter(response.headers["retry-after"]);
          resolve({ status: response.statusCode ?? 0, body: bytes.toString(), retryAfterMs, sent: true });
        };
        response.on("error", broke).on("data", (chunk) => chunks.push(chunk));
        response.on("end", () => {
          clearTimeout(timer);
          if (response.headers["content-encoding"] === "gzip") gunzip(Buffer.concat(chunks), decoded);
          else decoded(null, Buffer.concat(chunks));
        });
      });
      request.end(body);
    });
  return post;
}
