// The OpenAPI document, reduced to the functions and records from which each client is written.
import { readFileSync } from "node:fs";

const document = JSON.parse(readFileSync(new URL("../../main/resources/openapi.json", import.meta.url), "utf8"));

export const NOTICE = "Generated from the OpenAPI document by `src/openapi/generate`. Do not edit.";
export const camel = (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

const nameOf = (schema) => schema.$ref.split("/").pop();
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
  if (schema.pattern?.includes("(d|h|m|s|ms)")) return shape("string", { isDuration: true });
  if (schema.format === "int64") return shape("integer", { isLong: true });
  if (schema.format === "date-time") return shape("instant");
  if (schema.format === "date") return shape("date");
  return shape(types.find((type) => type !== "null") ?? "json");
}

export const functions = Object.entries(document.paths)
  .filter(([path]) => path.lastIndexOf("/") === 0)
  .map(([path, { post }]) => ({
    name: path.slice(1),
    description: oneLine(post.description),
    request: nameOf(post.requestBody.content["application/json"].schema),
    reply: nameOf(post.responses[200].content["application/json"].schema),
    repeatable: post["x-repeatable"],
  }));

export const records = new Map();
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
export const sortedRecords = [...records.keys()].sort().map((name) => records.get(name));

/** The field of a paged list's reply that holds its items. */
export function itemsOf({ name, reply }) {
  const { fields } = records.get(reply);
  const paged = name.startsWith("list-") && fields.some((field) => field.name === "cursor");
  return paged ? fields.find((field) => field.shape.kind === "list") : undefined;
}

/** TypeScript and Python write their own enqueue, which takes the queue and the payload by position. */
export const withoutEnqueue = functions.filter(({ name }) => name !== "enqueue");

/** The functions whose calls may be repeated, each with its whole rule. src/main/openapi/repeatable.yaml explains it. */
export const repeatable = functions
  .filter((fn) => fn.repeatable)
  .map(({ name, request, repeatable: { each, with: needs = [], unless = {} } }) => {
    const fieldOf = (record, wanted) => {
      const field = records.get(record).fields.find((field) => field.name === wanted);
      if (!field) throw new Error(`the rule for repeating ${name} names ${wanted}, which ${record} does not have`);
      return field;
    };
    const inner = each && fieldOf(request, each).shape;
    for (const field of [...needs, ...Object.keys(unless)]) fieldOf(inner ? (inner.of ?? inner).name : request, field);
    return { name, each, needs, unless };
  });
