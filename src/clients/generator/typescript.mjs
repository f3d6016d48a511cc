import { camel, itemsOf, NOTICE, records, repeatable, sortedRecords, withoutEnqueue } from "./model.mjs";

/** The TypeScript client's generated files, by path. */
export function typescript() {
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
    "typescript/src/generated/repeatable.ts": `// ${NOTICE}

type Fields = Record<string, unknown>;

interface Rule {
  /** The field whose record or records the rule is about. Without it, the rule is about the request. */
  each?: string;
  /** One of these fields must be given. */
  needs: string[];
  /** No field may have one of its values here. */
  unless: Record<string, string[]>;
}

const RULES = new Map<string, Rule>([
${repeatable.map(({ name, ...rule }) => `  ["${name}", ${JSON.stringify(rule)}],\n`).join("")}]);

/** Whether the call has its effect once, however often it is made. */
export function isRepeatable(name: string, request: object): boolean {
  const rule = RULES.get(name);
  if (!rule) return false;
  const records = [rule.each ? ((request as Fields)[rule.each] ?? []) : request].flat() as Array<Fields | null>;
  return records.every(
    (record) =>
      (rule.needs.length === 0 || rule.needs.some((field) => (record?.[field] ?? false) !== false)) &&
      !Object.entries(rule.unless).some(([field, values]) => values.includes(String(record?.[field]).toLowerCase())),
  );
}
`,
  };
}
