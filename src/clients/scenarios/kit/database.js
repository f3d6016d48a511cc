// Dibs' database, which the handlers share as an application would.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const pg = createRequire(new URL("../../typescript/", import.meta.url))("pg");

export async function connect() {
  assert(process.env.DATABASE_URL, "set DATABASE_URL to the database of the Dibs under test");
  const client = new pg.Client(process.env.DATABASE_URL);
  client.on("error", () => "a scenario may end an idle connection; a query reports its own error");
  await client.connect();
  return client;
}

export async function query(text, values) {
  const client = await connect();
  return client.query(text, values).finally(() => client.end());
}

export const createOwnTable = () => query("create table if not exists own_write (queue text, label text)");

/** The action that writes one of the application's own rows. */
export const write = (queue, label) => ({ do: "sql", text: `insert into own_write values ('${queue}', '${label}')` });

export async function writesOf(queue) {
  const { rows } = await query("select label from own_write where queue = $1 order by label", [queue]);
  return rows.map(({ label }) => label);
}
