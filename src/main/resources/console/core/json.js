// JSON without rounding. Users' values never become JavaScript numbers: they stay the text that was sent.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;
const USER_FIELDS = new Set(['"payload"', '"result"', '"input"', '"results"', '"progress"', '"checkpoints"']);

const nesting = (token) => (token === "{" || token === "[" ? 1 : token === "}" || token === "]" ? -1 : 0);

/** The index of the last token of the value that begins at `start`. */
function endOfValue(tokens, start) {
  let end = start;
  for (let depth = nesting(tokens[end]); depth > 0; ) depth += nesting(tokens[++end]);
  return end;
}

/** Parses a reply, leaving each of the users' values as a string of JSON. */
export function parseReply(text) {
  const tokens = text.match(TOKEN) ?? [];
  const kept = [];
  for (let i = 0; i < tokens.length; i++) {
    if (tokens[i - 1] === ":" && USER_FIELDS.has(tokens[i - 2]) && tokens[i] !== "null") {
      const start = i;
      i = endOfValue(tokens, start);
      kept.push(JSON.stringify(tokens.slice(start, i + 1).join("")));
    } else {
      kept.push(tokens[i]);
    }
  }
  return JSON.parse(kept.join(""));
}

export function indent(json) {
  const tokens = json.match(TOKEN);
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  return tokens
    .map((token, i) => {
      depth += nesting(token);
      if (nesting(token) > 0) return nesting(tokens[i + 1]) < 0 ? token : token + newLine();
      if (nesting(token) < 0) return nesting(tokens[i - 1]) > 0 ? token : newLine() + token;
      return token === "," ? token + newLine() : token === ":" ? ": " : token;
    })
    .join("");
}

/** An object's names, each with its value as a string of JSON. */
export function entriesOf(json) {
  const tokens = json.match(TOKEN);
  const entries = [];
  for (let i = 1; i < tokens.length - 1; ) {
    const end = endOfValue(tokens, i + 2);
    entries.push([JSON.parse(tokens[i]), tokens.slice(i + 2, end + 1).join("")]);
    i = end + 2;
  }
  return entries;
}

/** JSON that someone typed, to be sent with every digit. */
export class TypedJson {
  constructor(label, text) {
    try {
      JSON.parse(text);
    } catch (error) {
      throw new Error(`${label} is not JSON: ${error.message}`);
    }
    this.text = text.match(TOKEN).join("");
  }
}

export function writeRequest(request) {
  const fields = Object.entries(request)
    .filter(([, value]) => value !== undefined)
    .map(
      ([name, value]) => `${JSON.stringify(name)}:${value instanceof TypedJson ? value.text : JSON.stringify(value)}`,
    );
  return `{${fields.join(",")}}`;
}
