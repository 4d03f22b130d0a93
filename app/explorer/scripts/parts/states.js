// What any part of a screen shows while it loads, when it is empty, and when it has failed.

import { Failure } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "./icons.js";

const HEADINGS = new Map([
  ["hub_unavailable", "The hub is not answering"],
  ["hub_busy", "The hub is busy with a write"],
  ["hub_timeout", "The hub took too long"],
  ["overloaded", "The gateway has too much to do"],
  ["unreachable", "The gateway cannot be reached"],
]);
// Asking again would give the same answer.
const REFUSALS = new Map([
  ["drawer_not_found", "There is no such drawer"],
  ["withheld", "This drawer is withheld"],
  ["invalid_request", "That cannot be asked"],
  ["too_large", "That is too long to ask"],
]);

/**
 * Fills `place` with what `work` gives. A failure is shown there, with a way to try again.
 * @param {HTMLElement} place
 * @param {() => Promise<Child>} work
 */
export async function loadInto(place, work) {
  const hadFocus = place.contains(document.activeElement);
  place.ariaBusy = "true";
  fill(place, skeleton());
  // The button that was pressed is gone, and the keyboard would start again from the top.
  if (hadFocus) {
    place.tabIndex = -1;
    place.focus({ preventScroll: true });
  }
  try {
    fill(place, await work());
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    fill(
      place,
      failure(error, () => loadInto(place, work)),
    );
    if (!(error instanceof Failure)) reportError(error);
  }
  place.ariaBusy = null;
}

/** @param {() => Promise<Child>} work */
export function loaded(work) {
  const place = h("div", { class: "stack" });
  loadInto(place, work);
  return place;
}

/**
 * @param {string} heading
 * @param {Child} advice
 */
export function empty(heading, advice) {
  return h(
    "div",
    { class: "empty", role: "status" },
    icon("drawer"),
    h("h2", {}, heading),
    h("p", {}, advice),
  );
}

/**
 * @param {unknown} error
 * @param {() => void} retry
 */
export function failure(error, retry) {
  const { code, message } =
    error instanceof Failure
      ? error
      : { code: "", message: "The explorer has a fault. The browser's console has the details." };
  return h(
    "div",
    { class: "failure", role: "alert" },
    icon("warning"),
    h("h2", {}, HEADINGS.get(code) ?? REFUSALS.get(code) ?? "That did not work"),
    h("p", {}, message),
    !REFUSALS.has(code) && h("button", { onclick: retry }, "Try again"),
  );
}

/**
 * What the pages of an answer say about themselves.
 * @param {Envelope<unknown>[]} pages
 */
export function notices(...pages) {
  // `excerpted` tells a program how to read on. Here a cut text ends in "…" and links to the rest.
  const forPeople = pages
    .flatMap((page) => page.notices)
    .filter(({ code }) => code !== "excerpted");
  const messages = new Set(forPeople.map(({ message }) => message));
  const incomplete = pages.some((page) => !page.complete);
  if (messages.size === 0 && !incomplete) return null;
  return callout(incomplete ? "warning" : "info", [
    incomplete && h("strong", {}, "This answer may be incomplete."),
    Array.from(messages, (message) => h("p", {}, message)),
  ]);
}

/**
 * @param {"warning" | "info"} kind
 * @param {Child} content
 */
export function callout(kind, content) {
  return h("div", { class: `callout ${kind}`, role: "status" }, icon(kind), h("div", {}, content));
}

function skeleton() {
  const attributes = { class: "skeleton", role: "status", "aria-label": "Loading" };
  return h("div", attributes, h("span"), h("span"), h("span"));
}
