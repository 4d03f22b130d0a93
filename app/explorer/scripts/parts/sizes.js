// Wings and rooms by size.

import { h } from "../dom.js";

/**
 * @template {{count: number}} Item
 * @param {Item[]} items
 */
export function largestFirst(items) {
  return items.toSorted((a, b) => b.count - a.count);
}

export function piecesHint() {
  const why = "This hub counts a long drawer once for each piece that it is stored in.";
  return h("p", { class: "hint" }, why);
}

/**
 * A link with a bar under it.
 * @param {{name: string, count: number, outOf: number, note?: string}} size
 * @param {Attributes} link
 */
export function sizeRow({ name, count, outOf, note }, link) {
  const content = [
    h("bdi", {}, name),
    note && h("small", {}, note),
    h("span", {}, count.toLocaleString()),
  ];
  return h("li", {}, h("a", { ...link, "--share": count / outOf }, content));
}
