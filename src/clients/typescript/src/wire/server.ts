import * as http from "node:http";
import * as https from "node:https";
import { gunzip } from "node:zlib";
import { DibsError } from "../errors.js";
import { type Endpoint, type Exchange, type Post, poster, type SendOptions } from "./http.js";
import { parseObject } from "./json.js";
import { isPassing } from "./retrying.js";

/** Makes one try at a call whose request is already JSON. */
export type Send = <Reply>(name: string, body: string, options: SendOptions) => Promise<Reply>;

export const REPLY_TIMEOUT_MS = 20_000;

/** A field of each reply that a worker relies on. It tells Dibs from a stand-in that answers 200 to everything. */
const TELLING_FIELDS = new Map([
  ["claim", "jobs"],
  ["complete", "id"],
  ["complete-batch", "jobs"],
  ["fail", "id"],
  ["fail-batch", "jobs"],
  ["release", "id"],
  ["release-batch", "jobs"],
  ["heartbeat", "claims"],
  ["checkpoint", "created"],
]);

/** One Dibs deployment: how to reach it, and what its replies mean. */
export class Server {
  readonly post: Post;
  #hasAnswered = false;

  constructor(readonly endpoint: Endpoint) {
    this.post = poster(endpoint.url.startsWith("https:") ? https : http, gunzip, endpoint);
  }

  readonly send: Send = async (name, body, options) => this.read(name, await this.post(name, body, options));

  /** Returns the reply, or throws the DibsError that the exchange amounts to. */
  read<Reply>(name: string, { status, body, retryAfterMs, sent }: Exchange): Reply {
    const { url } = this.endpoint;
    if (status === 0) {
      const detail = `${sent ? "no reply from" : "could not connect to"} ${url}: ${body}`;
      throw new DibsError(0, "unavailable", detail, { outcomeUnknown: sent });
    }
    const json = parseObject(body);
    const field = TELLING_FIELDS.get(name);
    if (status === 200 && json && (field === undefined || field in json)) {
      this.#hasAnswered = true;
      return json as Reply;
    }
    if (typeof json?.code === "string" && typeof json.detail === "string") {
      this.#hasAnswered = true;
      const outcomeUnknown = status >= 500 && json.code !== "timeout" && json.code !== "overloaded";
      throw new DibsError(status, json.code, json.detail, { outcomeUnknown, retryAfterMs });
    }
    const detail = `${url} answered ${status}, and not as Dibs does: ${body.slice(0, 200)}`;
    // A gateway that throttles a call has not passed it on.
    throw new DibsError(status, this.#codeOfStranger(status), detail, { outcomeUnknown: status !== 429, retryAfterMs });
  }

  /** Until Dibs has answered, a strange reply suggests a wrong URL. Afterwards it is a gateway with Dibs away. */
  #codeOfStranger(status: number): string {
    if (status === 413) return "too_large";
    return this.#hasAnswered || isPassing({ status, code: "no_reply" }) ? "unavailable" : "no_reply";
  }
}
