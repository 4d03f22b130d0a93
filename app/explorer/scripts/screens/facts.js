// The way into the knowledge graph: its facts, and the entities that they name.

import { addressOf, go } from "../address.js";
import { fill, h } from "../dom.js";
import { form, input, switcher } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { heading } from "../parts/labels.js";
import { entityKey } from "../parts/neighbours.js";
import { paged } from "../parts/paging.js";
import { empty } from "../parts/states.js";
import { timeline } from "../parts/timeline.js";

const ENTITIES_SHOWN = 16;

/**
 * @param {URLSearchParams} parameters
 * @returns {View}
 */
export function factsScreen(parameters) {
  const since = parameters.get("changed");
  const entities = h("nav", { class: "chips entities", "aria-label": "Entities" });
  const bars = timeline();
  const facts = paged({
    mode: "temporal",
    query: { since, only: since && "changes", view: "preview" },
    noun: ["fact"],
    body: h("div", { class: "stack" }, entities, bars.element),
    show: (added, all) => {
      bars.show(added, all);
      fill(entities, mostNamed(all).map(entityLink));
    },
    whenEmpty: since
      ? empty("No fact began or ended in that time", "Choose a longer one.")
      : empty("There are no facts", "Agents add them to say what is true, and since when."),
  });
  const periods = switcher("Which facts", "changed", [
    ["", "All"],
    ["30d", "Changed in 30 days"],
    ["365d", "In a year"],
  ]);
  return {
    title: "Facts",
    content: h(
      "div",
      { class: "stack" },
      heading("Facts", "What your agents hold to be true, and when it was. Oldest first."),
      h("div", { class: "toolbar" }, entityForm(), periods),
      facts,
    ),
  };
}

function entityForm() {
  const box = input("name", {
    type: "search",
    required: true,
    placeholder: "A person or a thing",
    "aria-label": "Entity",
  });
  return form(
    { class: "box" },
    (values) => go(addressOf("entity", values)),
    icon("search"),
    box,
    h("button", { class: "primary" }, "Look up"),
  );
}

/**
 * No route lists entities, so these come from the facts that are loaded.
 * @param {Fact[]} facts
 */
function mostNamed(facts) {
  const names = facts.flatMap(({ subject, object }) => [subject, object]);
  return [...Map.groupBy(names, entityKey).values()]
    .sort((a, b) => b.length - a.length)
    .slice(0, ENTITIES_SHOWN);
}

/** @param {string[]} mentions */
function entityLink(mentions) {
  const [name] = mentions;
  const count = h("small", {}, mentions.length.toLocaleString());
  return h("a", { href: addressOf("entity", { name }) }, h("bdi", {}, name), count);
}
