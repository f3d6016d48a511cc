// A form whose values go into the address.
import { go } from "../core/address.js";
import { h } from "../core/dom.js";
import { field, valuesOf } from "./fields.js";
import { link } from "./layout.js";

/** `fixed` holds the parameters that say what the page is about, which no filter changes. */
export function filters(view, parameters, fields, fixed = {}) {
  const apply = (form) => go(view, { ...fixed, ...valuesOf(form, fields) });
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
    narrowed && link("Clear", view, fixed),
  );
}
