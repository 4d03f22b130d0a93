// The picture of an entity's neighbours.

/** @import { Edge } from "./arrows.js" */
/** @import { Entity } from "./neighbours.js" */

import { addressWith } from "../address.js";
import { fill, h, svg } from "../dom.js";
import { spaced } from "../format.js";
import { arrows } from "./arrows.js";
import { entityKey, neighbourTree } from "./neighbours.js";
import { gradually } from "./paging.js";

const STATE_SUFFIXES = { current: "", past: " (ended)", future: " (not yet)" };
const BRANCHES_AT_FIRST = 8;
// With more facts than this, fewer branches are shown at first beyond the first step.
const CROWD = 60;
const BRANCHES_IN_A_CROWD = 2;

/**
 * @param {string} name
 * @param {Fact[]} facts
 */
export function graph(name, facts) {
  const further = facts.length > CROWD ? BRANCHES_IN_A_CROWD : BRANCHES_AT_FIRST;
  /** The entities that are drawn so far, by key. @type {Map<string, [Entity, HTMLElement]>} */
  const drawn = new Map();

  /**
   * @param {Entity} entity
   * @param {HTMLElement} element
   */
  function remembered(entity, element) {
    drawn.set(entityKey(entity.name), [entity, element]);
    return element;
  }

  /**
   * @param {Entity[]} entities
   * @returns {Child}
   */
  function branches(entities, atFirst = BRANCHES_AT_FIRST) {
    /** @param {Entity} entity */
    const item = (entity) =>
      h("li", {}, remembered(entity, node(entity)), branches(entity.beyond, further));
    const list = entities.length > 0 && gradually(h("ul"), entities, item, atFirst);
    return list && h("div", { class: "branches" }, list);
  }

  /** @returns {Edge[]} */
  function edges() {
    return [...drawn.values()].flatMap(([entity, far]) =>
      [entity.fact ?? [], entity.otherLinks].flat().flatMap((fact) => {
        const pointsAway = entityKey(fact.object) === entityKey(entity.name);
        const [, near] = drawn.get(entityKey(pointsAway ? fact.subject : fact.object)) ?? [];
        const isBranch = fact === entity.fact;
        return near && near !== far ? { near, far, state: fact.state, pointsAway, isBranch } : [];
      }),
    );
  }

  const tree = neighbourTree(name, facts);
  const centre = h("strong", { class: "node centre" }, h("bdi", {}, name), otherLinks(tree));
  const canvas = svg("svg", { class: "arrows", "aria-hidden": "true" });
  const picture = h(
    "div",
    { class: "graph" },
    canvas,
    h("div", { class: "incoming" }, branches(tree.beyond.filter(({ isObject }) => !isObject))),
    remembered(tree, centre),
    h("div", { class: "outgoing" }, branches(tree.beyond.filter(({ isObject }) => isObject))),
  );
  const observer = new ResizeObserver(() => fill(canvas, arrows(edges())));
  for (const part of [picture, ...picture.querySelectorAll("ul")]) observer.observe(part);
  requestAnimationFrame(() => scrollToMiddle(picture.parentElement, centre));
  return picture;
}

/**
 * @param {HTMLElement | null} frame
 * @param {HTMLElement} centre
 */
function scrollToMiddle(frame, { offsetLeft, offsetTop, offsetWidth }) {
  const left = offsetLeft + offsetWidth / 2;
  frame?.scrollTo(left - frame.clientWidth / 2, offsetTop - frame.clientHeight / 2);
}

/** @param {Entity} entity */
function node(entity) {
  const { name, fact } = entity;
  return h(
    "a",
    { class: `node ${fact?.state}`, href: addressWith({ name }) },
    fact && h("small", {}, spaced(fact.predicate), STATE_SUFFIXES[fact.state]),
    h("bdi", {}, name),
    otherLinks(entity),
  );
}

/**
 * An arrow has no room for a label, so each link beside the tree is spelled out at its far end.
 * @param {Entity} entity
 */
function otherLinks({ name, otherLinks }) {
  /** @param {string} end */
  const named = (end) => (entityKey(end) === entityKey(name) ? "this" : h("bdi", {}, end));
  return otherLinks.map(({ subject, predicate, object, state }) => {
    const words = [named(subject), ` ${spaced(predicate)} `, named(object), STATE_SUFFIXES[state]];
    return h("small", { class: "other-link" }, words);
  });
}
