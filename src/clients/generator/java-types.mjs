// Gives each record and enum of the document its Java class, and each field its Java type.
import { CLASSES, ENUMS, HOLDERS, PARAMETERS, PATCHES, SHORTHANDS, TOP_LEVEL } from "./java-names.mjs";
import { functions, itemsOf, records } from "./model.mjs";

/** The lists of fields that a function's methods take as parameters. */
export function shorthandsOf({ name, request }) {
  const { fields } = records.get(request);
  const allRequired = fields.every((field) => field.required) ? [fields.map((field) => field.name).join(" ")] : [];
  return [...new Set([...(SHORTHANDS[name] ?? []), ...allRequired])].map((names) => fieldsNamed(request, names));
}

/** Whether a function needs a class for its request, because no shorthand has all its fields. */
export const takesRequest = (fn) =>
  !shorthandsOf(fn).some(({ length }) => length === records.get(fn.request).fields.length);

export function fieldsNamed(schema, names) {
  return (names.match(/\S+/g) ?? []).map((name) => {
    const field = records.get(schema).fields.find((field) => field.name === name);
    if (!field) throw new Error(`java-names.mjs names ${schema}.${name}, which the document does not have`);
    return field;
  });
}

/** By schema: its record, with the `holder` and `simple` name of its class, and the functions that it is `usedBy`. */
export const classes = new Map();

/** By qualified name: the enum's values, which are those of all the fields that share it. */
export const enums = new Map();

function enumOf(schema, field, holder) {
  const named = [`${schema}.${field}`, `${holder}.${field}`].find((key) => key in ENUMS);
  return named ? ENUMS[named] : `${holder}.${field[0].toUpperCase()}${field.slice(1)}`;
}

function addClass(schema, holder) {
  if (classes.has(schema)) return;
  const simple = CLASSES[schema] ?? schema.replace(/(Request|Input)$/, "");
  const twin = [...classes.values()].find((other) => other.holder === holder && other.simple === simple);
  if (twin) throw new Error(`${schema} and ${twin.name} would both be ${holder}.${simple}: name one in java-names.mjs`);
  classes.set(schema, { ...records.get(schema), holder, simple, usedBy: [] });
  addTypesOfFields(schema, holder);
}

function addTypesOfFields(schema, holder) {
  for (const { name, shape } of records.get(schema).fields) {
    const inner = shape.of ?? shape;
    if (inner.kind === "record") addClass(inner.name, holder);
    if (inner.kind !== "enum") continue;
    inner.javaEnum = enumOf(schema, name, holder);
    if (inner.javaEnum) enums.set(inner.javaEnum, new Set([...(enums.get(inner.javaEnum) ?? []), ...inner.values]));
  }
}

const holderOf = (fn) => HOLDERS.find(([, pattern]) => pattern.test(fn.name))[0];
for (const [holder] of HOLDERS) {
  for (const fn of functions.filter((fn) => holderOf(fn) === holder)) {
    (takesRequest(fn) ? addClass : addTypesOfFields)(fn.request, holder);
    (itemsOf(fn) ? addTypesOfFields : addClass)(fn.reply, holder);
    for (const schema of [fn.request, fn.reply]) classes.get(schema)?.usedBy.push(fn.name);
  }
}

export function qualified(schema) {
  const { holder, simple } = classes.get(schema);
  return schema === TOP_LEVEL ? simple : `${holder}.${simple}`;
}

const BOXED = { boolean: "Boolean", int: "Integer", long: "Long", double: "Double" };

function plainType(shape, isRequest) {
  const inner = shape.of && plainType(shape.of, isRequest);
  return {
    record: shape.name && qualified(shape.name),
    enum: shape.javaEnum ?? "String",
    list: `List<${BOXED[inner] ?? inner}>`,
    map: isRequest ? "Object" : "JsonNode",
    json: isRequest ? "Object" : "JsonNode",
    duration: "Duration",
    decimal: "BigDecimal",
    instant: "Instant",
    date: "LocalDate",
    string: shape.isDuration ? "Duration" : "String",
    integer: shape.isLong ? "long" : "int",
    number: "double",
    boolean: "boolean",
  }[shape.kind];
}

/** Java wants the annotation of a nested class after the name of its holder. */
const nullable = (type) => (BOXED[type] ?? type).replace(/^(\w+\.(?=\w))?/, "$1@Nullable ");

/** The type of a parameter that sets a field of this request. */
export function parameterType(schema, { name, required, shape }) {
  const type = PARAMETERS[name] ?? plainType(shape, true);
  const takesNull = !required && !type.endsWith("...") && (!(type in BOXED) || PATCHES.includes(schema));
  return takesNull ? nullable(type) : type;
}

/** The type of a reply's field. A list that is left out reads as empty, and a flag as false. */
export function componentType({ required, shape }) {
  const type = plainType(shape, false);
  const mayBeNull = shape.kind !== "list" && (shape.nullable || (!required && type !== "boolean"));
  return mayBeNull ? nullable(type) : type;
}
