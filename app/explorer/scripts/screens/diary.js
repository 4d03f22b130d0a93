// Diary entries by day: everyone's, or one agent's.

import { addressOf, go } from "../address.js";
import { append, fill, h } from "../dom.js";
import { day } from "../format.js";
import { card } from "../parts/card.js";
import { form, input } from "../parts/controls.js";
import { heading } from "../parts/labels.js";
import { paged } from "../parts/paging.js";
import { empty } from "../parts/states.js";

const ENTRIES_AT_ONCE = 30;

/**
 * @param {URLSearchParams} parameters
 * @returns {View}
 */
export function diaryScreen(parameters) {
  const agent = (parameters.get("agent") ?? "").trim().toLowerCase();
  const title = agent ? `The diary of ${agent}` : "Diaries";
  const writers = h("nav", { class: "chips", "aria-label": "Writers" });
  const body = h("div", { class: "stack diary" });
  let lastDay = "";

  /**
   * @param {Drawer[]} added
   * @param {Drawer[]} all
   */
  function show(added, all) {
    for (const entry of added) {
      const filed = entry.source?.filed_at;
      const itsDay = filed ? day(filed) : "Undated";
      append(body, [itsDay !== lastDay && h("h2", { class: "eyebrow" }, itsDay), card(entry)]);
      lastDay = itsDay;
    }
    showWriters(all.map((entry) => entry.source?.agent ?? ""));
  }

  /**
   * No route lists who keeps a diary, so these are the writers of the entries that are loaded.
   * @param {string[]} names
   */
  function showWriters(names) {
    const known = new Set(["", agent, ...names.map((name) => name.toLowerCase())]);
    const links = Array.from(known, (name) => {
      const href = addressOf("diary", { agent: name });
      return h("a", { href, "aria-current": name === agent && "true" }, name || "Everyone");
    });
    fill(writers, links);
  }

  const query = agent
    ? { agent_name: agent, last_n: ENTRIES_AT_ONCE }
    : { room: "diary", limit: ENTRIES_AT_ONCE };
  const entries = paged({
    mode: agent ? "diary" : "drawers",
    query: { ...query, view: "compact" },
    noun: ["entry", "entries"],
    body,
    show,
    whenEmpty: empty("No diary entries", "Agents write them to hand work over to a later session."),
  });
  const lookUp = form(
    {},
    (values) => go(addressOf("diary", values)),
    input("agent", { type: "search", placeholder: "Another agent", "aria-label": "Agent" }),
  );
  showWriters([]);
  return {
    title,
    content: h(
      "div",
      { class: "stack narrow" },
      heading(title, "What agents noted down for themselves, newest first."),
      h("div", { class: "toolbar" }, writers, lookUp),
      entries,
    ),
  };
}
