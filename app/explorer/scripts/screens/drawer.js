// One drawer: its text, where it came from, and whether it still holds.

import { addressOf, addressWith } from "../address.js";
import { ask } from "../api.js";
import { h } from "../dom.js";
import { counted, moment } from "../format.js";
import { hub, lacksEvidence, refreshStatus } from "../hub.js";
import { literalPattern } from "../marks.js";
import { icon } from "../parts/icons.js";
import { citationBadges, fileOf, placeLinks, properties } from "../parts/labels.js";
import { FIRST_PIECE, reader } from "../parts/reader.js";
import { callout, empty, loaded, notices } from "../parts/states.js";
import { surroundings } from "../parts/surroundings.js";
import { excerptOf } from "../parts/text.js";
import { placeOf } from "../refs.js";

// How much is shown before a match that lies deep in a long drawer.
const LEAD_IN = 500;
// From this length, a phone shows the details before the text.
const LONG = 1500;
const COPIED_FOR_MS = 2000;

/**
 * @param {URLSearchParams} parameters
 * @returns {View}
 */
export function drawerScreen(parameters) {
  const ref = parameters.get("ref");
  const at = Math.trunc(Number(parameters.get("at")));
  const start = at > FIRST_PIECE / 4 ? at - LEAD_IN : 0;
  const nothing = empty("No drawer is named", "Paste a ref anywhere on this page to open it.");

  async function load() {
    const [answer] = await Promise.all([
      ask("recall", { ref, start, length: FIRST_PIECE }),
      hub.status ?? refreshStatus(), // for lacksEvidence, after a reload
    ]);
    const [drawer] = answer.results;
    if (at > 0) requestAnimationFrame(showFirstMark);
    return drawer ? [notices(answer), page(drawer, parameters)] : nothing;
  }

  return { title: "Drawer", content: ref ? loaded(load) : nothing };
}

/**
 * @param {Drawer} drawer
 * @param {URLSearchParams} parameters
 */
function page(drawer, parameters) {
  const source = drawer.source ?? {};
  const { start, length } = excerptOf(drawer);
  const file = fileOf(source);
  const skipped = h(
    "div",
    { class: "foot" },
    h("span", {}, `From character ${start.toLocaleString()}, near the match`),
    h("a", { class: "button", href: addressWith({ at: null }) }, "Go to the start"),
  );
  return [
    h("h1", { class: "crumbs" }, placeLinks(placeOf(drawer.ref))),
    endedWarning(drawer),
    h(
      "div",
      { class: "drawer", "data-long": length > LONG },
      h(
        "article",
        { class: "sheet" },
        source.topic && h("h2", {}, source.topic),
        start > 0 && skipped,
        reader(drawer, literalPattern(parameters.getAll("mark"))),
      ),
      h("aside", { class: "stack" }, origin(drawer, length), refBox(drawer.ref)),
      file && source.parts !== 1 && surroundings(drawer, file, parameters.get("read")),
    ),
  ];
}

function showFirstMark() {
  document.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

/** @param {Drawer} drawer */
function endedWarning({ cited_by: facts }) {
  if (!facts?.past) return null;
  const ended = counted(facts.past, "fact that cites it has", "facts that cite it have");
  return callout("warning", [
    h("strong", {}, `${facts.current ? "Part of this" : "This"} drawer may be out of date.`),
    h("p", {}, `${ended} ended.`),
  ]);
}

/**
 * @param {Drawer} drawer
 * @param {number} length
 */
function origin(drawer, length) {
  const source = drawer.source ?? {};
  const { agent, origin_device: device, filed_at: filed, part, parts } = source;
  const file = fileOf(source);
  /** @type {(filter: string, value: string) => Child} */
  const others = (filter, value) =>
    h("a", { href: addressOf("search", { [filter]: value }) }, value);
  /** @param {Maybe<string>} stamp */
  const unlessFiled = (stamp) => stamp && stamp !== filed && moment(stamp);
  return properties([
    ["Written by", agent ? others("by_agent", agent) : (source.added_by ?? "Not recorded")],
    ["On device", device && others("by_device", device)],
    ["Written", unlessFiled(source.authored_at)],
    ["Filed", filed ? moment(filed) : "Not recorded"],
    ["Edited", unlessFiled(source.modified_at)],
    ["File", file && others("source_file", file)],
    ["Part", !!part && !!parts && parts > 1 && `${part} of ${parts}`],
    ["Lines", !!source.line_start && `${source.line_start} to ${source.line_end ?? "?"}`],
    ["Length", counted(length, "character")],
    [
      "Cited by",
      drawer.cited_by ? citationBadges(drawer) : lacksEvidence() && "This hub cannot tell",
    ],
  ]);
}

/** @param {string} ref */
function refBox(ref) {
  const shown = h("code", {}, ref);
  const label = h("span", { "aria-live": "polite" }, "Copy ref");

  async function copy() {
    try {
      await navigator.clipboard.writeText(ref);
      label.textContent = "Copied";
    } catch {
      // Browsers offer no clipboard to a page that is served over plain HTTP.
      getSelection()?.selectAllChildren(shown);
      label.textContent = "Selected: copy it now";
    }
    setTimeout(() => label.replaceChildren("Copy ref"), COPIED_FOR_MS);
  }

  return h("div", { class: "ref" }, shown, h("button", { onclick: copy }, icon("copy"), label));
}
