// How much the caller can see of the palace, and when it was last written.

import { askQuietly, everyPage } from "../api.js";
import { MOST_BUCKETS } from "../counts.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { properties, timeOf } from "./labels.js";

const UNKNOWN = "Unknown";

/** A figure that cannot be read is unknown. The hub's state beside it says why. */
export async function palaceSize() {
  const [wings, facts, newest] = await Promise.all([
    everyPage("count", { group_by: "wing", limit: MOST_BUCKETS }, askQuietly).catch(() => null),
    askQuietly("count", { kind: "facts" }).catch(() => null),
    askQuietly("drawers", { clock: "modified", limit: 1, view: "preview" }).catch(() => null),
  ]);
  const figures = properties([
    ["Drawers", sum(wings, ({ matches }) => matches)],
    ["Wings", sum(wings, ({ matches }) => Math.sign(matches))],
    ["Facts", sum(facts, ({ matches }) => matches)],
    ["Last write", newest ? lastWrite(newest) : UNKNOWN],
  ]);
  return h("section", { class: "sheet size", "aria-label": "The palace" }, figures);
}

/**
 * @param {Envelope<Bucket> | null} answer
 * @param {(bucket: Bucket) => number} amount
 */
function sum(answer, amount) {
  if (!answer) return UNKNOWN;
  const total = answer.results.reduce((all, bucket) => all + amount(bucket), 0);
  return `${answer.complete ? "" : "At least "}${total.toLocaleString()}`;
}

/** @param {Envelope<Drawer>} newest */
function lastWrite({ results: [drawer], complete }) {
  const written = timeOf(drawer?.source ?? {}, "modified");
  return written ? `${moment(written)}${complete ? "" : ", or later"}` : "None";
}
