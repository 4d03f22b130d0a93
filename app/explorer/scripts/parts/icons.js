// Line drawings on a grid of 24 by 24. Each stands beside words that say the same.

import { svg } from "../dom.js";

const PATHS = {
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.3 15.3L20 20",
  filter: "M4 7h16M7 12h10M10 17h4",
  remove: "M7 7l10 10M17 7L7 17",
  plan: "M4 4h16v16H4zM13 4v16M13 11h7M4 14h9",
  trends: "M4 20h16M7 16v-5M12 16V5M17 16V9",
  diary: "M6 3.5h13v17H6zM4 8h4M4 12h4M4 16h4M11.5 8H16",
  facts: "M4 6h8M9 12h11M6 18h9",
  drawer: "M4 5h16v14H4zM4 12h16M10.5 8.5h3M10.5 15.5h3",
  file: "M6 3h8l4 4v14H6zM13.5 3v4.5H18",
  person: "M8.5 8a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0M5 20c0-7 14-7 14 0",
  tunnel: "M4 20v-8a8 8 0 0 1 16 0v8M9 20v-7a3 3 0 0 1 6 0v7M2 20h20",
  copy: "M9 9h11v11H9zM15 5.5V4H4v11h1.5",
  warning: "M12 4l9 16H3zM12 10v4.5M12 17.3v.1",
  info: "M3.5 12a8.5 8.5 0 1 0 17 0a8.5 8.5 0 1 0-17 0M12 11v5M12 8v.1",
  lock: "M5.5 11h13v9h-13zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4l-4 4",
  current: "M5 12.5l4.5 4.5L19 7",
  past: "M4 12h13M19 6v12",
  future: "M3.5 12a8.5 8.5 0 1 0 17 0a8.5 8.5 0 1 0-17 0M12 7v5l3 2",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
