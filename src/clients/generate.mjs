// Writes the three clients' types and methods from the OpenAPI document. src/openapi/generate writes that first.
// With --check it writes nothing, and fails if they are out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { java } from "./generator/java.mjs";
import { python } from "./generator/python.mjs";
import { typescript } from "./generator/typescript.mjs";

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;

for (const [path, text] of Object.entries({ ...typescript(), ...python(), ...java() })) {
  const file = new URL(path, import.meta.url);
  if (existsSync(file) && readFileSync(file, "utf8") === text) continue;
  if (check) {
    console.error(`src/clients/${path} is out of date: run src/openapi/generate`);
    process.exitCode = 1;
  } else {
    writeFileSync(file, text);
  }
}
