// Runs the examples of docs/guides/workers.md in the folder given, where the three packages are installed.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { java, Program } from "./kit/programs.js";
import { call, jobIn, jobsOf, until } from "./kit/server.js";

const folder = process.argv[2];
const { DATABASE_URL, DIBS_CLIENT_CLASSPATH, DIBS_PUSH_PORT } = process.env;
const page = readFileSync(new URL("../../../docs/guides/workers.md", import.meta.url), "utf8");
const blocks = [...page.matchAll(/^```\w+\n(?:\/\/|#) ((\w+)\.(\w+))\n(.*?)^```$/gms)];
assert.equal(blocks.length * 2, page.match(/^```/gm).length, "each example starts with its file's name");
for (const [, file, , , code] of blocks) writeFileSync(join(folder, file), code.replace("3000", DIBS_PUSH_PORT));

const database = new URL(DATABASE_URL);
const env = {
  JDBC_URL: `jdbc:postgresql://${database.host}${database.pathname}?user=${database.username}&password=${database.password}`,
  WEBHOOK_SECRET: `whsec_${Buffer.alloc(32, "guide").toString("base64")}`,
};
const commands = {
  java: (file) => java(DIBS_CLIENT_CLASSPATH, file),
  ts: (file) => [process.execPath, "--experimental-strip-types", file],
  py: (file) => ["python3", file],
};

/** Returns the job that the program adds to the queue. */
async function addedTo(queue, start) {
  const before = new Set((await jobsOf(queue)).map(({ id }) => id));
  start();
  return until(`a job in ${queue}`, async () => (await jobsOf(queue)).find(({ id }) => !before.has(id)));
}

const checks = {
  async emails(start) {
    const { id } = await addedTo("emails", start);
    assert.equal((await jobIn("completed", id)).result, "sent to a@example.com");
    await start().terminate();
  },
  async orders(start) {
    assert.equal(await start().exitCode(), 0);
    assert.match(start().lines.join(), /^"?the first charge"?$/);
  },
  async signups(start) {
    assert.equal((await addedTo("welcome", start)).payload, "user 7");
    assert.equal(await start().exitCode(), 0);
  },
  async thumbnails(start) {
    start();
    const url = `http://127.0.0.1:${DIBS_PUSH_PORT}/`;
    await until("the receiver", () => fetch(url, { method: "POST" }).catch(() => false));
    await call("set-queue", { queue: "thumbnails", push: { url, secret: env.WEBHOOK_SECRET } });
    const { id } = await call("enqueue", { queue: "thumbnails", payload: "cat.png" });
    assert.equal((await jobIn("completed", id)).result, "small cat.png");
  },
};

for (const [, file, name, language] of blocks) {
  test(file, async (t) => {
    let program;
    const start = () => {
      program ??= new Program(commands[language](file), env, folder);
      return program;
    };
    try {
      await checks[name.toLowerCase()](start);
    } catch (error) {
      t.diagnostic(program?.log);
      throw error;
    } finally {
      await program?.kill();
    }
  });
}
