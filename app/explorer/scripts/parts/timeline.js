// Facts as bars on a time axis. A bar knows only its own dates and CSS scales it, so that adding
// facts never draws the earlier ones again.

import { addressOf } from "../address.js";
import { fill, h } from "../dom.js";
import { counted, day, moment, spaced } from "../format.js";
import { lacksEvidence } from "../hub.js";
import { card } from "./card.js";
import { properties, stateBadge } from "./labels.js";
import { extentOf, lifetime, ticksOf, today } from "./time-axis.js";

const STATE_NAMES = { current: "Current", past: "Ended", future: "Not yet" };
const ROWS_IN_GROUP = 50;

export function timeline() {
  const axis = h("div", { class: "axis", "aria-hidden": "true" });
  const element = h("div", { class: "timeline", "--today": today() }, axis);

  /**
   * @param {Fact[]} added
   * @param {Fact[]} all
   */
  function show(added, all) {
    const extent = extentOf(all);
    element.style.setProperty("--start", String(extent.start));
    element.style.setProperty("--length", String(extent.length));
    const ticks = ticksOf(extent).map(({ time, label }) => h("span", { "--time": time }, label));
    fill(axis, h("div", {}, ticks, h("b", { "--time": today() }, "today")));
    for (let first = 0; first < added.length; first += ROWS_IN_GROUP) {
      const rows = added.slice(first, first + ROWS_IN_GROUP).map(row);
      element.append(h("div", { class: "rows", "--rows": rows.length }, rows));
    }
  }

  return { element, show };
}

/** @param {Fact} fact */
function row(fact) {
  const { from, to } = lifetime(fact);
  const ends = { "data-open-start": from === null, "data-open-end": to === null };
  const bar = h("span", { class: "bar", "--from": from, "--to": to, ...ends });
  const hops = fact.hops ?? 1;
  const summary = h(
    "summary",
    { "data-stop": true },
    h(
      "span",
      { class: "statement" },
      h("span", {}, sentence(fact)),
      h(
        "small",
        {},
        stateBadge(fact.state, STATE_NAMES[fact.state]),
        period(fact),
        hops > 1 && ` · ${counted(hops, "step")} away`,
      ),
    ),
    h("span", { class: "track" }, bar),
  );
  const element = h("details", { class: `fact ${fact.state}` }, summary);
  element.addEventListener("toggle", () => element.append(evidence(fact)), { once: true });
  return element;
}

/** @param {Fact} fact */
function sentence({ subject, predicate, object }) {
  return [h("bdi", {}, subject), " ", h("i", {}, spaced(predicate)), " ", h("bdi", {}, object)];
}

/** @param {Fact} fact */
function period({ valid_from: from, valid_to: to, state }) {
  if (from && to) return from === to ? day(from) : `${day(from)} to ${day(to)}`;
  if (from) return `${state === "future" ? "from" : "since"} ${day(from)}`;
  return to ? `until ${day(to)}` : "undated";
}

/** @param {Fact} fact */
function evidence(fact) {
  /** @param {string} name */
  const entityLink = (name) => h("a", { href: addressOf("entity", { name }) }, name);
  const whyNone = lacksEvidence()
    ? "This hub cannot give evidence: it runs without the gateway's extension."
    : "No evidence: it names no drawer, or none that can be served.";
  const confidence = fact.confidence ?? 1;
  return h(
    "div",
    { class: "evidence" },
    fact.evidence ? card(fact.evidence) : h("p", { class: "hint" }, whyNone),
    properties([
      ["Subject", entityLink(fact.subject)],
      ["Object", entityLink(fact.object)],
      ["From", fact.valid_from && moment(fact.valid_from)],
      ["To", fact.valid_to && moment(fact.valid_to)],
      ["Confidence", confidence < 1 && `${Math.round(confidence * 100)}%`],
      ["File", fact.source_file],
    ]),
  );
}
