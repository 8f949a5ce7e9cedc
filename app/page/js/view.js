// What the page shows. All of it lives in the address, so a link restores it and Back undoes it.

import { retry } from "./loading.js";

const DEFAULTS = {
  tab: "explore",
  target: "",
  layer: "",
  show: "map",
  region: [],
  adding: "", // Set while a click adds to the selection.
  like: "", // The other city in which to look for similar regions.
  ahead: "1", // "3" is the third period from now, and "1-3" the next three together.
  window: "",
  per: "",
  attribute: "",
  scenario: "", // A list of edits, as JSON.
  k: "",
  method: "", // With `epsilon`, the robustness report. Empty until one is asked for.
  epsilon: "0.1",
  wrong: "0",
  sort: "", // A column's key, after a minus if the largest comes first.
  page: "1",
  camera: "", // "zoom/latitude/longitude" or "city". Empty frames the selection, or else the city.
};

export const view = fromAddress();
const watchers = [];

/** Runs `react` now, and again whenever one of `keys` changes. */
export function watch(keys, react) {
  watchers.push({ keys, react });
  react();
}

/** Asking again for what is on show tries again whatever part of it failed. */
export function change(changes) {
  const next = { ...view, ...changes };
  if (!differences(next, view).length) return retry();
  const stated = differences(next, DEFAULTS).flatMap((key) =>
    [next[key]].flat().map((v) => [key, v]),
  );
  history.pushState(null, "", `#${new URLSearchParams(stated)}`);
  apply(next);
}

/** Opens a region, or with Shift, Ctrl or Command adds or removes it. The map goes to it. */
export function select(id, event = {}, camera = "") {
  const adds = view.adding || event.shiftKey || event.ctrlKey || event.metaKey;
  const others = adds ? view.region.filter((other) => other !== id) : [];
  const removes = adds && view.region.includes(id);
  selectAll(removes ? others : [...others, id], camera);
}

export const selectAll = (region, camera = "") =>
  change({ region, camera, tab: "explore", adding: region.length ? view.adding : "" });

function differences(a, b) {
  return Object.keys(DEFAULTS).filter((key) => JSON.stringify(a[key]) !== JSON.stringify(b[key]));
}

function fromAddress() {
  const stated = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(DEFAULTS).map(([key, value]) => [key, stated.get(key) ?? value]);
  const region = [...new Set(stated.getAll("region"))].filter(Boolean);
  return { ...Object.fromEntries(entries), region };
}

function apply(next) {
  const changed = differences(next, view);
  Object.assign(view, next);
  for (const { keys, react } of watchers) if (keys.some((key) => changed.includes(key))) react();
}

addEventListener("popstate", () => apply(fromAddress()));
