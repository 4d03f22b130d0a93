// A drawer in a list.

import { addressOf } from "../address.js";
import { append, h } from "../dom.js";
import { counted } from "../format.js";
import { spansOf, spansWithin } from "../marks.js";
import { placeOf } from "../refs.js";
import { icon } from "./icons.js";
import { authorOf, citationBadges, fileOf, placeLinks, timeLabel } from "./labels.js";
import { paged } from "./paging.js";
import { excerptOf, marked } from "./text.js";

const MOST_SHOWN = 2000;
const LONGEST_MARK_IN_ADDRESS = 200;

/**
 * @param {Drawer} drawer
 * @param {Maybe<RegExp>} words What to mark, if the gateway gave no spans.
 */
export function card(drawer, words = null) {
  const source = drawer.source ?? {};
  const excerpt = excerptOf(drawer, MOST_SHOWN);
  const spans = drawer.spans ? spansWithin(excerpt, drawer.spans) : spansOf(excerpt.text, words);
  const matches = spans.map(([start, end]) => excerpt.text.slice(start, end));
  const href = addressOf("drawer", {
    ref: drawer.ref,
    mark: [...new Set(matches)].filter((match) => match.length <= LONGEST_MARK_IN_ADDRESS),
    at: excerpt.start || null,
  });
  const author = authorOf(source);
  const file = fileOf(source);
  const copies = drawer.copies ?? 1;
  const edited = source.modified_at !== source.filed_at && timeLabel(source.modified_at, "edited ");
  const cut = { "data-cut-start": excerpt.start > 0, "data-cut-end": excerpt.end < excerpt.length };
  return h(
    "article",
    { class: "card" },
    h(
      "header",
      {},
      placeLinks(placeOf(drawer.ref)),
      timeLabel(source.authored_at ?? source.filed_at),
    ),
    source.topic && h("h3", {}, source.topic),
    h(
      "a",
      { class: "stored", href, dir: "auto", "data-stop": true, ...cut },
      excerpt.text.trim() ? marked(excerpt.text, spans) : h("i", {}, "Only white space"),
    ),
    h(
      "footer",
      {},
      author && h("span", {}, icon("person"), h("bdi", {}, author)),
      file && h("span", {}, icon("file"), h("bdi", {}, file)),
      edited,
      copies > 1 && h("span", {}, counted(copies, "copy", "copies")),
      excerpt.end - excerpt.start < excerpt.length &&
        h("span", {}, counted(excerpt.length, "character")),
      citationBadges(drawer),
    ),
  );
}

/**
 * @param {"semantic" | "verbatim" | "drawers"} mode
 * @param {Query} query
 * @param {Child} whenEmpty
 * @param {Maybe<RegExp>} words
 */
export function cardList(mode, query, whenEmpty, words = null) {
  const body = h("div", { class: "stack" });
  /** @param {Drawer} drawer */
  const draw = (drawer) => card(drawer, words);
  return paged({
    mode,
    query: { limit: 20, ...query, view: "preview" },
    noun: ["drawer"],
    body,
    show: (drawers) => append(body, drawers.map(draw)),
    whenEmpty,
  });
}
