// The regions' fills and borders.

import { city } from "../city.js";
import { boxes } from "./geometry.js";

/** Apart from any name that a base map's style may use. */
export const REGIONS = "eupas-regions";
const BORDERED_PIXELS = 7;

/** The zoom from which a typical region is large enough for its border not to swamp it. */
function borderZoom() {
  const widths = Float64Array.from(boxes(), ([west, , east]) => east - west).sort();
  return Math.max(Math.log2((BORDERED_PIXELS * 360) / 512 / widths[widths.length >> 1]), 0);
}

/** Under the base map's labels, if there is one, and letting its streets show through. */
export function addRegions(map, base) {
  const features = city.features.map(({ geometry }, id) => ({ type: "Feature", id, geometry }));
  const data = { type: "FeatureCollection", features };
  // The default tolerance drops the regions that are smaller than a pixel.
  map.addSource(REGIONS, { type: "geojson", data, tolerance: 0.1, buffer: 8 });
  const below = base.layers[base.layers.findLastIndex(({ type }) => type !== "symbol") + 1]?.id;
  const paint = { "fill-color": "transparent", "fill-antialias": false, "fill-opacity": base.layers.length ? 0.7 : 1 };
  map.addLayer({ id: REGIONS, source: REGIONS, type: "fill", paint }, below);
  const minzoom = borderZoom();
  const width = ["interpolate", ["linear"], ["zoom"], minzoom, 0.2, minzoom + 3, 0.8];
  map.addLayer({ id: `${REGIONS}-borders`, source: REGIONS, type: "line", minzoom,
    paint: { "line-color": "#7d8b94", "line-opacity": 0.7, "line-width": width } }, below);
}

/**
 * Resolves once the colours are on screen. They are looked up by an expression, which MapLibre's
 * worker evaluates, since feature state would be applied to every tile on the page's own thread.
 */
export function colourRegions(map, { steps, places }) {
  const place = ["at", ["id"], ["literal", places]];
  const colour = ["to-color", ["at", place, ["literal", steps.map((step) => step.colour)]]];
  map.setPaintProperty(REGIONS, "fill-color", colour, { validate: false });
  map.triggerRepaint();
  return new Promise((resolve) => {
    map.on("render", function check() {
      if (!map.isSourceLoaded(REGIONS)) return;
      map.off("render", check);
      resolve();
    });
  });
}

export function regionAt(map, point) {
  const [found] = map.queryRenderedFeatures(point, { layers: [REGIONS] });
  return city.ids[found?.id];
}
