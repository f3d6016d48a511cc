// Lays Java out as google-java-format does, so that the formatter leaves the generated files as they are.
import { NOTICE } from "./model.mjs";

const WIDTH = 100;
const IMPORTS = [
  "com.fasterxml.jackson.databind.JsonNode",
  "java.math.BigDecimal",
  "java.time.Duration",
  "java.time.Instant",
  "java.time.LocalDate",
  "java.time.ZoneId",
  "java.util.HashMap",
  "java.util.List",
  "java.util.Map",
  "java.util.Set",
  "org.jspecify.annotations.Nullable",
];

/** A whole file, which imports what its code names. */
export function file(javaPackage, body) {
  const code = body.replace(/\/\*\*.*?\*\//gs, "");
  const imports = IMPORTS.filter((name) => new RegExp(`\\b${name.split(".").pop()}\\b`).test(code));
  const lines = imports.map((name) => `import ${name};\n`).join("");
  return `// ${NOTICE}\npackage dev.dibs.client.${javaPackage};\n\n${lines && `${lines}\n`}${body}`;
}

/** A list in brackets: on its opening line, or else on the next, or else with an item on each line. */
export function list(indent, opening, items, closing) {
  const deeper = `\n${indent}    `;
  const oneLine = `${items.join(", ")}${closing}`;
  if (indent.length + opening.length + oneLine.length <= WIDTH) return `${indent}${opening}${oneLine}\n`;
  const rest = deeper.length - 1 + oneLine.length <= WIDTH ? oneLine : `${items.join(`,${deeper}`)}${closing}`;
  return `${indent}${opening}${deeper}${rest}\n`;
}

/** A Javadoc comment from the document's Markdown. Each parameter is a name and its description. */
export function javadoc(indent, summary, parameters = []) {
  const oneLine = `${indent}/** ${html(summary)} */`;
  if (parameters.length === 0 && oneLine.length <= WIDTH) return `${oneLine}\n`;
  const tags = parameters.map(([name, text]) => fill(indent, `@param ${name} ${html(text)}`, "    "));
  return `${indent}/**\n${fill(indent, html(summary), "")}${tags.length > 0 ? `${indent} *\n` : ""}${tags.join("")}${indent} */\n`;
}

function html(markdown) {
  return markdown
    .replace(/`([^`]*)`|[&<>@\\]/g, (found, code) => (code ? `{@code ${code}}` : `&#${found.charCodeAt(0)};`))
    .replaceAll("*/", "*&#47;");
}

function fill(indent, text, hanging) {
  const [first, ...words] = text.split(" ");
  const lines = [`${indent} * ${first}`];
  for (const word of words) {
    if (lines.at(-1).length + 1 + word.length <= WIDTH) lines.push(`${lines.pop()} ${word}`);
    else lines.push(`${indent} * ${hanging}${word}`);
  }
  return `${lines.join("\n")}\n`;
}
