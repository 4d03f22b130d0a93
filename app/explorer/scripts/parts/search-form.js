// The search box, with the ways to match and the filters.

import { addressOf, go } from "../address.js";
import { h } from "../dom.js";
import { asRef } from "../refs.js";
import { form, input } from "./controls.js";
import { filterControls } from "./filters.js";
import { icon } from "./icons.js";

const MATCHES = { "": "By meaning", exact: "Exact text", near: "Nearly exact" };

/** @param {URLSearchParams} parameters */
export function searchForm(parameters) {
  const box = input("q", {
    type: "search",
    maxlength: 10_000,
    placeholder: "Ask, or paste a ref",
    "aria-label": "Search",
    // On a phone, the keyboard would cover the newest drawers.
    "data-autofocus": parameters.size === 0 && matchMedia("(pointer: fine)").matches,
  });
  const radios = Object.entries(MATCHES).map(([value, label]) => {
    const checked = value === (parameters.get("match") ?? "");
    const radio = h("input", {
      type: "radio",
      id: `match-${value}`,
      name: "match",
      value,
      checked,
    });
    radio.addEventListener("change", () => radio.form?.requestSubmit());
    return h("label", {}, radio, label);
  });

  /** @param {Record<string, string>} values */
  function submit(values) {
    // A ref that is typed into a text search is looked for, to find the drawers that cite it.
    const ref = values.match ? null : asRef(box.value);
    go(ref ? addressOf("drawer", { ref }) : addressOf("search", values));
  }

  return form(
    { class: "search", role: "search" },
    submit,
    h("div", { class: "box" }, icon("search"), box, h("button", { class: "primary" }, "Search")),
    h("div", { class: "switcher", role: "radiogroup", "aria-label": "How to match" }, radios),
    filterControls(parameters),
  );
}
