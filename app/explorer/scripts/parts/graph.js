// The picture of an entity's neighbours. CSS places the names, and the arrows are drawn to fit.

/** @import { Branches, Neighbour } from "./neighbours.js" */

import { addressWith } from "../address.js";
import { fill, h, svg } from "../dom.js";
import { spaced } from "../format.js";
import { neighbourTree } from "./neighbours.js";

const STATE_SUFFIXES = { current: "", past: " (ended)", future: " (not yet)" };
const FIRST_SHOWN = 6;
const SHOWN_NEXT = 20;
const GAP_PX = 3;
const INDENT_PX = 14;

/**
 * @param {string} name
 * @param {Fact[]} facts
 */
export function graph(name, facts, most = FIRST_SHOWN) {
  /** @type {{parent: HTMLElement, child: HTMLElement, neighbour: Neighbour}[]} */
  const edges = [];

  /**
   * @param {Branches} branches
   * @param {HTMLElement} parent
   * @returns {Child}
   */
  function list({ shown, leftOut }, parent) {
    const items = shown.map((neighbour) => {
      const child = node(neighbour);
      edges.push({ parent, child, neighbour });
      return h("li", {}, child, list(neighbour.beyond, child));
    });
    const more = `${leftOut.toLocaleString()} more`;
    const rest = parent === centre ? h("button", { onclick: widen }, more) : h("small", {}, more);
    return items.length > 0 && h("ul", {}, items, leftOut > 0 && h("li", {}, rest));
  }

  function widen() {
    picture.parentElement?.focus({ preventScroll: true });
    picture.replaceWith(graph(name, facts, most + SHOWN_NEXT));
  }

  const { incoming, outgoing } = neighbourTree(name, facts, most);
  const centre = h("strong", { class: "node centre", title: name }, h("bdi", {}, name));
  const arrows = svg("svg", { class: "arrows", "aria-hidden": "true" });
  const picture = h(
    "div",
    { class: "graph" },
    arrows,
    h("div", { class: "incoming" }, list(incoming, centre)),
    centre,
    h("div", { class: "outgoing" }, list(outgoing, centre)),
  );
  new ResizeObserver(() => {
    const paths = edges.map(({ parent, child, neighbour: { fact, isObject } }) =>
      svg("path", {
        class: fact.state,
        d: route(parent, child),
        [isObject ? "marker-end" : "marker-start"]: "url(#arrowhead)",
      }),
    );
    // Current facts come first in the tree, and where arrows overlap theirs should be on top.
    fill(arrows, arrowhead(), paths.reverse());
  }).observe(picture);
  return picture;
}

/** @param {Neighbour} neighbour */
function node({ name, fact, factCount }) {
  const sentence = `${fact.subject} ${spaced(fact.predicate)} ${fact.object}`;
  return h(
    "a",
    { class: `node ${fact.state}`, href: addressWith({ name }), title: sentence },
    h(
      "small",
      {},
      spaced(fact.predicate),
      STATE_SUFFIXES[fact.state],
      factCount > 1 && ` +${factCount - 1}`,
    ),
    h("bdi", {}, name),
  );
}

/**
 * A curve between names that stand side by side, or an elbow when they are stacked, as on a phone.
 * @param {HTMLElement} parent
 * @param {HTMLElement} child
 */
function route(parent, child) {
  const from = boxOf(parent);
  const to = boxOf(child);
  if (to.left > from.right || to.right < from.left) {
    const [start, end] = to.left > from.right ? [from.right, to.left] : [from.left, to.right];
    const half = (start + end) / 2;
    return `M${start} ${from.middle}C${half} ${from.middle} ${half} ${to.middle} ${end} ${to.middle}`;
  }
  const x = from.left + INDENT_PX;
  const [start, bend] = to.middle > from.middle ? [from.bottom, -10] : [from.top, 10];
  return `M${x} ${start}V${to.middle + bend}Q${x} ${to.middle} ${x + 10} ${to.middle}H${to.left}`;
}

/** @param {HTMLElement} element */
function boxOf({ offsetLeft, offsetTop, offsetWidth, offsetHeight }) {
  return {
    left: offsetLeft - GAP_PX,
    right: offsetLeft + offsetWidth + GAP_PX,
    top: offsetTop - GAP_PX,
    bottom: offsetTop + offsetHeight + GAP_PX,
    middle: offsetTop + offsetHeight / 2,
  };
}

function arrowhead() {
  const size = { viewBox: "0 0 8 8", markerWidth: 5, markerHeight: 5, refX: 7, refY: 4 };
  const attributes = { id: "arrowhead", orient: "auto-start-reverse", ...size };
  return svg("marker", attributes, svg("polygon", { points: "0,0 8,4 0,8" }));
}
