// The search box and its filters. Their names in the address are those of the /v1 routes.

import { addressOf, go } from "../address.js";
import { everyWing } from "../api.js";
import { fill, h } from "../dom.js";
import { asRef } from "../refs.js";
import { field, form, input, select } from "./controls.js";
import { icon } from "./icons.js";

const FILTERS = [
  "wing",
  "room",
  "by_agent",
  "by_device",
  "source_file",
  "since",
  "before",
  "clock",
];
const MATCHES = [
  ["", "By meaning"],
  ["exact", "Exact text"],
  ["near", "Nearly exact"],
];
const PERIODS = /** @type {[string, string][]} */ ([
  ["", "Any time"],
  ["24h", "The last 24 hours"],
  ["7d", "The last 7 days"],
  ["30d", "The last 30 days"],
  ["365d", "The last year"],
]);

/**
 * The filters that an address sets, as the routes take them.
 * @param {URLSearchParams} parameters
 * @returns {Query}
 */
export function filtersOf(parameters) {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, parameters.get(name)?.trim()]));
  return { ...filters, since: filters.since || parameters.get("within") };
}

/** @param {URLSearchParams} parameters */
export function searchForm(parameters) {
  const box = input("q", {
    type: "search",
    maxlength: 10_000,
    placeholder: "Ask a question, or paste a ref",
    "aria-label": "Search",
    "data-autofocus": !parameters.has("q") && matchMedia("(pointer: fine)").matches,
  });
  const radios = MATCHES.map(([value, label]) => {
    const checked = value === (parameters.get("match") ?? "");
    const radio = { type: "radio", id: `match-${value}`, name: "match", value, checked };
    return h(
      "label",
      {},
      h("input", { ...radio, onchange: () => box.form?.requestSubmit() }),
      label,
    );
  });
  return form(
    { class: "search", role: "search" },
    (values) => {
      const ref = values.match ? null : asRef(box.value);
      go(ref ? addressOf("drawer", { ref }) : addressOf("search", values));
    },
    h("div", { class: "box" }, icon("search"), box, h("button", { class: "primary" }, "Search")),
    h("div", { class: "switcher", role: "radiogroup", "aria-label": "How to match" }, radios),
    filterPanel(parameters),
  );
}

/** @param {URLSearchParams} parameters */
function filterPanel(parameters) {
  const active = [...FILTERS, "within", "prefer"].filter((name) => parameters.get(name)).length;
  const unfiltered = addressOf("search", {
    q: parameters.get("q"),
    match: parameters.get("match"),
  });
  const wing = input("wing", { list: "wing-names", placeholder: "Any" });
  const room = input("room", { list: "room-names", placeholder: "Any" });
  const toggle = h(
    "button",
    { type: "button", class: "filter-toggle", onclick: () => setOpen(Boolean(panel.hidden)) },
    "Filters",
    active > 0 && h("span", { class: "count" }, String(active)),
  );
  const panel = h(
    "div",
    { class: "filters" },
    field("Wing", wing),
    field("Room", room),
    field("Agent", input("by_agent", { placeholder: "Anyone" })),
    field("Device", input("by_device", { placeholder: "Any" })),
    field("File", input("source_file", { placeholder: "Any" })),
    field("When", select("within", PERIODS)),
    field("Since", input("since", { type: "date" })),
    field("Before", input("before", { type: "date" })),
    field(
      "Dates mean",
      select("clock", [
        ["", "When filed"],
        ["authored", "When written"],
        ["modified", "When last edited"],
      ]),
    ),
    !parameters.get("match") &&
      field(
        "Prefer",
        select("prefer", [
          ["", "The closest"],
          ["recent", "Recent ones"],
        ]),
      ),
    h(
      "div",
      { class: "actions" },
      active > 0 && h("a", { href: unfiltered }, "Clear"),
      h("button", { id: "apply" }, "Apply"),
    ),
    suggestions(wing, room),
  );
  panel.addEventListener("input", ({ target }) => {
    // Both say when the range starts, so setting one empties the other.
    const rival = { within: "#since", since: "#within" }[
      target instanceof Element ? target.id : ""
    ];
    const control = rival && panel.querySelector(rival);
    if (control && "value" in control) control.value = "";
  });

  /** @param {boolean} open */
  function setOpen(open) {
    panel.hidden = !open;
    toggle.ariaExpanded = String(open);
  }

  setOpen(active > 0);
  return [toggle, panel];
}

/**
 * Names to choose from, fetched when one of the two fields is first used.
 * @param {HTMLInputElement} wingField
 * @param {HTMLInputElement} roomField
 */
function suggestions(wingField, roomField) {
  const wingNames = h("datalist", { id: "wing-names" });
  const roomNames = h("datalist", { id: "room-names" });
  /** @param {string[]} names */
  const options = (names) => [...new Set(names)].map((value) => h("option", { value }));
  /** @type {Wing[] | undefined} */
  let wings;

  async function suggest() {
    // The fields work without suggestions, and the search itself reports an outage.
    wings ??= (await everyWing().catch(() => null))?.results;
    const all = wings ?? [];
    const chosen = all.filter(({ wing }) => !wingField.value || wing === wingField.value);
    fill(wingNames, options(all.map(({ wing }) => wing)));
    fill(roomNames, options(chosen.flatMap(({ rooms }) => rooms.map(({ room }) => room))));
  }

  wingField.addEventListener("focus", suggest);
  roomField.addEventListener("focus", suggest);
  return [wingNames, roomNames];
}
