// The regions' fills and borders.

import { city } from "../city.js";
import { boxes } from "./geometry.js";
import { addOverview } from "./overview.js";

/** Apart from any name that a base map's style may use. */
const REGIONS = "eupas-regions";
const BORDERED_PIXELS = 7;
const LARGE_CITY = 4000;

const collection = (features) => ({ type: "FeatureCollection", features });

/** The zoom from which a typical region is large enough for its border not to swamp it. */
function borderZoom() {
  const widths = Float64Array.from(boxes(), ([west, , east]) => east - west).sort();
  return Math.max(Math.log2((BORDERED_PIXELS * 360) / 512 / widths[widths.length >> 1]), 0);
}

/** Resolves after the first frame in which `ready` holds. */
const drawn = (map, ready) =>
  new Promise((resolve) => {
    map.on("render", function check() {
      if (!ready()) return;
      map.off("render", check);
      resolve();
    });
    map.triggerRepaint();
  });

/**
 * Under the base map's labels, if there is one, and letting its streets show through.
 * Returns a function that colours the regions by a layer, and resolves once that is on screen.
 */
export function addRegions(map, base) {
  const below = base.layers[base.layers.findLastIndex(({ type }) => type !== "symbol") + 1]?.id;
  const [opacity, bordered] = [base.layers.length ? 0.7 : 1, borderZoom()];
  const overview = city.regions > LARGE_CITY && addOverview(map, bordered, below);
  const source = addShapes(map, { below, opacity, bordered, filled: overview ? overview.zoom : 0 });
  const tiled = () => map.isSourceLoaded(REGIONS);
  const afar = () => !sent || map.getZoom() < overview.zoom;
  let sent = false;

  function sendShapes() {
    const numbered = ({ geometry }, id) => ({ type: "Feature", id, geometry });
    if (!sent) source.setData(collection(city.features.map(numbered)));
    sent = true;
  }

  /** On the way in, the picture stays until the tiles are there to replace it. */
  function swap() {
    if (afar()) overview.fade(opacity);
    else if (tiled()) overview.fade(0);
  }

  if (overview) map.on("render", swap);
  return async (layer) => {
    colourShapes(map, layer);
    if (overview) {
      overview.paint(layer);
      await drawn(map, () => (afar() ? overview.loaded() : tiled()));
      setTimeout(sendShapes, 100); // After the legend is on screen too.
    } else {
      sendShapes();
      await drawn(map, tiled);
    }
  };
}

function addShapes(map, { below, opacity, bordered, filled }) {
  // The default tolerance drops the regions that are smaller than a pixel.
  map.addSource(REGIONS, { type: "geojson", data: collection([]), tolerance: 0.1, buffer: 8 });
  const fill = { "fill-antialias": false, "fill-opacity": opacity };
  map.addLayer({ id: REGIONS, source: REGIONS, type: "fill", minzoom: filled, paint: fill }, below);
  const width = ["interpolate", ["linear"], ["zoom"], bordered, 0.2, bordered + 3, 0.8];
  const line = { "line-color": "#7d8b94", "line-opacity": 0.7, "line-width": width };
  map.addLayer(
    { id: `${REGIONS}-borders`, source: REGIONS, type: "line", minzoom: bordered, paint: line },
    below,
  );
  return map.getSource(REGIONS);
}

/** By an expression, which MapLibre's worker evaluates. Feature state would hold up the page. */
function colourShapes(map, { steps, places }) {
  const place = ["at", ["id"], ["literal", places]];
  const colour = ["to-color", ["at", place, ["literal", steps.map((step) => step.colour)]]];
  map.setPaintProperty(REGIONS, "fill-color", colour, { validate: false });
}
