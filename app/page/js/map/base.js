// The base map that an operator may set, as a style of MapLibre's.

import { askService } from "../api.js";
import { notify } from "../notices.js";

const PATIENCE_MS = 4000;
const BLANK = { version: 8, sources: {}, layers: [] };
const ENTITIES = { copy: "©", amp: "&", nbsp: " " };
let reported = false;

/** Once, since every tile of a failing host fails. */
export function reportBaseMap() {
  if (!reported)
    notify("base", "The background map could not be loaded. The figures are not affected.");
  reported = true;
}

/** A style, and the `credit` that its makers ask for. */
export async function baseMap() {
  const { url, credit } = await askService("base-map");
  const style = !url ? BLANK : url.includes("{z}") ? tiles(url) : await fetchStyle(url);
  return { style, credit: style === BLANK ? "" : credit };
}

const tiles = (url) => ({
  version: 8,
  sources: { base: { type: "raster", tiles: [url], tileSize: 256, maxzoom: 19 } },
  layers: [{ id: "base", type: "raster", source: "base" }],
});

async function fetchStyle(url) {
  const style = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => response.json())
    .catch(() => null);
  if (style?.sources && Array.isArray(style.layers)) return style;
  reportBaseMap();
  return BLANK;
}

/** The operator's credit and those of the style's sources. Theirs are markup, shown as text. */
export function credits(map, { style, credit }) {
  const asText = (html) =>
    html.replace(/<[^>]*>/g, "").replace(/&(copy|amp|nbsp);/g, (_, name) => ENTITIES[name]);
  const own = Object.keys(style.sources).map((id) => asText(map.getSource(id)?.attribution ?? ""));
  return [...new Set([credit, ...own])].filter(Boolean).join(" · ");
}
