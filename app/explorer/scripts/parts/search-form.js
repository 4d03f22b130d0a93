// The search box, with the ways to match and the filters.

import { addressOf, go } from "../address.js";
import { h } from "../dom.js";
import { refIn } from "../refs.js";
import { form, radios, textBox } from "./controls.js";
import { filterControls } from "./filters.js";
import { icon } from "./icons.js";

const MATCHES = { "": "By meaning", exact: "Exact text", near: "Nearly exact" };

/**
 * @param {URLSearchParams} parameters
 * @param {string[]} filterNames
 */
export function searchForm(parameters, filterNames) {
  const box = textBox("q", {
    placeholder: "Ask, or paste a ref",
    "aria-label": "Search",
    // A ref in a text search is looked for, to find the drawers that cite it.
    "data-opens-refs": !parameters.get("match"),
    // On a phone, the keyboard would cover the newest drawers.
    "data-autofocus": parameters.size === 0 && matchMedia("(pointer: fine)").matches,
  });

  /** @param {Record<string, string>} values */
  function submit(values) {
    const ref = values.match ? null : refIn(box.value);
    go(ref ? addressOf("drawer", { ref }) : addressOf("search", values));
  }

  return form(
    { class: "search", role: "search" },
    submit,
    h("div", { class: "box" }, icon("search"), box, h("button", { class: "primary" }, "Search")),
    radios("How to match", "match", MATCHES),
    filterControls(parameters, filterNames),
  );
}
