import { BASES, CONSTRUCTORS, HOLDERS, MEMBERS, TOP_LEVEL } from "./java-names.mjs";
import { file, javadoc, list } from "./java-text.mjs";
import {
  classes,
  componentType,
  enums,
  fieldsNamed,
  parameterType,
  qualified,
  shorthandsOf,
  takesRequest,
} from "./java-types.mjs";
import { camel, functions, itemsOf, repeatable, sortedRecords } from "./model.mjs";

const SOURCES = "java/src/main/java/dev/dibs/client";

/** The descriptions name other fields, which Error Prone takes for misspelt parameters. */
const QUIET = '@SuppressWarnings("InvalidParam")\n';

const quoted = (text) => `"${text}"`;
const variable = ({ name }) => (name === "void" ? MEMBERS.void : name);
const parameter = (schema, field) => `${parameterType(schema, field)} ${variable(field)}`;
const documented = (fields) => fields.map((field) => [variable(field), field.description]);

function assignment(schema, field) {
  const type = parameterType(schema, field);
  const value = type.endsWith("...") ? `List.of(${variable(field)})` : variable(field);
  return `${type.endsWith("Object") ? "withJson" : "with"}("${field.name}", ${value})`;
}

function summaryOf({ name, isRequest, usedBy }) {
  const code = (text) => `\`${text}\``;
  if (usedBy.length > 0) return `The ${isRequest ? "request" : "reply"} of ${usedBy.map(code).join(", ")}.`;
  const holds = ({ shape }) => (shape.of ?? shape).name === name;
  return sortedRecords.flatMap(({ fields }) => fields).find(holds).description;
}

function setter(indent, schema, returned, field) {
  return `${javadoc(indent, field.description)}${list(indent, `public ${returned} ${MEMBERS[field.name] ?? field.name}(`, [parameter(schema, field)], ") {")}${indent}  return ${assignment(schema, field)};
${indent}}\n`;
}

const sharedFields = (base) => fieldsNamed(BASES[base].requests[0], BASES[base].fields);

function baseClass(base) {
  const setters = sharedFields(base).map((field) => setter("    ", BASES[base].requests[0], "R", field));
  return `${javadoc("  ", `What ${BASES[base].requests.map((schema) => `\`${classes.get(schema).simple}\``).join(", ")} share.`)}  public abstract static class ${base}<R extends ${base}<R>> extends Request<R> {
${[`    ${base}() {}\n`, ...setters].join("\n")}  }\n`;
}

function requestClass(request) {
  const { name, simple, fields } = request;
  const [outer, indent] = name === TOP_LEVEL ? ["", "  "] : ["  ", "    "];
  const base = Object.keys(BASES).find((base) => BASES[base].requests.includes(name));
  const inherited = base ? sharedFields(base).map((field) => field.name) : [];
  const required = fields.filter((field) => field.required).map((field) => field.name);
  const constructors = [...new Set([required.join(" "), ...(CONSTRUCTORS[name] ?? [])])].map((names) => {
    const given = fieldsNamed(name, names).map((field) => ({ ...field, required: true }));
    if (given.length === 0) return `${indent}public ${simple}() {}\n`;
    const parameters = given.map((field) => parameter(name, field));
    const body = given.map((field) => `${indent}  ${assignment(name, field)};\n`).join("");
    return `${javadoc(indent, "Starts with these fields.", documented(given))}${list(indent, `public ${simple}(`, parameters, ") {")}${body}${indent}}\n`;
  });
  const setters = fields
    .filter((field) => !field.required && !inherited.includes(field.name))
    .map((field) => setter(indent, name, simple, field));
  return `${javadoc(outer, summaryOf(request))}${outer ? `${outer}public static` : `${QUIET}public`} final class ${simple} extends ${base ?? "Request"}<${simple}> {
${[...constructors, ...setters].join("\n")}${outer}}\n`;
}

function replyRecord(reply, local) {
  const components = reply.fields.map((field) => local(`${componentType(field)} ${field.name}`));
  return (
    javadoc("  ", summaryOf(reply), documented(reply.fields)) +
    list("  ", `public record ${reply.simple}(`, components, ") {}")
  );
}

function enumeration([name, values]) {
  const constants = [...values, "unknown"].map((value) => `    ${value.toUpperCase()}`);
  return `  /** A value that is newer than this library reads as {@code UNKNOWN}. */
  public enum ${name.split(".")[1]} {\n${constants.join(",\n")}\n  }\n`;
}

function holderFile([holder, , subject]) {
  const local = (code) => code.replaceAll(new RegExp(`\\b${holder}\\.`, "g"), "");
  const own = [...classes.values()].filter((each) => each.holder === holder && each.name !== TOP_LEVEL);
  const bases = Object.keys(BASES).filter((base) => classes.get(BASES[base].requests[0]).holder === holder);
  const members = [
    `  private ${holder}() {}\n`,
    ...[...enums].filter(([name]) => name.startsWith(`${holder}.`)).map(enumeration),
    ...[...bases.map(baseClass), ...own.filter((each) => each.isRequest).map(requestClass)].map(local),
    ...own.filter((each) => !each.isRequest).map((reply) => replyRecord(reply, local)),
  ];
  return `${javadoc("", `The requests and replies of ${subject}.`)}${QUIET}public final class ${holder} {\n${members.join("\n")}}\n`;
}

function methods(fn) {
  const items = itemsOf(fn);
  const reply = qualified(items ? items.shape.of.name : fn.reply);
  const opening = `public ${items ? `Page<${reply}>` : reply} ${camel(fn.name)}(`;
  const values = [quoted(fn.name), "request", ...(items ? [quoted(items.name)] : []), `${reply}.class`];
  const ending = `${list("    ", `return ${items ? "page" : "send"}(`, values, ");")}  }\n`;
  const shorthands = shorthandsOf(fn).map((fields) => {
    const parameters = fields.map((field) => parameter(fn.request, field));
    const body = fields.map((field) => `    request.${assignment(fn.request, field)};\n`).join("");
    return `${javadoc("  ", fn.description, documented(fields))}${list("  ", opening, parameters, ") {")}    Fields request = new Fields();\n${body}${ending}`;
  });
  if (!takesRequest(fn)) return shorthands;
  return [
    javadoc("  ", fn.description) + list("  ", opening, [`${qualified(fn.request)} request`], ") {") + ending,
    ...shorthands,
  ];
}

const functionsFile =
  () => `/** A typed method for each function of the server. A failed call throws {@link DibsException}. */
${QUIET}public abstract class Functions extends Caller {
  /** Calls any function by its name, such as {@code set-queue}. */
  @Override
  public abstract JsonNode call(String function, JsonNode request);

  /** A payload, result or other value of the application's, as JSON. */
  @Override
  protected abstract JsonNode toJson(Object value);

${functions.flatMap(methods).join("\n")}}\n`;

function repeatableFile() {
  const rules = repeatable.map(({ name, each, needs, unless }) => {
    const refused = Object.entries(unless).flatMap(([field, values]) => values.map((value) => `${field}=${value}`));
    const parts = [name, each ?? "", needs.join(" "), refused.join(" ")];
    return list("    ", "add(", parts.map(quoted), ");");
  });
  return `/** Which calls have their effect once, however often they are made. */
public final class Repeatable {
  /**
   * What a request must be like.
   *
   * @param each the field whose records the rule is about, or empty for the request itself
   * @param needs the fields of which one must be given
   * @param unless what may not be given, each as {@code field=value}
   */
  private record Rule(String each, List<String> needs, List<String> unless) {
    boolean allows(JsonNode record) {
      return (needs.isEmpty() || needs.stream().anyMatch(field -> isGiven(record.path(field))))
          && unless.stream().noneMatch(setting -> has(record, setting.split("=", 2)));
    }
  }

  private static final Map<String, Rule> RULES = new HashMap<>();

  static {
${rules.join("")}  }

  private Repeatable() {}

  public static boolean test(String function, JsonNode request) {
    Rule rule = RULES.get(function);
    if (rule == null) {
      return false;
    }
    JsonNode subject = rule.each().isEmpty() ? request : request.path(rule.each());
    for (JsonNode record : subject.isObject() ? List.of(subject) : subject) {
      if (!rule.allows(record)) {
        return false;
      }
    }
    return true;
  }

  private static void add(String function, String each, String needs, String unless) {
    RULES.put(function, new Rule(each, words(needs), words(unless)));
  }

  private static List<String> words(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split(" "));
  }

  private static boolean isGiven(JsonNode value) {
    return value.isBoolean() ? value.booleanValue() : !value.isMissingNode() && !value.isNull();
  }

  private static boolean has(JsonNode record, String[] fieldAndValue) {
    return record.path(fieldAndValue[0]).asText().equalsIgnoreCase(fieldAndValue[1]);
  }
}\n`;
}

/** A reply is read with no schema at hand, so a name must mean the application's JSON wherever it holds more than text. */
function valueFieldsFile() {
  const fields = sortedRecords.filter((record) => !record.isRequest).flatMap((record) => record.fields);
  const names = [...new Set(fields.filter(({ shape }) => shape.kind === "json").map(({ name }) => name))].sort();
  const clash = fields.find(
    ({ name, shape }) => names.includes(name) && ["record", "list", "map", "integer", "number"].includes(shape.kind),
  );
  if (clash)
    throw new Error(
      `a reply's ${clash.name} is any JSON in one place and a ${clash.shape.kind} in another: rename one`,
    );
  return `/** The fields of replies that hold the application's own JSON. */
final class ValueFields {
  static final Set<String> NAMES =
${list("      ", "Set.of(", names.map(quoted), ");")}
  private ValueFields() {}
}\n`;
}

/** Replies are read through their records' constructors, and enums through their values. */
function reflection() {
  const entry = (name, members) => `  {"name": "dev.dibs.client.api.${name.replace(".", "$")}", "${members}": true}`;
  const replies = [...classes.values()].filter((each) => !each.isRequest);
  const entries = [
    ...replies.map(({ name }) => entry(qualified(name), "allDeclaredConstructors")),
    ...[...enums.keys()].map((name) => entry(name, "allDeclaredMethods")),
  ];
  return `[\n${entries.sort().join(",\n")}\n]\n`;
}

/** The Java client's generated files, by path. */
export function java() {
  return {
    ...Object.fromEntries(
      HOLDERS.map((holder) => [`${SOURCES}/api/${holder[0]}.java`, file("api", holderFile(holder))]),
    ),
    [`${SOURCES}/api/${qualified(TOP_LEVEL)}.java`]: file("api", requestClass(classes.get(TOP_LEVEL))),
    [`${SOURCES}/api/Functions.java`]: file("api", functionsFile()),
    [`${SOURCES}/wire/Repeatable.java`]: file("wire", repeatableFile()),
    [`${SOURCES}/wire/ValueFields.java`]: file("wire", valueFieldsFile()),
    "java/src/main/resources/META-INF/native-image/dev.dibs/dibs-client/reflect-config.json": reflection(),
  };
}
