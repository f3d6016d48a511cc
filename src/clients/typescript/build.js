// Compiles the library twice: as ES modules, and as CommonJS.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";

const tsc = (...flags) =>
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags], { stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
tsc();
tsc("--noCheck", "--module", "commonjs", "--moduleResolution", "node10", "--outDir", "dist/cjs");
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');

// The lease thread runs from text. Made at run time, that would refer to whatever helpers a bundler had put in.
const source = JSON.stringify((await import("./dist/esm/lease/program.js")).SOURCE);
writeFileSync("dist/esm/lease/program.js", `export const SOURCE = ${source};\n`);
writeFileSync("dist/cjs/lease/program.js", `exports.SOURCE = ${source};\n`);
