// Turns facts into a tree of who is linked to whom, for the picture of an entity.

const FURTHER_HOP_MOST = 3;
const STATE_ORDER = ["current", "future", "past"];

/**
 * @typedef {object} Neighbour
 * @property {string} name
 * @property {Fact} fact The most current of the facts that link it to its parent in the tree.
 * @property {number} factCount
 * @property {boolean} isObject Whether that fact points from the parent to it.
 * @property {Branches} beyond
 *
 * @typedef {{shown: Neighbour[], leftOut: number}} Branches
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
 * @param {string} centre
 * @param {Fact[]} facts
 * @param {number} firstHopMost How many of the centre's own neighbours to take on each side.
 */
export function neighbourTree(centre, facts, firstHopMost) {
  const links = linksByEntity(facts);
  const placed = new Set([entityKey(centre)]);

  /** @param {string} name */
  function claimNeighbours(name) {
    const unplaced = [...(links.get(entityKey(name)) ?? [])].filter(([key]) => !placed.has(key));
    for (const [key] of unplaced) placed.add(key);
    return unplaced.map(([, neighbour]) => neighbour).sort((a, b) => byState(a.fact, b.fact));
  }

  const own = claimNeighbours(centre);
  const subjects = own.filter(({ isObject }) => !isObject);
  const objects = own.filter(({ isObject }) => isObject);
  const incoming = pruned(subjects, firstHopMost);
  const outgoing = pruned(objects, firstHopMost);
  const queue = [...incoming.shown, ...outgoing.shown];
  for (const neighbour of queue) {
    neighbour.beyond = pruned(claimNeighbours(neighbour.name), FURTHER_HOP_MOST);
    queue.push(...neighbour.beyond.shown);
  }
  return { incoming, outgoing };
}

/** @param {Fact[]} facts */
function linksByEntity(facts) {
  /** @type {Map<string, Map<string, Neighbour>>} */
  const links = new Map();
  for (const fact of facts.toSorted(byState)) {
    for (const isObject of [true, false]) {
      const [from, name] = isObject ? [fact.subject, fact.object] : [fact.object, fact.subject];
      const known = links.get(entityKey(from)) ?? new Map();
      const first = { name, fact, isObject, factCount: 0, beyond: pruned([], 0) };
      const neighbour = known.get(entityKey(name)) ?? first;
      neighbour.factCount++;
      links.set(entityKey(from), known.set(entityKey(name), neighbour));
    }
  }
  return links;
}

/**
 * @param {Fact} a
 * @param {Fact} b
 */
function byState(a, b) {
  return STATE_ORDER.indexOf(a.state) - STATE_ORDER.indexOf(b.state);
}

/**
 * @param {Neighbour[]} neighbours
 * @param {number} most
 * @returns {Branches}
 */
function pruned(neighbours, most) {
  return { shown: neighbours.slice(0, most), leftOut: Math.max(0, neighbours.length - most) };
}
