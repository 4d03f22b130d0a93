// The filters of a search. Their names in the address are those of the /v1 routes, but for
// `within`, which is a `since` that moves with the present.

import { addressWith } from "../address.js";
import { everyWing } from "../api.js";
import { fill, h } from "../dom.js";
import { dateInput, field, input, select } from "./controls.js";
import { icon } from "./icons.js";

/** @type {{name: string, label: string, choices?: Record<string, string>, isDate?: true}[]} */
const FILTERS = [
  { name: "wing", label: "Wing" },
  { name: "room", label: "Room" },
  { name: "by_agent", label: "Agent" },
  { name: "by_device", label: "Device" },
  { name: "source_file", label: "File" },
  {
    name: "within",
    label: "Within",
    choices: {
      "": "Any time",
      "24h": "24 hours",
      "7d": "7 days",
      "30d": "30 days",
      "365d": "A year",
    },
  },
  { name: "since", label: "Since", isDate: true },
  { name: "before", label: "Before", isDate: true },
  {
    name: "clock",
    label: "Dates mean",
    choices: { "": "When filed", authored: "When written", modified: "When last edited" },
  },
  { name: "prefer", label: "Prefer", choices: { "": "The closest", recent: "Recent ones" } },
];

/**
 * The filters that an address sets, as every listing and search takes them.
 * @param {URLSearchParams} parameters
 * @returns {Query}
 */
export function filtersOf(parameters) {
  const given = FILTERS.map(({ name }) => [name, parameters.get(name)?.trim()]);
  const { within, prefer: _onlyByMeaning, ...filters } = Object.fromEntries(given);
  return { ...filters, since: filters.since || within };
}

/**
 * A button that opens the fields, and a chip that removes each filter in use.
 * @param {URLSearchParams} parameters
 */
export function filterControls(parameters) {
  const offered = FILTERS.filter(({ name }) => name !== "prefer" || !parameters.get("match"));
  const fields = offered.map(({ name, label, choices, isDate }) => {
    if (isDate) return field(label, dateInput(name, parameters.get(name)));
    return field(label, choices ? select(name, choices) : input(name, { placeholder: "Any" }));
  });
  const apply = h("button", { class: "primary" }, "Apply");
  const panel = h("div", { class: "filters", hidden: true }, fields, apply);
  const toggle = h(
    "button",
    { type: "button", "aria-expanded": "false" },
    icon("filter"),
    "Filters",
  );
  toggle.addEventListener("click", () => {
    panel.hidden = !panel.hidden;
    toggle.ariaExpanded = String(!panel.hidden);
  });

  /** @param {string} name */
  const control = (name) => /** @type {HTMLInputElement} */ (panel.querySelector(`#${name}`));
  excludeEachOther(control("within"), control("since"));
  panel.append(...suggestions(control("wing"), control("room")));

  const chips = offered.map(({ name, label, choices }) => {
    const value = parameters.get(name);
    const link = { href: addressWith({ [name]: null }), title: "Remove this filter" };
    const shown = h("bdi", {}, choices?.[value ?? ""] ?? value);
    return value && h("a", link, h("small", {}, label), shown, icon("remove"));
  });
  return [toggle, panel, h("div", { class: "chips" }, chips)];
}

/**
 * @param {HTMLInputElement} one
 * @param {HTMLInputElement} other
 */
function excludeEachOther(one, other) {
  one.addEventListener("input", () => {
    other.value = "";
  });
  other.addEventListener("input", () => {
    one.value = "";
  });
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

  wingField.setAttribute("list", wingNames.id);
  roomField.setAttribute("list", roomNames.id);
  wingField.addEventListener("focus", suggest);
  roomField.addEventListener("focus", suggest);
  return [wingNames, roomNames];
}
