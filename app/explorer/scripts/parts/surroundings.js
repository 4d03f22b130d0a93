// The rest of a drawer's file or conversation, fetched when the reader asks for it.

import { addressOf, amendAddress } from "../address.js";
import { append, fill, h } from "../dom.js";
import { counted } from "../format.js";
import { literalPattern, spansOf } from "../marks.js";
import { pinnedRef } from "../refs.js";
import { citationBadges } from "./labels.js";
import { paged } from "./paging.js";
import { empty } from "./states.js";
import { excerptOf, marked } from "./text.js";

const MOST_SHOWN = 4000;
// Mining repeats the end of each part at the start of the next. A shorter match may be chance.
const SHORTEST_OVERLAP = 20;
const EXTENTS = [
  { name: "around", label: "Read around it", query: { around: 2 } },
  { name: "all", label: "Read it all", query: { limit: 50 } },
];

/**
 * @param {Drawer} drawer
 * @param {string} file
 * @param {URLSearchParams} parameters
 */
export function surroundings(drawer, file, parameters) {
  let chosen = parameters.get("read");
  const place = h("div");
  const buttons = EXTENTS.map(({ name, label }) =>
    h("button", { value: name, onclick: () => toggle(name) }, label),
  );

  /** @param {string} name */
  function toggle(name) {
    chosen = chosen === name ? null : name;
    amendAddress({ read: chosen });
    show();
  }

  function show() {
    for (const button of buttons) button.ariaPressed = String(button.value === chosen);
    const extent = EXTENTS.find(({ name }) => name === chosen);
    fill(place, extent && thread(drawer.ref, extent.query, parameters.getAll("mark")));
  }

  show();
  return h(
    "section",
    { class: "stack" },
    h(
      "div",
      { class: "toolbar" },
      h("h2", {}, "The rest of ", h("bdi", {}, file)),
      h("div", { class: "switcher" }, buttons),
    ),
    place,
  );
}

/**
 * @param {string} ref
 * @param {Query} extent
 * @param {string[]} marks
 */
function thread(ref, extent, marks) {
  const body = h("ol", { class: "thread" });
  /** @type {Maybe<number>} */
  let lastPart = null;
  let lastText = "";

  /** @param {Drawer} drawer */
  function add(drawer) {
    const part = drawer.source?.part;
    const skipped = part && lastPart ? part - lastPart - 1 : 0;
    const excerpt = excerptOf(drawer, MOST_SHOWN);
    const text = skipped > 0 ? excerpt.text : withoutOverlap(lastText, excerpt.text);
    lastPart = part;
    lastText = excerpt.text;
    append(body, [
      skipped > 0 && h("li", { class: "gap" }, `${counted(skipped, "part")} not shown`),
      passage(drawer, { ...excerpt, text }, drawer.ref === ref, marks),
    ]);
  }

  return paged({
    mode: "source",
    query: { ref, ...extent, view: "compact" },
    noun: ["part"],
    body,
    show: (drawers) => drawers.forEach(add),
    whenEmpty: empty("Nothing more of it was found", "The file may have been mined again."),
  });
}

/**
 * @param {string} before
 * @param {string} text
 */
function withoutOverlap(before, text) {
  for (
    let length = Math.min(before.length, text.length - 1);
    length >= SHORTEST_OVERLAP;
    length--
  ) {
    if (before.endsWith(text.slice(0, length))) return text.slice(length).trimStart();
  }
  return text;
}

/**
 * @param {Drawer} drawer
 * @param {Excerpt} excerpt
 * @param {boolean} isOpen Whether it is the drawer that the screen is about.
 * @param {string[]} marks
 */
function passage(drawer, excerpt, isOpen, marks) {
  const spans = spansOf(excerpt.text, literalPattern(marks));
  const name = drawer.source?.part ? `Part ${drawer.source.part}` : "A part";
  const href = addressOf("drawer", { ref: pinnedRef(drawer), read: "around", mark: marks });
  const isCut = excerpt.end < excerpt.length;
  return h(
    "li",
    { "aria-current": isOpen && "true" },
    h(
      "header",
      {},
      isOpen ? `${name}, this drawer` : h("a", { href, "data-stop": true }, name),
      citationBadges(drawer),
    ),
    h("div", { class: "stored", dir: "auto", "data-cut-end": isCut }, marked(excerpt.text, spans)),
  );
}
