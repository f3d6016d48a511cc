import type * as http from "node:http";

export interface Endpoint {
  /** With no slash at the end. */
  url: string;
  apiKey: string | undefined;
}

export interface SendOptions {
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  traceparent?: string | undefined;
}

/** With status 0 there was no reply, and the body says why. */
export interface Exchange {
  status: number;
  body: string;
  retryAfter?: string | undefined;
  /** Whether the request may have reached the server. */
  sent: boolean;
}

export type Post = (name: string, body: string, options: SendOptions) => Promise<Exchange>;

/** This also runs in the lease thread, from its source text, so it may use only its arguments and globals. */
export function poster(client: Pick<typeof http, "Agent" | "request">, { url, apiKey }: Endpoint): Post {
  // An idle connection is closed from this end first, so that no request meets one that is closing.
  const agent = new client.Agent({ keepAlive: true, timeout: 4000 });
  const connectEvent = url.startsWith("https:") ? "secureConnect" : "connect";
  return (name, body, { timeoutMs, signal, traceparent }) =>
    new Promise((resolve) => {
      const headers: http.OutgoingHttpHeaders = { "content-type": "application/json" };
      if (apiKey) headers.authorization = `Bearer ${apiKey}`;
      if (traceparent) headers.traceparent = traceparent;
      const request = client.request(`${url}/${encodeURIComponent(name)}`, { method: "POST", agent, headers, signal });
      const timer = setTimeout(() => request.destroy(new Error(`none within ${timeoutMs} ms`)), timeoutMs);
      let sent = false;
      const broke = (error: NodeJS.ErrnoException) => {
        clearTimeout(timer);
        resolve({ status: 0, body: error.message || String(error.code), sent });
      };
      request.on("error", broke).on("socket", (socket) => {
        sent = !socket.connecting;
        if (!sent) {
          socket.once(connectEvent, () => {
            sent = true;
          });
        }
      });
      request.on("response", (response) => {
        const chunks: Buffer[] = [];
        response.on("error", broke).on("data", (chunk) => chunks.push(chunk));
        response.on("end", () => {
          clearTimeout(timer);
          const retryAfter = response.headers["retry-after"];
          resolve({ status: response.statusCode ?? 0, body: Buffer.concat(chunks).toString(), retryAfter, sent: true });
        });
      });
      request.end(body);
    });
}
