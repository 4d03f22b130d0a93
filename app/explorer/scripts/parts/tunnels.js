// Links between wings: those that someone made, and rooms of the same name.

import { addressOf } from "../address.js";
import { append, h } from "../dom.js";
import { spaced } from "../format.js";
import { icon } from "./icons.js";
import { placeLinks } from "./labels.js";
import { gradually, paged } from "./paging.js";

const ENDS_AT_ONCE = 6;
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
    query: { wing, room },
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
    gradually(h("ul"), far, farEnd, ENDS_AT_ONCE),
  );
}

/** @param {TunnelEnd} end */
function farEnd(end) {
  return h(
    "li",
    {},
    placeLinks(end),
    end.ref && h("a", { href: addressOf("drawer", { ref: end.ref }) }, "its drawer"),
    !!end.count && h("small", {}, end.count.toLocaleString()),
  );
}
