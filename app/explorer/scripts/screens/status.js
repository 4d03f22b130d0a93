// The hub's state, the palace's size, and what the token may see. It keeps itself current.

import { go } from "../address.js";
import { h } from "../dom.js";
import { health, hub, refreshStatus } from "../hub.js";
import { heading, properties } from "../parts/labels.js";
import { live } from "../parts/live.js";
import { palaceSize } from "../parts/palace-size.js";
import { callout, failure } from "../parts/states.js";
import { forPeople } from "../wording.js";

// Counting can be slow on a hub without the extension, so the page rests this much longer.
const REST_AFTER_COUNTING = 10;
const INDEX_STATES = {
  ready: "Ready",
  building: "Being built. Until then, the hub ranks searches itself.",
  off: "Off. The hub ranks searches itself.",
};
const KEYS = /** @type {[string, string][]} */ ([
  ["/", "Search"],
  ["j", "Next result"],
  ["k", "Previous result"],
  ["Enter", "Open it"],
]);

/** @returns {View} */
export function statusScreen() {
  const parts = [heading("Status"), live(palaceSize, REST_AFTER_COUNTING), live(report)];
  return { title: "Status", content: h("div", { class: "stack" }, parts) };
}

async function report() {
  await refreshStatus();
  const { caller, outage } = hub;
  const status = outage ? null : hub.status;
  return [
    outage && failure(outage, () => go(location.hash)),
    status?.hub.problems.map((problem) => callout("warning", problem)),
    h(
      "div",
      { class: "panels" },
      status && panel("The hub", hubRows(status)),
      caller && panel("You", callerRows(caller, hub.status?.access)),
      status && panel("What this hub can do", limits(status)),
      panel("Keys", [
        h(
          "ul",
          { class: "keys" },
          KEYS.map(([key, effect]) => h("li", {}, h("kbd", {}, key), effect)),
        ),
        h("p", { class: "hint" }, "Paste a ref anywhere to open its drawer."),
      ]),
    ),
  ];
}

/** @param {Status} status */
function hubRows({ hub: { version, extension, index, busy }, gateway_version }) {
  const { tone, label } = health();
  return properties([
    ["State", h("span", { class: `health ${tone}` }, label)],
    ["Writing", busy && "A write is running. Some reads may wait for it."],
    ["MemPalace", version ?? "Unknown"],
    ["Extension", extension ?? "Not running"],
    ["Search index", INDEX_STATES[index]],
    ["Gateway", gateway_version],
  ]);
}

/**
 * @param {Provenance} caller
 * @param {Access | undefined} access
 */
function callerRows({ trust, device, agent, primary }, access) {
  const otherwise = access?.limited ? "All but the private ones" : "All";
  const hidden = access?.unsourced_facts === "hidden";
  return properties([
    ["Palace", primary],
    ["Token", trust === "verified" ? "A device token" : "The shared token"],
    ["Logged as", device ? `${agent} on ${device}` : agent],
    ["Wings seen", access && (access.token_wings?.join(", ") ?? otherwise)],
    ["Narrowed to", access?.header_wings?.join(", ")],
    ["Facts seen", access && (hidden ? "Those whose source drawer you may see" : "All")],
  ]);
}

/** @param {Status} status */
function limits({ modes }) {
  const partial = Object.entries(modes).filter(([, { support }]) => support !== "full");
  if (partial.length === 0) return h("p", {}, "Every kind of read works in full.");
  return properties(partial.map(([mode, { limits }]) => [mode, limits.map(forPeople).join(" ")]));
}

/**
 * @param {string} title
 * @param {Child} content
 */
function panel(title, content) {
  return h("section", { class: "sheet stack" }, h("h2", {}, title), content);
}
