import { functions, itemsOf, NOTICE, records, repeatable, sortedRecords, withoutEnqueue } from "./model.mjs";

const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replaceAll("-", "_");
const pythonField = (name) => (["from", "in", "is", "class", "for"].includes(name) ? `${name}_` : snake(name));

/** The Python client's generated files, by path. */
export function python() {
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
  const methods = (fn, isAsync) => {
    const hasFields = records.get(fn.request).fields.length > 0;
    const parameters = hasFields ? `self, **request: Unpack[api.${fn.request}]` : "self";
    const call = `${isAsync ? "await " : ""}self._typed("${fn.name}", ${hasFields ? "request" : "{}"})`;
    const items = itemsOf(fn);
    const method = `    ${isAsync ? "async " : ""}def ${snake(fn.name)}(${parameters}) -> api.${fn.reply}:
${docstring(fn.description, "        ")}        return cast("api.${fn.reply}", ${call})\n`;
    if (!items) return method;
    return `${method}
    def ${snake(fn.name.replace("list", "iter"))}(${parameters}) -> ${isAsync ? "Async" : ""}Iterator[api.${items.shape.of.name}]:
        """Every item of \`${snake(fn.name)}\`, fetched a page at a time."""
        return self._items("${fn.name}", "${snake(items.name)}", request)\n`;
  };
  const imports = (iterator) => `# ${NOTICE}
from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import ${iterator}, Mapping
from typing import TYPE_CHECKING, Any, cast

from . import api

if TYPE_CHECKING:
    from typing_extensions import Unpack
`;
  const functionsClass = (prefix) => `class ${prefix}Functions(ABC):
    """A method for each function of Dibs."""

    @abstractmethod
    ${prefix && "async "}def _typed(self, name: str, request: Mapping[str, object]) -> Any: ...

    @abstractmethod
    def _items(self, name: str, field: str, request: Mapping[str, object]) -> ${prefix}Iterator[Any]: ...

${withoutEnqueue.map((fn) => methods(fn, prefix === "Async")).join("\n")}`;
  const conversions = ({ name, fields }) => {
    const entries = fields.flatMap(({ name, shape }) => {
      const { kind, name: record } = shape.kind === "list" ? shape.of : shape;
      return ["record", "decimal", "instant", "date"].includes(kind) ? [`"${name}": "${record ?? kind}"`] : [];
    });
    return entries.length > 0 ? `    "${name}": {${entries.join(", ")}},\n` : "";
  };
  const rule = ({ name, each, needs, unless }) =>
    `    "${name}": (${each ? `"${each}"` : "None"}, ${JSON.stringify(needs)}, ${JSON.stringify(unless)}),\n`;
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
    "python/src/dibs/_async_functions.py": `${imports("AsyncIterator")}\n\n${functionsClass("Async")}`,
    "python/src/dibs/_functions.py": `${imports("Iterator")}
# The records of each function's request and reply.
RECORDS = {
${functions.map(({ name, request, reply }) => `    "${name}": ("${request}", "${reply}"),\n`).join("")}}

# The fields that hold records, decimals, instants or dates. All others pass as they are.
FIELDS = {
${sortedRecords.map(conversions).join("")}}


${functionsClass("")}`,
    "python/src/dibs/_repeatable.py": `# ${NOTICE}
from collections.abc import Mapping
from typing import Any

# For each function: the field whose record or records the rule is about, or None for the request itself; the fields of
# which one must be given; and the values that fields may not have.
_RULES: dict[str, tuple[str | None, list[str], dict[str, list[str]]]] = {
${repeatable.map(rule).join("")}}


def is_repeatable(name: str, request: Mapping[str, Any]) -> bool:
    """Whether the call has its effect once, however often it is made. The request has the API's own field names."""
    if name not in _RULES:
        return False
    each, needs, unless = _RULES[name]
    records: Any = request.get(each) if each else request
    if records is None:
        return True
    return all(
        isinstance(record, Mapping)
        and (not needs or any(record.get(field) not in (None, False) for field in needs))
        and not any(str(record.get(field)).lower() in values for field, values in unless.items())
        for record in (records if isinstance(records, list | tuple) else [records])
    )
`,
  };
}
