// Shows the screen that the address names. Back returns to a screen as it was left: with the
// pages that were loaded, the scroll position and the focus.

import { currentAddress } from "./address.js";
import { cancelPending } from "./api.js";
import { fill, h } from "./dom.js";
import { empty } from "./parts/states.js";
import { browseScreen } from "./screens/browse.js";
import { diaryScreen } from "./screens/diary.js";
import { drawerScreen } from "./screens/drawer.js";
import { entityScreen } from "./screens/entity.js";
import { factsScreen } from "./screens/facts.js";
import { searchScreen } from "./screens/search.js";
import { statusScreen } from "./screens/status.js";

const MAX_VISITS_KEPT = 8;

/** @type {Map<string, (parameters: URLSearchParams) => View>} */
const SCREENS = new Map([
  ["search", searchScreen],
  ["drawer", drawerScreen],
  ["browse", browseScreen],
  ["diary", diaryScreen],
  ["facts", factsScreen],
  ["entity", entityScreen],
  ["status", statusScreen],
]);

/**
 * @typedef {object} Visit One step of the browser's history.
 * @property {string} key
 * @property {string} title
 * @property {HTMLElement} element
 * @property {number} scroll
 * @property {Element | null} focus
 */

/** @type {Visit[]} */
let kept = [];
/** @type {Visit | null} */
let showing = null;

/** @param {HTMLElement} main */
export function showScreen(main) {
  const focusedId = document.activeElement?.id;
  leave();
  const visit = kept.find(({ key }) => key === history.state) ?? newVisit();
  kept = kept.filter((other) => other !== visit);
  showing = visit;
  document.title = `${visit.title} · Explorer`;
  fill(main, visit.element);
  scrollTo(0, visit.scroll);
  // A control that changes the address is built again, and keeps the focus by its id.
  const focus = [
    visit.focus,
    focusedId && document.getElementById(focusedId),
    main.querySelector("[data-autofocus]"),
    main,
  ].find((element) => element && main.contains(element) && element.checkVisibility());
  if (focus instanceof HTMLElement) focus.focus({ preventScroll: true });
}

/** Drops all that was read with the token. */
export function forgetScreens() {
  cancelPending();
  kept = [];
  showing = null;
}

function leave() {
  cancelPending();
  if (!showing || showing.element.querySelector("[aria-busy=true], .failure, [data-live]")) return;
  // What was typed into a form belongs to the next address.
  for (const form of showing.element.querySelectorAll("form")) form.reset();
  const left = { ...showing, scroll: scrollY, focus: document.activeElement };
  kept = [...kept, left].slice(-MAX_VISITS_KEPT);
}

/** @returns {Visit} */
function newVisit() {
  const key = String(Math.random());
  history.replaceState(key, "");
  const { screen, parameters } = currentAddress();
  const { title, content } = (SCREENS.get(screen) ?? unknownScreen)(parameters);
  return { key, title, element: h("div", { class: "screen" }, content), scroll: 0, focus: null };
}

/** @returns {View} */
function unknownScreen() {
  const wayOut = h("a", { href: "#/search" }, "Go to the search");
  return { title: "No such page", content: empty("There is no such page", wayOut) };
}
