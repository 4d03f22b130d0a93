// The drawers that hold the very same text. Searches show them as one.

import { ask, everyPage } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { pinOf } from "../refs.js";
import { card } from "./card.js";
import { gradually } from "./paging.js";
import { loaded, notices } from "./states.js";
import { excerptOf } from "./text.js";

const LONGEST_NEEDLE = 1000;
const CARDS_AT_FIRST = 20;
const MOST_REPLAYS = 20;

/** @param {Drawer} drawer With its first piece. */
export function copiesOf(drawer) {
  const search = { query: excerptOf(drawer, LONGEST_NEEDLE).text, limit: 100 };
  /** @param {Drawer} other */
  const isCopy = (other) => pinOf(other) === pinOf(drawer);

  /**
   * A diary entry that a machine has replayed is listed only as its earliest copy in the range of
   * time. So each further copy is found by starting the range just after the one before.
   * @param {Drawer} first
   */
  async function withReplays(first) {
    const found = [first];
    /** @type {Drawer | undefined} */
    let last = first;
    while (last?.source?.filed_at && (last.copies ?? 1) > 1 && found.length < MOST_REPLAYS) {
      const since = new Date(Date.parse(last.source.filed_at) + 1).toISOString();
      const { wing, agent: by_agent } = last.source;
      /** @type {Drawer[]} */
      const later = (await ask("verbatim", { ...search, wing, by_agent, since })).results;
      last = later.find(isCopy);
      if (last) found.push(last);
    }
    return found;
  }

  async function load() {
    const answer = await everyPage("verbatim", search);
    const copies = (await Promise.all(answer.results.filter(isCopy).map(withReplays))).flat();
    /** @param {Drawer} copy */
    const draw = (copy) => card({ ...copy, spans: [], copies: 1 }, { clock: "filed" });
    return [
      h("h2", {}, `${counted(copies.length, "drawer has", "drawers have")} this text`),
      notices(answer),
      gradually(h("div", { class: "stack" }), copies, draw, CARDS_AT_FIRST),
    ];
  }

  return h("section", { class: "copies" }, loaded(load));
}
