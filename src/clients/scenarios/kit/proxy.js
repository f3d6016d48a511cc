import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

/** A loopback proxy that records calls, and breaks those that `fault` picks. */
export class FaultyProxy {
  /** Each has `name`, `headers`, `request`, its `text` and `at`, and its `reply` once the server has given one. */
  calls = [];
  /** Gives for a call "lose request", "lose reply", a reply `{status, headers, body}` of its own, or nothing. */
  fault = () => undefined;
  /** False makes it a gateway that lets a call go on after its caller has gone. */
  passesDisconnects = true;
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));
  #target;
  #underWay = new Set();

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

  /** The requests of a function, with those that went in its batches. */
  requests(name) {
    return this.named(new RegExp(`^${name}(-batch)?$`)).flatMap(({ request }) => request.jobs ?? request);
  }

  /** Cuts every call, those under way too, until `fault` is set again. */
  goAway() {
    this.fault = () => "lose request";
    this.#server.closeAllConnections();
  }

  close() {
    this.#server.close().closeAllConnections();
    for (const upstream of this.#underWay) upstream.destroy();
  }

  async #serve(request, response) {
    const body = await buffer(request);
    const [name, text] = [request.url.slice(1), body.toString()];
    const call = { name, headers: request.headers, request: JSON.parse(text), text, at: performance.now() };
    this.calls.push(call);
    const fault = await this.fault(call);
    if (fault === "lose request") return response.destroy();
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end(fault.body);
    const upstream = forward(this.#target(request.url), { method: "POST", headers: request.headers, agent: false });
    this.#underWay.add(upstream.on("close", () => this.#underWay.delete(upstream)));
    if (this.passesDisconnects) response.on("close", () => upstream.destroy());
    const [reply] = await once(upstream.on("error", () => response.destroy()).end(body), "response");
    const bytes = await buffer(reply);
    call.status = reply.statusCode;
    call.reply = (reply.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes).toString();
    if (fault === "lose reply") return response.destroy();
    const { connection: _, ...headers } = reply.headers;
    response.writeHead(reply.statusCode, headers).end(bytes);
  }
}
