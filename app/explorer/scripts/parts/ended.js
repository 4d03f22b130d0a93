// The warning on a drawer whose facts have ended: which they are, and what replaced them.

import { addressOf } from "../address.js";
import { ask, everyPage } from "../api.js";
import { h } from "../dom.js";
import { gradually } from "./paging.js";
import { factLine } from "./statements.js";
import { callout, loaded, notices } from "./states.js";
import { excerptOf, marked } from "./text.js";

const FACTS_AT_FIRST = 3;

/** @param {Drawer} drawer */
export function endedWarning({ ref, cited_by: facts }) {
  if (!facts?.past) return null;
  return callout("warning", [
    h("strong", {}, `${facts.current ? "Part of this" : "This"} drawer may be out of date.`),
    loaded(() => endedFacts(ref)),
  ]);
}

/** @param {string} ref */
async function endedFacts(ref) {
  const answer = await everyPage("temporal", { ref, order: "newest", view: "preview" });
  const ended = answer.results.filter(({ state }) => state === "past");
  return [gradually(h("ul", { class: "ended" }), ended, row, FACTS_AT_FIRST), notices(answer)];
}

/** @param {Fact} fact */
function row(fact) {
  const successor = fact.superseded_by;
  const evidence = successor?.ref;
  return h(
    "li",
    {},
    h("p", {}, "Ended: ", factLine(fact)),
    successor
      ? h("p", {}, "Replaced by: ", factLine(successor, evidence))
      : h("p", {}, "No fact that you can see has replaced it."),
    evidence && loaded(() => quotation(evidence)),
  );
}

/** @param {string} ref */
async function quotation(ref) {
  const [drawer] = (await ask("recall", { ref, view: "preview" })).results;
  const link = { class: "quote", href: addressOf("drawer", { ref }), dir: "auto" };
  return drawer && h("a", link, marked(excerptOf(drawer).text, []));
}
