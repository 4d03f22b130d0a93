// Refs: `mempalace:<wing>/<room>/<drawer-id>`, with each part percent-encoded.

// Agents put a ref in quotes, brackets or backticks, and often at the end of a sentence.
const WRAPPING = /^[\s"'`“‘(<[]+|[\s"'`”’)>\].,;]+$/g;
const REF_OR_ID = /^(mempalace:[^\s/]*\/[^\s/]*\/\S+|(drawer|diary)_\S*_[0-9a-f]{12,}\w*)$/i;
const LONGEST_REF = 8192;

/**
 * The ref or drawer id that a text consists of, if it does.
 * @param {string} text
 */
export function asRef(text) {
  if (text.length > LONGEST_REF) return null;
  const bare = text.replace(WRAPPING, "");
  return REF_OR_ID.test(bare) ? bare : null;
}

/**
 * The wing and room of a ref that the gateway gave.
 * @param {string} ref
 */
export function placeOf(ref) {
  const [wing, room] = ref.slice("mempalace:".length).split("/").map(decodeURIComponent);
  return { wing: wing || "unknown", room: room || "unknown" };
}
