// The arrows in the picture of an entity. CSS places the names, and these are drawn to fit.

import { svg } from "../dom.js";

const GAP_PX = 3;
const BEND_PX = 10;
const INDENT_PX = 14;
const DETOUR_PX = 18;

/**
 * @typedef {object} Edge
 * @property {HTMLElement} near The end that comes first in the tree.
 * @property {HTMLElement} far
 * @property {FactState} state
 * @property {boolean} pointsAway Whether it points from the near end to the far one.
 * @property {boolean} isBranch Whether the tree's layout has left room for it.
 */

/** @param {Edge[]} edges */
export function arrows(edges) {
  const paths = edges.map((edge) =>
    svg("path", {
      class: edge.state,
      d: route(edge),
      [edge.pointsAway ? "marker-end" : "marker-start"]: "url(#arrowhead)",
    }),
  );
  // Current facts come first, and where arrows overlap theirs should be on top.
  return [arrowhead(), paths.reverse()];
}

/**
 * Names that stand side by side get a curve. Of those above each other, a branch gets an elbow, as
 * on a phone, and any other link bends round their right.
 * @param {Edge} edge
 */
function route({ near, far, isBranch }) {
  const [from, to] = [boxOf(near), boxOf(far)];
  // Other links leave and arrive below the branches, so that their heads can be told apart.
  const [y1, y2] = isBranch ? [from.middle, to.middle] : [from.middle + 10, to.middle + 10];
  if (to.left > from.right || to.right < from.left) {
    const [start, end] = to.left > from.right ? [from.right, to.left] : [from.left, to.right];
    const half = (start + end) / 2;
    return `M${start} ${y1}C${half} ${y1} ${half} ${y2} ${end} ${y2}`;
  }
  const bend = y2 > y1 ? BEND_PX : -BEND_PX;
  if (isBranch) {
    const [x, start] = [from.left + INDENT_PX, y2 > y1 ? from.bottom : from.top];
    return `M${x} ${start}V${y2 - bend}Q${x} ${y2} ${x + BEND_PX} ${y2}H${to.left}`;
  }
  const x = Math.max(from.right, to.right) + DETOUR_PX;
  const out = `M${from.right} ${y1}H${x - BEND_PX}Q${x} ${y1} ${x} ${y1 + bend}`;
  return `${out}V${y2 - bend}Q${x} ${y2} ${x - BEND_PX} ${y2}H${to.right}`;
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
