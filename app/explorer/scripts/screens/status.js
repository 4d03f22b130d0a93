// The hub's state, and what the token may see.

import { go } from "../address.js";
import { h } from "../dom.js";
import { health, hub, refreshStatus } from "../hub.js";
import { heading, properties } from "../parts/labels.js";
import { callout, failure, loaded } from "../parts/states.js";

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
  // `data-live` has Back load it again.
  const attributes = { class: "stack", "data-live": true };
  return { title: "Status", content: h("div", attributes, heading("Status"), loaded(report)) };
}

async function report() {
  await refreshStatus();
  const { status, caller, outage } = hub;
  return [
    outage && failure(outage, () => go(location.hash)),
    !outage && status?.hub.problems.map((problem) => callout("warning", problem)),
    h(
      "div",
      { class: "panels" },
      status && !outage && panel("The hub", hubRows(status)),
      caller && panel("You", callerRows(caller, status?.access)),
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
    ["Wings", access && (access.token_wings?.join(", ") ?? otherwise)],
    ["Narrowed to", access?.header_wings?.join(", ")],
    ["Facts", access && (hidden ? "Those whose source drawer you may see" : "All")],
  ]);
}

/** @param {Status} status */
function limits({ modes }) {
  const partial = Object.entries(modes).filter(([, { support }]) => support !== "full");
  if (partial.length === 0) return h("p", {}, "Every kind of read works in full.");
  return properties(partial.map(([mode, { limits }]) => [mode, limits.join(" ")]));
}

/**
 * @param {string} title
 * @param {Child} content
 */
function panel(title, content) {
  return h("section", { class: "sheet stack" }, h("h2", {}, title), content);
}
