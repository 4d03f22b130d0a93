// Refs: `mempalace:<wing>/<room>/<drawer-id>`, with each part percent-encoded. A pinned ref adds
// `@` and the start of the text's hash, so that it never opens other text in silence.

const PIN_DIGITS = 8;
const LONGEST_TEXT = 20_000;
// An id ends in a letter or digit, which leaves out the punctuation and emphasis that follow it.
const REF = String.raw`mempalace:[^\s/]{0,1000}/[^\s/]{0,1000}/[\p{L}\p{N}_.~%-]*[\p{L}\p{N}]`;
const BARE_ID = String.raw`(?<![\p{L}\p{N}])(?:drawer|diary)_[^\s"]{0,500}?_[0-9a-f]{12,}(?:_?[a-z0-9])*`;
const PATTERNS = [REF, BARE_ID].map((ref) => new RegExp(`${ref}(?:@[0-9a-f]{8,64})?`, "iu"));

/**
 * The first ref or drawer id in a text. Agents write them in prose, Markdown, JSON and links.
 * @param {string} text
 */
export function refIn(text) {
  const unescaped = text.slice(0, LONGEST_TEXT).replace(/\\(?=[_/.~@-])/g, "");
  const query = /[?&](ref=[^\s&)>"]+)/.exec(unescaped)?.[1];
  const searched = `${new URLSearchParams(query).get("ref") ?? ""} ${unescaped}`;
  return PATTERNS.map((pattern) => pattern.exec(searched)?.[0]).find(Boolean) ?? null;
}

/** @param {Drawer} drawer */
export function pinOf({ pin, sha256 }) {
  return pin ?? sha256?.slice(0, PIN_DIGITS);
}

/** @param {Drawer} drawer */
export function pinnedRef(drawer) {
  return `${drawer.ref}@${pinOf(drawer)}`;
}

/**
 * The wing and room of a ref that the gateway gave.
 * @param {string} ref
 */
export function placeOf(ref) {
  const [wing, room] = ref.slice("mempalace:".length).split("/").map(decodeURIComponent);
  return { wing: wing || "unknown", room: room || "unknown" };
}
