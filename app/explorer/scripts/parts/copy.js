// Copying a ref.

import { h } from "../dom.js";
import { icon } from "./icons.js";

const COPIED_FOR_MS = 2000;

/**
 * @param {string} ref
 * @param {HTMLElement | null} shown Where the ref is on the page, if it is.
 */
export function copyButton(ref, shown = null) {
  const label = h("span", { "aria-live": "polite" }, "Copy ref");
  const button = h("button", { class: "copy", onclick: copy }, icon("copy"), label);

  async function copy() {
    try {
      await navigator.clipboard.writeText(ref);
      label.textContent = "Copied";
    } catch {
      // Browsers offer no clipboard to a page that is served over plain HTTP.
      shown ??= h("code", {}, ref);
      if (!shown.isConnected) button.after(shown);
      getSelection()?.selectAllChildren(shown);
      label.textContent = "Selected: copy it now";
    }
    setTimeout(() => label.replaceChildren("Copy ref"), COPIED_FOR_MS);
  }

  return button;
}
