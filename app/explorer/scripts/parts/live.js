// A part of a screen that loads itself again for as long as it is shown.

import { fill, h } from "../dom.js";
import { loadInto } from "./states.js";

const SHORTEST_PAUSE_MS = 3000;
const LONGEST_PAUSE_MS = 30_000;

/**
 * @param {() => Promise<Child>} work It must show its own failures.
 * @param {number} rest Within limits, the pause is this many times as long as the work took.
 */
export function live(work, rest = 0) {
  // `data-live` has Back load the screen again.
  const place = h("div", { class: "stack", "data-live": true });
  let took = 0;

  async function timed() {
    const started = performance.now();
    const content = await work();
    took = performance.now() - started;
    return content;
  }

  async function keepCurrent() {
    await loadInto(place, timed);
    while (place.isConnected) {
      const pause = Math.min(Math.max(SHORTEST_PAUSE_MS, rest * took), LONGEST_PAUSE_MS);
      await new Promise((wake) => setTimeout(wake, pause));
      if (document.hidden || !place.isConnected) continue;
      // Drawing the same again would drop the reader's focus and selection.
      const fresh = h("div", {}, await timed());
      if (fresh.textContent !== place.textContent) fill(place, [...fresh.childNodes]);
    }
  }

  keepCurrent();
  return place;
}
