// A form whose values go into the address.
import { currentAddress, go, href } from "../core/address.js";
import { h } from "../core/dom.js";
import { forgetEdits } from "../core/page.js";
import { field, valuesOf } from "./fields.js";

let latest;

/** Spaces around a name are a slip. In a search they count, except the indent that comes with a copied line. */
const tidy = (name, text) => (name === "search" ? text.replace(/^\s{2,}/, "") : text.trim());

/** The filter of a page that could not be loaded, so that it can be mended. */
export function filtersAgain() {
  const { view, parameters } = currentAddress();
  return latest?.view === view && filters(view, parameters, latest.fields, latest.fixed);
}

/** `fixed` holds the parameters that say what the page is about, which no filter changes. */
export function filters(view, parameters, fields, fixed = {}) {
  latest = { view, fields, fixed };
  const apply = (form) => {
    const values = Object.entries(valuesOf(form, fields)).map(([name, text]) => [
      name,
      text === parameters[name] ? text : tidy(name, text),
    ]);
    forgetEdits();
    go(view, { ...fixed, ...Object.fromEntries(values) });
  };
  const onsubmit = (event) => {
    event.preventDefault();
    apply(event.target);
  };
  const narrowed = fields.some(({ name }) => parameters[name] && !fixed[name]);
  return h(
    "form",
    { class: "filters", role: "search", onsubmit },
    fields.map((each) => field(each, parameters[each.name], (event) => apply(event.target.form))),
    h("button", {}, "Filter"),
    narrowed && h("a", { href: href(view, fixed), onclick: forgetEdits }, "Clear"),
  );
}
