import { DibsError } from "../errors.js";
import type { Heartbeat } from "../generated/api.js";
import { type CallOptions, LeaseThread } from "../lease/thread.js";
import type { Exchange } from "../wire/http.js";
import { isOutage, retrying } from "../wire/retrying.js";
import { REPLY_TIMEOUT_MS, type Server } from "../wire/server.js";
import { LAST_CALLS_MS, type Lifetime } from "./lifetime.js";
import type { Settings } from "./settings.js";

interface LinkOptions extends CallOptions {
  /** The handler's own open transaction may hold the job's row, so a `timeout` says nothing about Dibs. */
  mayBeLocked?: boolean;
}

/** A worker's calls to Dibs. It knows whether Dibs is away, and logs each outage once. */
export class Link {
  isAway = false;
  readonly thread: LeaseThread;

  constructor(
    private readonly server: Server,
    private readonly settings: Settings,
    private readonly lifetime: Lifetime,
    private readonly outlastsRefusedKey: boolean,
    onHeartbeat: (receipts: string[], reply: Heartbeat) => void,
  ) {
    const hear = (receipts: string[], exchange: Exchange) => {
      try {
        onHeartbeat(receipts, this.#read("heartbeat", exchange, {}));
      } catch (error) {
        // In an outage, the next heartbeat is the retry.
        if (!(error instanceof DibsError && isOutage(error))) lifetime.fail(error);
      }
    };
    this.thread = new LeaseThread(server, settings.leaseMs, hear, (error) => lifetime.fail(error));
  }

  /** Makes one try at a call. */
  readonly send = async <Reply>(name: string, body: string, options: LinkOptions): Promise<Reply> =>
    this.#read(name, await this.thread.post(name, body, options), options);

  /** Repeats the call through outages, until the server takes or refuses it, or `giveUp` says so. */
  insist<Reply>(
    name: string,
    body: string,
    giveUp: (error: DibsError) => boolean,
    options: Omit<LinkOptions, "timeoutMs"> = {},
  ): Promise<Reply> {
    const timeoutMs = () => (this.lifetime.isStopping ? LAST_CALLS_MS : REPLY_TIMEOUT_MS);
    return retrying(
      () => this.send<Reply>(name, body, { ...options, timeoutMs: timeoutMs() }),
      (error) => isOutage(error) && !giveUp(error),
    );
  }

  #read<Reply>(name: string, exchange: Exchange, options: Partial<LinkOptions>): Reply {
    try {
      const reply = this.server.read<Reply>(name, exchange);
      if (this.isAway) this.settings.warn("the server is answering again");
      this.isAway = false;
      return reply;
    } catch (refusal) {
      if (!(refusal instanceof DibsError)) throw refusal;
      const error = this.#waitsOut(name, refusal, options)
        ? new DibsError(refusal.status, "unavailable", refusal.message, { cause: refusal })
        : refusal;
      const isExpected = options.signal?.aborted || (options.mayBeLocked && error.code === "timeout");
      if (isOutage(error) && !isExpected && !this.isAway) {
        this.isAway = true;
        this.settings.warn(`will keep trying: ${error.message}`);
      }
      throw error;
    }
  }

  /** Whether the worker treats this refusal as an outage, though a client would not. */
  #waitsOut(name: string, { code }: DibsError, { hasEffects }: Partial<LinkOptions>): boolean {
    if (code === "too_large") return name === "heartbeat";
    return this.outlastsRefusedKey && (code === "unauthenticated" || (code === "forbidden" && !hasEffects));
  }
}
