// What the page shows. All of it lives in the address, so a link restores it and Back undoes it.

const DEFAULTS = {
  tab: "explore",
  target: "",
  layer: "predicted",
  show: "map",
  region: "",
  scenario: "", // A list of edits, as JSON.
  k: "",
  method: "", // With `epsilon`, the robustness report. Empty until one is asked for.
  epsilon: "0.1",
  camera: "",
};

export const view = fromAddress();
const watchers = [];

/** Runs `react` now, and again whenever one of `keys` changes. */
export function watch(keys, react) {
  watchers.push({ keys, react });
  react();
}

/** With `replace`, the change leaves no step in the browser's history. */
export function change(changes, { replace = false } = {}) {
  const next = { ...view, ...changes };
  const stated = Object.entries(next).filter(([key, value]) => value !== DEFAULTS[key]);
  const address = new URL(`#${new URLSearchParams(stated)}`, location);
  if (address.href === location.href) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  apply(next);
}

export const select = (region) => change({ region, tab: "explore" });

/** The scenario's edits. A link that was cut short has none. */
export function edits() {
  try {
    return JSON.parse(view.scenario).filter((edit) => typeof edit.table === "string");
  } catch {
    return [];
  }
}

function fromAddress() {
  const stated = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(DEFAULTS).map(([key, value]) => [key, stated.get(key) ?? value]);
  return Object.fromEntries(entries);
}

function apply(next) {
  const changed = Object.keys(next).filter((key) => next[key] !== view[key]);
  Object.assign(view, next);
  for (const { keys, react } of watchers) if (keys.some((key) => changed.includes(key))) react();
}

addEventListener("popstate", () => apply(fromAddress()));
