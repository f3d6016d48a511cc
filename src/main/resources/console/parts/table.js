// Tables, and the ways through their pages.
import { h } from "../core/dom.js";
import { decimal, NONE } from "../core/format.js";
import { link } from "./layout.js";

/**
 * Columns are [title, cell of a row, class], or false to leave one out; `keyOf` says what a row is about.
 * Each cell carries its title, since on a phone a row becomes a block.
 */
export function table(allColumns, rows, keyOf) {
  const columns = allColumns.filter(Boolean);
  const cell = (row, [title, contentOf, style = ""]) => {
    const content = contentOf(row) ?? NONE;
    return h(
      "td",
      { class: content === NONE ? `${style} none` : style, "data-label": title, "data-key": title },
      content,
    );
  };
  return h(
    "div",
    { class: "scroll", tabindex: 0 },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          columns.map(([title, , style]) => h("th", { scope: "col", class: style }, title)),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((row) =>
          h(
            "tr",
            { "data-key": keyOf(row) },
            columns.map((column) => cell(row, column)),
          ),
        ),
      ),
    ),
  );
}

/** For a list that the server pages. */
export function pager(view, parameters, cursor, next = "Next page") {
  if (!cursor && !parameters.cursor) return null;
  return h(
    "div",
    { class: "pager" },
    parameters.cursor && link("First page", view, { ...parameters, cursor: null }),
    cursor && link(next, view, { ...parameters, cursor }),
  );
}

/** For a list that is all here: the rows of the page that the address names, and the links to its neighbours. */
export function pageOf(all, size, view, parameters, name = "page") {
  const last = Math.max(1, Math.ceil(all.length / size));
  const page = Math.min(last, Math.max(1, Number.parseInt(parameters[name], 10) || 1));
  const start = (page - 1) * size;
  const rows = all.slice(start, start + size);
  const links =
    last > 1 &&
    h(
      "div",
      { class: "pager" },
      h("span", {}, `${decimal(start + 1)} to ${decimal(start + rows.length)} of ${decimal(all.length)}`),
      page > 1 && link("Previous page", view, { ...parameters, [name]: page - 1 }),
      page < last && link("Next page", view, { ...parameters, [name]: page + 1 }),
    );
  return { rows, links };
}
