// Asks for a token, and keeps it once the gateway has accepted it.

import { Failure } from "../api.js";
import { fill, h } from "../dom.js";
import { readStatus } from "../hub.js";
import { field, form } from "../parts/controls.js";
import { callout } from "../parts/states.js";
import { bareToken, keepToken, ROOT } from "../session.js";
import { forPeople, OUTAGES } from "../wording.js";

/**
 * @param {string | null} reason Why the last token was dropped.
 * @param {() => void} onSignedIn
 */
export function signInPage(reason, onSignedIn) {
  // It has no name, so no form could ever put it into a URL.
  const box = h("input", { id: "token", type: "password", autocomplete: "off", required: true });
  const button = h("button", { class: "primary" }, "Sign in");
  const problem = h("div", { class: "remarks", role: "alert" });
  /** @param {string | null} message */
  const complain = (message) => fill(problem, message && callout("warning", message));

  async function signIn() {
    const candidate = bareToken(box.value);
    if (!/^[!-~]+$/.test(candidate)) {
      complain("That is not a token: it is blank, or has a space or a special character in it.");
      return;
    }
    button.disabled = true;
    try {
      await readStatus(candidate);
      keepToken(candidate);
      onSignedIn();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      complain(OUTAGES.get(error.code)?.heading ?? forPeople(error.message));
      box.select();
    } finally {
      button.disabled = false;
    }
  }

  complain(reason);
  return h(
    "main",
    { class: "gate" },
    h("img", { src: `${ROOT}/ui/icon.svg`, alt: "", width: 56, height: 56 }),
    h("h1", {}, "See what your agents remember"),
    h("p", {}, "Paste the gateway's token, or a device token."),
    form({ class: "stack" }, signIn, field("Token", box), problem, button),
    h("p", { class: "hint" }, "It stays in this tab. Nothing here can change the palace."),
  );
}
