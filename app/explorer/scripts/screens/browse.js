// All the wings with their sizes, or one wing with its rooms, drawers and tunnels.

import { addressOf, amendAddress } from "../address.js";
import { ask, everyWing } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { cardList } from "../parts/card.js";
import { input } from "../parts/controls.js";
import { floorPlan, largestFirst, total, WINGS_DRAWN } from "../parts/floor-plan.js";
import { icon } from "../parts/icons.js";
import { heading, hueOf, placeLinks } from "../parts/labels.js";
import { gradually } from "../parts/paging.js";
import { empty, loaded, notices } from "../parts/states.js";
import { tunnels } from "../parts/tunnels.js";

const WINGS_AT_ONCE = 60;
const ROOMS_AT_ONCE = 12;

/**
 * @param {URLSearchParams} parameters
 * @returns {View}
 */
export function browseScreen(parameters) {
  const wing = parameters.get("wing");
  const room = parameters.get("room");
  if (!wing) return { title: "Browse", content: loaded(palace) };
  return { title: room ? `${wing} / ${room}` : wing, content: loaded(() => oneWing(wing, room)) };
}

async function palace() {
  const answer = await everyWing();
  const wings = largestFirst(answer.results);
  if (wings.length === 0) {
    return [notices(answer), empty("There are no wings", "None exists yet that you may see.")];
  }
  const drawn = wings.length > WINGS_DRAWN ? ` The plan has the largest ${WINGS_DRAWN}.` : "";
  const size = `${counted(total(wings), "drawer")} in ${counted(wings.length, "wing")}.`;
  return [
    heading("The palace", size + drawn),
    notices(answer),
    floorPlan(wings),
    wingList(wings),
    h("p", { class: "hint" }, "A long drawer counts once for each piece that it is stored in."),
  ];
}

/** @param {Wing[]} wings */
function wingList(wings) {
  const list = h("div", { class: "stack" });
  const box = input("find", {
    type: "search",
    placeholder: "Find a wing",
    "aria-label": "Find a wing",
  });
  const largest = wings[0]?.count ?? 1;
  /** @param {string} name */
  const plain = (name) =>
    name
      .normalize()
      .toLowerCase()
      .replace(/[-_\s]/g, "");

  /** @param {Wing} wing */
  function row({ wing, count, rooms }) {
    const attributes = {
      href: addressOf("browse", { wing }),
      "--hue": hueOf(wing),
      "data-stop": true,
    };
    return sizeRow(attributes, wing, count, largest, counted(rooms.length, "room"));
  }

  function show() {
    const found = wings.filter(({ wing }) => plain(wing).includes(plain(box.value)));
    if (found.length === 0) fill(list, empty("No wing has that in its name", "Try fewer letters."));
    else fill(list, gradually(h("ul", { class: "sizes wings" }), found, row, WINGS_AT_ONCE));
  }

  box.addEventListener("input", show);
  box.addEventListener("change", () => amendAddress({ find: box.value }));
  show();
  return [h("div", { class: "toolbar" }, h("h2", {}, "Wings"), box), list];
}

/**
 * @param {string} asked
 * @param {string | null} room
 */
async function oneWing(asked, room) {
  const answer = await ask("wings", { wing: asked });
  const [found] = answer.results;
  if (!found) {
    const wayOut = h("a", { href: "#/browse" }, "See all the wings");
    return [notices(answer), empty("There is no such wing", wayOut)];
  }
  const { wing } = found;
  const title = room
    ? placeLinks({ wing, room })
    : h("span", { class: "place", "--hue": hueOf(wing) }, h("bdi", { class: "wing" }, wing));
  const searchHere = addressOf("search", { wing, room });
  return [
    h(
      "div",
      { class: "toolbar" },
      h("h1", { class: "crumbs" }, title),
      h("a", { class: "button", href: searchHere }, icon("search"), "Search here"),
    ),
    notices(answer),
    h(
      "div",
      { class: "wing-page", "--hue": hueOf(wing) },
      section("Rooms", roomList(found, room)),
      section(
        "Newest first",
        cardList(
          "drawers",
          { wing, room },
          empty("No drawers here", "Any there were are gone or withheld."),
        ),
      ),
      section("Tunnels", tunnels(wing, room)),
    ),
  ];
}

/**
 * @param {Wing} wing
 * @param {string | null} chosen
 */
function roomList({ wing, count, rooms }, chosen) {
  /** @param {{room: string | null, count: number}} item */
  function row({ room, count: size }) {
    const href = addressOf("browse", { wing, room });
    return sizeRow(
      { href, "aria-current": room === chosen && "true" },
      room ?? "All rooms",
      size,
      count,
    );
  }
  const items = [{ room: null, count }, ...largestFirst(rooms)];
  return gradually(h("ul", { class: "sizes" }), items, row, ROOMS_AT_ONCE);
}

/**
 * @param {Attributes} link
 * @param {string} name
 * @param {number} count
 * @param {number} full The count that would fill the bar.
 */
function sizeRow(link, name, count, full, note = "") {
  return h(
    "li",
    {},
    h(
      "a",
      { ...link, "--share": count / full },
      h("bdi", {}, name),
      note && h("small", {}, note),
      h("span", {}, count.toLocaleString()),
    ),
  );
}

/**
 * @param {string} title
 * @param {Child} content
 */
function section(title, content) {
  return h("section", { class: "stack" }, h("h2", { class: "eyebrow" }, title), content);
}
