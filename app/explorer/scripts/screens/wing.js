// One wing, or one room of it: the rooms by size, the newest drawers, and the tunnels.

import { addressOf } from "../address.js";
import { ask } from "../api.js";
import { h } from "../dom.js";
import { cardList } from "../parts/card.js";
import { icon } from "../parts/icons.js";
import { hueOf, placeLinks } from "../parts/labels.js";
import { gradually } from "../parts/paging.js";
import { largestFirst, sizeRow } from "../parts/sizes.js";
import { empty, loaded, notices } from "../parts/states.js";
import { tunnels } from "../parts/tunnels.js";

const ROOMS_AT_FIRST = 12;

/**
 * @param {string} wing
 * @param {string | null} room
 * @returns {View}
 */
export function wingScreen(wing, room) {
  async function load() {
    const answer = await ask("wings", { wing });
    const [found] = answer.results;
    const wayOut = h("a", { href: "#/browse" }, "See all the wings");
    return [notices(answer), found ? page(found, room) : empty("There is no such wing", wayOut)];
  }

  return { title: room ? `${wing} / ${room}` : wing, content: loaded(load) };
}

/**
 * @param {Wing} found
 * @param {string | null} room
 */
function page(found, room) {
  const { wing } = found;
  const searchHere = addressOf("search", { wing, room });
  const nothing = empty("No drawers to show", "They may have been moved, deleted or withheld.");
  return [
    h(
      "div",
      { class: "toolbar" },
      h("h1", { class: "crumbs" }, placeLinks({ wing, room })),
      h("a", { class: "button", href: searchHere }, icon("search"), "Search here"),
    ),
    h(
      "div",
      { class: "wing-page", "--hue": hueOf(wing) },
      section("Rooms", roomList(found, room)),
      section("Tunnels", tunnels(wing, room)),
      section("Newest first", cardList("drawers", { wing, room }, nothing)),
    ),
  ];
}

/**
 * @param {Wing} wing
 * @param {string | null} chosen
 */
function roomList({ wing, count: outOf, rooms }, chosen) {
  /** @param {{room: string | null, count: number}} item */
  function row({ room, count }) {
    const href = addressOf("browse", { wing, room });
    const link = { href, "aria-current": room === chosen && "true" };
    return sizeRow({ name: room ?? "All rooms", count, outOf }, link);
  }

  const items = [{ room: null, count: outOf }, ...largestFirst(rooms)];
  return gradually(h("ul", { class: "sizes" }), items, row, ROOMS_AT_FIRST);
}

/**
 * @param {string} title
 * @param {Child} content
 */
function section(title, content) {
  return h("section", { class: "stack" }, h("h2", { class: "eyebrow" }, title), content);
}
