// Links between wings: those that someone made, and rooms of the same name.

import { addressOf } from "../address.js";
import { append, h } from "../dom.js";
import { spaced } from "../format.js";
import { icon } from "./icons.js";
import { placeLinks } from "./labels.js";
import { gradually, paged } from "./paging.js";
import { largestFirst } from "./sizes.js";
import { marked } from "./text.js";

const TUNNELS_AT_ONCE = 5;
const ENDS_AT_FIRST = 4;
const KINDS = new Map([
  ["explicit", "Made by an agent"],
  ["shared_room", "A room of the same name"],
]);

/**
 * @param {string} wing
 * @param {string | null} room
 */
export function tunnels(wing, room) {
  const body = h("ul", { class: "tunnels" });
  return paged({
    mode: "tunnels",
    query: { wing, room, limit: TUNNELS_AT_ONCE },
    noun: ["tunnel"],
    body,
    show: (found) =>
      append(
        body,
        found.map((each) => tunnel(each, wing)),
      ),
    whenEmpty: h("p", { class: "hint" }, "None leads from here to another wing."),
  });
}

/**
 * @param {Tunnel} tunnel
 * @param {string} wing
 */
function tunnel({ kind, label, ends }, wing) {
  const near = ends.find((end) => end.wing === wing);
  const far = ends.filter((end) => end !== near);
  const how = KINDS.get(kind) ?? spaced(kind);
  return h(
    "li",
    {},
    h("p", {}, icon("tunnel"), h("bdi", {}, label || near?.room || how)),
    h("small", {}, how, label && near && [", from ", h("bdi", {}, near.room)]),
    near && drawerAt(near),
    gradually(h("ul"), largestFirst(far), farEnd, ENDS_AT_FIRST),
  );
}

/** @param {TunnelEnd} end */
function farEnd(end) {
  return h("li", {}, placeLinks(end), drawerAt(end));
}

/** @param {TunnelEnd} end */
function drawerAt({ ref, excerpt }) {
  if (!ref) return null;
  const link = { class: "quote", href: addressOf("drawer", { ref }), dir: "auto" };
  return h("a", link, excerpt?.text.trim() ? marked(excerpt.text, []) : "Its drawer");
}
