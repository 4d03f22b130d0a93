// The rest of a drawer's file or conversation, fetched when the reader asks for it.

import { addressOf, amendAddress } from "../address.js";
import { append, fill, h } from "../dom.js";
import { counted } from "../format.js";
import { citationBadges } from "./labels.js";
import { paged } from "./paging.js";
import { empty } from "./states.js";
import { excerptOf, marked } from "./text.js";

const MOST_SHOWN = 4000;
const EXTENTS = [
  { name: "around", label: "Read around it", query: { around: 2 } },
  { name: "all", label: "Read it all", query: { limit: 50 } },
];

/**
 * @param {Drawer} drawer
 * @param {string} file
 * @param {string | null} chosen The extent that the address names.
 */
export function surroundings(drawer, file, chosen) {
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
    fill(place, extent && thread(drawer.ref, extent.query));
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
 */
function thread(ref, extent) {
  const body = h("ol", { class: "thread" });
  /** @type {Maybe<number>} */
  let lastPart = null;

  /** @param {Drawer} drawer */
  function add(drawer) {
    const part = drawer.source?.part;
    const skipped = part && lastPart ? part - lastPart - 1 : 0;
    lastPart = part;
    append(body, [
      skipped > 0 && h("li", { class: "gap" }, `${counted(skipped, "part")} not shown`),
      passage(drawer, drawer.ref === ref),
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
 * @param {Drawer} drawer
 * @param {boolean} isOpen Whether it is the drawer that the screen is about.
 */
function passage(drawer, isOpen) {
  const excerpt = excerptOf(drawer, MOST_SHOWN);
  const name = drawer.source?.part ? `Part ${drawer.source.part}` : "A part";
  const href = addressOf("drawer", { ref: drawer.ref, read: "around" });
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
    h("div", { class: "stored", dir: "auto", "data-cut-end": isCut }, marked(excerpt.text, [])),
  );
}
