// Writes the TypeScript and Python clients' types and methods from the OpenAPI document.
// With --check it writes nothing, and fails if they are out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";

const here = (path) => new URL(path, import.meta.url);
const { values: flags, positionals } = parseArgs({ options: { check: { type: "boolean" } }, allowPositionals: true });
const document = JSON.parse(readFileSync(positionals[0] ?? here("../main/resources/openapi.json"), "utf8"));
const NOTICE = "Generated from the OpenAPI document by `node src/clients/generate.mjs`. Do not edit.";

const nameOf = (schema) => schema.$ref.split("/").pop();
const camel = (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replaceAll("-", "_");
const pythonField = (name) => (["from", "in", "is", "class", "for"].includes(name) ? `${name}_` : snake(name));
const oneLine = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** Reduces a JSON Schema to a kind, with `name`, `values` or `of` where the kind has one. */
function shapeOf(schema) {
  if (schema.anyOf) return { ...shapeOf(schema.anyOf.find((one) => one.type !== "null")), nullable: true };
  if (schema.$ref) return { kind: "record", name: nameOf(schema) };
  const types = [schema.type ?? []].flat();
  const shape = (kind, more) => ({ kind, nullable: types.includes("null"), ...more });
  if (schema.enum) return shape("enum", { values: schema.enum.filter((value) => value !== null) });
  if (types.includes("array")) return shape("list", { of: shapeOf(schema.items) });
  if (types.includes("object")) return shape("map", { of: shapeOf(schema.additionalProperties ?? {}) });
  if (types.includes("string") && types.includes("number")) {
    return shape(schema.description.includes("A decimal") ? "decimal" : "duration");
  }
  if (schema.pattern?.startsWith("^-?[0-9]+")) return shape("decimal");
  if (schema.format === "date-time") return shape("instant");
  if (schema.format === "date") return shape("date");
  return shape(types.find((type) => type !== "null") ?? "json");
}

const functions = Object.entries(document.paths)
  .filter(([path]) => path.lastIndexOf("/") === 0)
  .map(([path, { post }]) => ({
    name: path.slice(1),
    description: oneLine(post.description),
    request: nameOf(post.requestBody.content["application/json"].schema),
    reply: nameOf(post.responses[200].content["application/json"].schema),
  }));

const records = new Map();
function collect(name, isRequest) {
  if (records.has(name)) return;
  const { properties = {}, required = [] } = document.components.schemas[name];
  const fields = Object.entries(properties).map(([field, schema]) => ({
    name: field,
    description: oneLine(schema.description),
    required: required.includes(field),
    shape: shapeOf(schema),
  }));
  records.set(name, { name, isRequest, fields });
  for (const { shape } of fields) {
    const inner = shape.of ?? shape;
    if (inner.kind === "record") collect(inner.name, isRequest);
  }
}
for (const { request, reply } of functions) {
  collect(request, true);
  collect(reply, false);
}
const sortedRecords = [...records.keys()].sort().map((name) => records.get(name));

/** The field of a paged list's reply that holds its items. */
function itemsOf({ name, reply }) {
  const { fields } = records.get(reply);
  const paged = name.startsWith("list-") && fields.some((field) => field.name === "cursor");
  return paged ? fields.find((field) => field.shape.kind === "list") : undefined;
}

function typescript() {
  const typeOf = (shape, isRequest) => {
    const inner = shape.of && typeOf(shape.of, isRequest);
    const type = {
      record: shape.name,
      enum: [...(shape.values ?? []).map((value) => `"${value}"`), ...(isRequest ? [] : ["(string & {})"])].join(" | "),
      list: `${isRequest ? "ReadonlyArray" : "Array"}<${inner}>`,
      map: `Record<string, ${inner}>`,
      duration: "Duration",
      decimal: "Decimal",
      instant: isRequest ? "Date | string" : "string",
      date: "string",
      integer: "number",
      json: "unknown",
    }[shape.kind];
    return `${type ?? shape.kind}${shape.nullable ? " | null" : ""}`;
  };
  const comment = (text) => (text ? `  /** ${text.replaceAll("*/", "*\\/")} */\n` : "");
  const record = ({ name, isRequest, fields }) => {
    const lines = fields.map(({ name, description, required, shape }) => {
      const type = typeOf(shape, isRequest) + (isRequest && !required ? " | undefined" : "");
      return `${comment(description)}  ${name}${required ? "" : "?"}: ${type};\n`;
    });
    if (fields.length === 0) return `export type ${name} = Record<string, never>;\n`;
    return `export interface ${name} {\n${lines.join("")}}\n`;
  };
  const methods = (fn) => {
    const optional = records.get(fn.request).fields.every((field) => !field.required);
    const parameter = `request: api.${fn.request}${optional ? " = {}" : ""}`;
    const items = itemsOf(fn);
    const call = `${comment(fn.description)}  ${camel(fn.name)}(${parameter}): Promise<api.${fn.reply}> {
    return this.call("${fn.name}", request);
  }\n`;
    if (!items) return call;
    return `${call}
  /** Every item of \`${camel(fn.name)}\`, fetched a page at a time. */
  ${camel(fn.name.replace("list", "iterate"))}(${parameter}): AsyncGenerator<api.${items.shape.of.name}, void> {
    return this.items("${fn.name}", "${items.name}", request);
  }\n`;
  };
  return {
    "typescript/src/generated/api.ts": `// ${NOTICE}

/** Such as "500ms", "1h30m", "7d" or "PT10M". A number is seconds. */
export type Duration = string | number;

/** A string, so that it never passes through a float. */
export type Decimal = string;

${sortedRecords.map(record).join("\n")}`,
    "typescript/src/generated/functions.ts": `// ${NOTICE}
import type * as api from "./api.js";

/** A method for each function of Dibs. */
export abstract class Functions {
  abstract call<Reply>(name: string, request: object): Promise<Reply>;

  protected abstract items<Item>(name: string, field: string, request: object): AsyncGenerator<Item, void>;

${withoutEnqueue.map(methods).join("\n")}}\n`,
  };
}

function python() {
  const typeOf = (shape, isRequest) => {
    const inner = shape.of && typeOf(shape.of, isRequest);
    const type = {
      record: shape.name,
      enum: isRequest ? `Literal[${shape.values?.map((value) => `"${value}"`).join(", ")}]` : "str",
      list: `${isRequest ? "abc.Sequence" : "list"}[${inner}]`,
      map: `${isRequest ? "abc.Mapping" : "dict"}[str, ${inner}]`,
      duration: "Duration",
      decimal: isRequest ? "Decimal | int | str" : "Decimal",
      instant: isRequest ? "dt.datetime | str" : "dt.datetime",
      date: isRequest ? "dt.date | str" : "dt.date",
      string: "str",
      integer: "int",
      number: "float",
      boolean: "bool",
      json: "Any",
    }[shape.kind];
    return `${type}${shape.nullable ? " | None" : ""}`;
  };
  const docstring = (text, indent) =>
    text ? `${indent}"""${text.replaceAll("\\", "\\\\").replace(/"$/, '\\"')}"""\n` : "";
  const record = ({ name, isRequest, fields }) => {
    const lines = fields.map(({ name, description, required, shape }) => {
      const type = typeOf(shape, isRequest);
      return `    ${pythonField(name)}: ${required ? type : `NotRequired[${type}]`}\n${docstring(description, "    ")}`;
    });
    return `class ${name}(TypedDict):\n${lines.join("") || "    pass\n"}`;
  };
  const methods = (fn) => {
    const hasFields = records.get(fn.request).fields.length > 0;
    const parameters = hasFields ? `self, **request: Unpack[api.${fn.request}]` : "self";
    const call = `self._typed("${fn.name}", ${hasFields ? "request" : "{}"})`;
    const items = itemsOf(fn);
    const method = `    def ${snake(fn.name)}(${parameters}) -> api.${fn.reply}:
${docstring(fn.description, "        ")}        return cast("api.${fn.reply}", ${call})\n`;
    if (!items) return method;
    return `${method}
    def ${snake(fn.name.replace("list", "iter"))}(${parameters}) -> Iterator[api.${items.shape.of.name}]:
        """Every item of \`${snake(fn.name)}\`, fetched a page at a time."""
        return self._items("${fn.name}", "${snake(items.name)}", request)\n`;
  };
  const conversions = ({ name, fields }) => {
    const entries = fields.flatMap(({ name, shape }) => {
      const { kind, name: record } = shape.kind === "list" ? shape.of : shape;
      return ["record", "decimal", "instant", "date"].includes(kind) ? [`"${name}": "${record ?? kind}"`] : [];
    });
    return entries.length > 0 ? `    "${name}": {${entries.join(", ")}},\n` : "";
  };
  const enqueue = records.get(functions.find(({ name }) => name === "enqueue").request);
  const options = enqueue.fields.filter(({ name }) => name !== "queue" && name !== "payload");
  return {
    "python/src/dibs/api.py": `# ${NOTICE}
"""The requests and replies of Dibs' functions."""

from __future__ import annotations

import datetime as dt
from collections import abc
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

if TYPE_CHECKING:
    from typing_extensions import NotRequired

Duration: TypeAlias = dt.timedelta | str | float
"""A timedelta, a number of seconds, or text such as "500ms", "1h30m" or "7d"."""


${[...sortedRecords, { name: "EnqueueOptions", isRequest: true, fields: options }].map(record).join("\n\n")}`,
    "python/src/dibs/_functions.py": `# ${NOTICE}
from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from . import api

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The records of each function's request and reply.
RECORDS = {
${functions.map(({ name, request, reply }) => `    "${name}": ("${request}", "${reply}"),\n`).join("")}}

# The fields that hold records, decimals, instants or dates. All others pass as they are.
FIELDS = {
${sortedRecords.map(conversions).join("")}}


class Functions(ABC):
    """A method for each function of Dibs."""

    @abstractmethod
    def _typed(self, name: str, request: Mapping[str, object]) -> Any: ...

    @abstractmethod
    def _items(self, name: str, field: str, request: Mapping[str, object]) -> Iterator[Any]: ...

${withoutEnqueue.map(methods).join("\n")}`,
  };
}

// Each client writes its own enqueue, which takes the queue and the payload by position.
const withoutEnqueue = functions.filter(({ name }) => name !== "enqueue");

for (const [path, text] of Object.entries({ ...typescript(), ...python() })) {
  if (!flags.check) {
    writeFileSync(here(path), text);
  } else if (readFileSync(here(path), "utf8") !== text) {
    console.error(`src/clients/${path} is out of date: run node src/clients/generate.mjs`);
    process.exitCode = 1;
  }
}
