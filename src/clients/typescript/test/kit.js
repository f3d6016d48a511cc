// The tests cover what the scenarios leave out. Most need a server: DIBS_URL, DIBS_API_KEY and DATABASE_URL.
import { Dibs } from "dibs-client";
import pg from "pg";
import { FaultyProxy } from "../../scenarios/kit/proxy.js";

export const dibs = new Dibs();
export const logger = { warn() {} };
export const errorOf = (job) => job.attempts.at(-1).error;
export const outcomesOf = (job) => job.attempts.map(({ outcome }) => outcome);

export async function behindProxy(t, options) {
  const proxy = await FaultyProxy.start((path) => process.env.DIBS_URL + path);
  t.after(() => proxy.close());
  return { proxy, client: new Dibs({ url: proxy.url, ...options }) };
}

export async function connect(t) {
  const client = new pg.Client(process.env.DATABASE_URL);
  await client.connect();
  t.after(() => client.end());
  return client;
}
