// Search by meaning or by text. With nothing to search for, the newest drawers.

import { addressWith } from "../address.js";
import { h } from "../dom.js";
import { wordsPattern } from "../marks.js";
import { cardList } from "../parts/card.js";
import { filtersOf } from "../parts/filters.js";
import { heading } from "../parts/labels.js";
import { searchForm } from "../parts/search-form.js";
import { empty } from "../parts/states.js";

/**
 * @param {URLSearchParams} parameters
 * @returns {View}
 */
export function searchScreen(parameters) {
  const query = parameters.get("q") ?? "";
  const filters = filtersOf(parameters);
  const isAsked = query.trim() !== "";
  return {
    title: isAsked ? query : "Search",
    content: h(
      "div",
      { class: "stack narrow" },
      isAsked ? h("h1", { class: "unshown" }, "Search") : heading("What do your agents remember?"),
      searchForm(parameters),
      isAsked ? matches(query, parameters, filters) : newest(filters),
    ),
  };
}

/**
 * @param {string} query
 * @param {URLSearchParams} parameters
 * @param {Query} filters
 */
function matches(query, parameters, filters) {
  const match = parameters.get("match");
  /** @type {(other: string, label: string) => Child} */
  const nothing = (other, label) =>
    empty("Nothing matches", [
      isFiltered(filters) ? "Loosen the filters, or " : "Change the words, or ",
      h("a", { href: addressWith({ match: other }) }, label),
      ".",
    ]);
  if (!match) {
    const asked = { query, ...filters, prefer: parameters.get("prefer"), limit: 10 };
    return cardList("semantic", asked, nothing("near", "search for the text"), wordsPattern(query));
  }
  const whenEmpty =
    match === "exact"
      ? nothing("near", "forgive case and typos")
      : nothing("", "search by meaning");
  return cardList("verbatim", { query, match, ...filters }, whenEmpty);
}

/** @param {Query} filters */
function newest(filters) {
  const whenEmpty = isFiltered(filters)
    ? empty("No drawer fits these filters", "Loosen them to see more.")
    : empty("Nothing is remembered yet", "What your agents file will appear here.");
  return [h("h2", { class: "eyebrow" }, "Newest drawers"), cardList("drawers", filters, whenEmpty)];
}

/** @param {Query} filters */
function isFiltered(filters) {
  return Object.values(filters).some(Boolean);
}
