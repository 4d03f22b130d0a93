// The token. Session storage keeps it through a reload, in this tab only.

/** Where the gateway's routes begin, such as "" or "/memory". */
export const ROOT = document.documentElement.getAttribute("data-root") ?? "";

// Gateways under different paths of one host share their storage.
const KEY = `mempalace-gateway:${ROOT}:token`;

export function token() {
  return sessionStorage.getItem(KEY);
}

/** @param {string} value */
export function keepToken(value) {
  sessionStorage.setItem(KEY, value);
}

export function forgetToken() {
  sessionStorage.removeItem(KEY);
}

/**
 * The token alone, from a line copied out of a shell, a `.env` file or a header.
 * @param {string} pasted
 */
export function bareToken(pasted) {
  return pasted
    .trim()
    .replace(/^(export\s+)?[A-Z_]*TOKEN\s*=\s*/, "")
    .replace(/^(["'`])(.*)\1$/, "$2")
    .replace(/^(authorization:\s*)?bearer\s+/i, "");
}
