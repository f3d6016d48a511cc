import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";

/** A loopback proxy that records calls, and breaks those that `fault` picks. */
export class FaultyProxy {
  /** Each has `name`, `request` and `at`, and its `reply` once the server has given one. */
  calls = [];
  /** Gives for a call "lose request", "lose reply", a reply `{status, headers, body}` of its own, or nothing. */
  fault = () => undefined;
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));
  #target;

  /** The target gives the URL to forward a path to. */
  static async start(target, port = 0) {
    const proxy = new FaultyProxy();
    proxy.#target = target;
    await once(proxy.#server.listen(port, "127.0.0.1"), "listening");
    proxy.url = `http://127.0.0.1:${proxy.#server.address().port}`;
    return proxy;
  }

  named(pattern) {
    return this.calls.filter((call) => pattern.test(call.name));
  }

  /** Cuts every call, those under way too, until `fault` is set again. */
  goAway() {
    this.fault = () => "lose request";
    this.#server.closeAllConnections();
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #serve(request, response) {
    const body = await buffer(request);
    const call = { name: request.url.slice(1), request: JSON.parse(body), at: performance.now() };
    this.calls.push(call);
    const fault = await this.fault(call);
    if (fault === "lose request") return response.destroy();
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end(fault.body);
    const upstream = forward(this.#target(request.url), { method: "POST", headers: request.headers, agent: false });
    response.on("close", () => upstream.destroy());
    const [reply] = await once(upstream.on("error", () => response.destroy()).end(body), "response");
    const text = (await buffer(reply)).toString();
    call.status = reply.statusCode;
    call.reply = text;
    if (fault === "lose reply") return response.destroy();
    const { connection: _, ...headers } = reply.headers;
    response.writeHead(reply.statusCode, headers).end(text);
  }
}
