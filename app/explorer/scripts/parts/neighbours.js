// Turns facts into a tree of who is linked to whom, for the picture of an entity. Links that a
// tree has no place for, such as one between two neighbours, are kept beside it.

const STATE_ORDER = ["current", "future", "past"];

/**
 * @typedef {object} Entity
 * @property {string} name
 * @property {Fact | null} fact What links it to its parent in the tree. The centre has none.
 * @property {boolean} isObject Whether that fact points from the parent to it.
 * @property {Entity[]} beyond Its children, with current facts first.
 * @property {Fact[]} otherLinks Its further facts with entities that come earlier in the tree.
 */

/**
 * Names that MemPalace takes for the same entity have the same key.
 * @param {string} name
 */
export function entityKey(name) {
  return name.normalize().trim().toLowerCase().replaceAll(" ", "_").replaceAll("'", "");
}

/**
 * Each entity appears once, as near to the centre as it can.
 * @param {string} name The centre's.
 * @param {Fact[]} facts
 */
export function neighbourTree(name, facts) {
  const links = distinctLinks(facts);
  const ends = links.flatMap((fact) => [
    { from: fact.subject, name: fact.object, fact, isObject: true },
    { from: fact.object, name: fact.subject, fact, isObject: false },
  ]);
  const endsByEntity = Map.groupBy(ends, ({ from }) => entityKey(from));
  /** @type {Entity} */
  const centre = { name, fact: null, isObject: false, beyond: [], otherLinks: [] };
  const placed = new Map([[entityKey(name), centre]]);
  const unused = new Set(links);
  // The loop also reaches the entities that it adds, so the nearest are placed first.
  for (const [key, parent] of placed) {
    for (const { name, fact, isObject } of endsByEntity.get(key) ?? []) {
      if (!unused.delete(fact)) continue;
      const known = placed.get(entityKey(name));
      if (known) {
        known.otherLinks.push(fact);
      } else {
        const child = { name, fact, isObject, beyond: [], otherLinks: [] };
        parent.beyond.push(child);
        placed.set(entityKey(name), child);
      }
    }
  }
  return centre;
}

/**
 * Keeps the most current of the facts that say the same for different dates.
 * @param {Fact[]} facts
 */
function distinctLinks(facts) {
  const rank = (/** @type {Fact} */ fact) => STATE_ORDER.indexOf(fact.state);
  const alike = Map.groupBy(
    facts.toSorted((a, b) => rank(a) - rank(b)),
    ({ subject, predicate, object }) => [subject, predicate, object].map(entityKey).join("\n"),
  );
  return [...alike.values()].flatMap((same) => same.slice(0, 1));
}
