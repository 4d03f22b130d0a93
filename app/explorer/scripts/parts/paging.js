// Long lists, shown a part at a time.

import { ask } from "../api.js";
import { append, fill, h } from "../dom.js";
import { counted } from "../format.js";
import { loadInto, notices } from "./states.js";

/**
 * Follows a route's cursor when the reader asks for more.
 * @template {keyof Results} Mode
 * @param {object} list
 * @param {Mode} list.mode
 * @param {Query} list.query
 * @param {[one: string, several?: string]} list.noun
 * @param {HTMLElement} list.body Holds the results. It is hidden until there are some.
 * @param {(added: Results[Mode][], all: Results[Mode][]) => void} list.show
 * @param {Child} list.whenEmpty
 * @param {number} [list.pagesAtOnce]
 */
export function paged({ mode, query, noun, body, show, whenEmpty, pagesAtOnce = 1 }) {
  /** @type {Envelope<Results[Mode]>[]} */
  const pages = [];
  const remarks = h("div", { class: "remarks" });
  const foot = h("div", { class: "foot" });
  const cursor = () => pages.at(-1)?.next_cursor;
  let shown = 0;

  async function loadMore() {
    for (let count = 0; count < pagesAtOnce && (pages.length === 0 || cursor()); count++) {
      pages.push(await ask(mode, { ...query, cursor: cursor() }));
    }
    const all = pages.flatMap((page) => page.results);
    fill(remarks, notices(...pages));
    if (all.length === 0 && !cursor()) return whenEmpty;
    body.hidden = all.length === 0;
    show(all.slice(shown), all);
    shown = all.length;
    const tally = [
      counted(shown, ...noun),
      cursor() && " so far",
      pages.some((page) => !page.complete) && ", and some may be missing",
    ];
    return [
      h("span", { role: "status" }, tally),
      cursor() && h("button", { onclick: () => loadInto(foot, loadMore) }, "Show more"),
    ];
  }

  body.hidden = true;
  loadInto(foot, loadMore);
  return h("div", { class: "stack" }, remarks, body, foot);
}

/**
 * For items that are all at hand, but too many to draw at once.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => Child} draw
 * @param {number} atOnce
 */
export function gradually(list, items, draw, atOnce) {
  let shown = 0;
  const more = h("button", { class: "more", onclick: showMore });

  function showMore() {
    append(list, items.slice(shown, shown + atOnce).map(draw));
    shown += atOnce;
    more.textContent = `Show more (${(items.length - shown).toLocaleString()} left)`;
    more.hidden = shown >= items.length;
  }

  showMore();
  return [list, more];
}
