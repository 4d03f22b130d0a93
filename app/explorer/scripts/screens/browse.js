// All the wings, as a plan and as a list.

import { addressOf, amendAddress } from "../address.js";
import { total, wingSizes } from "../counts.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { input } from "../parts/controls.js";
import { floorPlan, WINGS_DRAWN } from "../parts/floor-plan.js";
import { heading, hueOf } from "../parts/labels.js";
import { gradually } from "../parts/paging.js";
import { largestFirst, piecesHint, sizeRow } from "../parts/sizes.js";
import { empty, loaded, notices } from "../parts/states.js";
import { wingScreen } from "./wing.js";

const WINGS_AT_FIRST = 60;

/**
 * @param {URLSearchParams} parameters
 * @returns {View}
 */
export function browseScreen(parameters) {
  const wing = parameters.get("wing");
  if (wing) return wingScreen(wing, parameters);
  return { title: "Browse", content: loaded(palace) };
}

async function palace() {
  const answer = await wingSizes();
  const wings = largestFirst(answer.results);
  if (wings.length === 0) {
    return [notices(answer), empty("There are no wings", "None exists yet that you may see.")];
  }
  const size = `${counted(total(wings), answer.inPieces ? "stored piece" : "drawer")} in ${counted(wings.length, "wing")}.`;
  const drawn = wings.length > WINGS_DRAWN && ` The plan has the largest ${WINGS_DRAWN}.`;
  return [
    heading("The palace", [size, drawn]),
    notices(answer),
    floorPlan(wings),
    wingList(wings),
    answer.inPieces && piecesHint(),
  ];
}

/** @param {Wing[]} wings Largest first. */
function wingList(wings) {
  const list = h("div", { class: "stack" });
  const label = "Find a wing";
  const box = input("find", { type: "search", placeholder: label, "aria-label": label });
  const outOf = wings[0]?.count ?? 1;

  /** @param {Wing} wing */
  function row({ wing, count, rooms }) {
    const link = { href: addressOf("browse", { wing }), "--hue": hueOf(wing), "data-stop": true };
    return sizeRow({ name: wing, count, outOf, note: counted(rooms.length, "room") }, link);
  }

  function show() {
    const found = wings.filter(({ wing }) => simplified(wing).includes(simplified(box.value)));
    if (found.length === 0) fill(list, empty("No wing has that in its name", "Try fewer letters."));
    else fill(list, gradually(h("ul", { class: "sizes wings" }), found, row, WINGS_AT_FIRST));
  }

  box.addEventListener("input", () => {
    show();
    amendAddress({ find: box.value });
  });
  show();
  return [h("div", { class: "toolbar" }, h("h2", {}, "Wings"), box), list];
}

/**
 * Removes what the gateway ignores in a name: case, `-`, `_` and space.
 * @param {string} name
 */
function simplified(name) {
  const lowered = name.normalize().toLowerCase();
  return lowered.replace(/[-_\s]/g, "");
}
