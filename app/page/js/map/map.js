// The map: opens MapLibre, and ties its parts to the view.

import * as answers from "../answers.js";
import { city } from "../city.js";
import { $, put } from "../dom.js";
import { notify } from "../notices.js";
import { view, watch } from "../view.js";
import { baseMap, credits, reportBaseMap } from "./base.js";
import { MAX_ZOOM, startCamera } from "./camera.js";
import { moveLabels, writeLabels } from "./labels.js";
import { loadLibrary } from "./library.js";
import { MAX_OUTLINED, addMarks, mark } from "./marks.js";
import { startPointing } from "./pointing.js";
import { addRegions } from "./regions.js";
import { dismissTip } from "./tip.js";

const PRINTED_WIDTH = 690;
let map, base, layer, colour;

export const hasMap = () => Boolean(map);

/** Opens an empty map, unless the browser cannot draw one. */
export async function prepareMap() {
  if (map) return;
  const [{ Map, ScaleControl }, found] = await Promise.all([loadLibrary(), baseMap()]);
  base = found;
  try {
    map = new Map({
      container: "canvas",
      style: base.style,
      validateStyle: false,
      maxZoom: MAX_ZOOM,
      maxPitch: 0,
      attributionControl: false,
      boxZoom: false,
      dragRotate: false,
      keyboard: false,
      locale: {
        "Map.Title": "Map of the regions. Arrow keys move between them, and Enter opens one.",
      },
      // Or the map would print blank.
      canvasContextAttributes: { preserveDrawingBuffer: true },
    });
  } catch {
    notify(
      "map",
      "This browser cannot draw the map, since WebGL is off. The table has the same " +
        "figures, and the briefing has a map.",
    );
    return;
  }
  map.touchZoomRotate.disableRotation();
  map.addControl(new ScaleControl());
  map.on("error", ({ error }) =>
    base.style.layers.length ? reportBaseMap() : console.error(error),
  );
  await map.once("style.load");
}

export async function showMap(next) {
  const first = !layer;
  layer = next;
  if (first) start();
  dismissTip();
  mark("outlined", layer.outlined?.ids.slice(0, MAX_OUTLINED) ?? []);
  await colour(layer);
  writeLabels(map, layer);
}

function start() {
  map.resize();
  startCamera(map);
  colour = addRegions(map, base.style);
  addMarks(map);
  startPointing(map, (id) => layer.describe(id));
  map.on("move", () => moveLabels(map));
  map.on("moveend", () => writeLabels(map, layer));
  map.on("idle", () => put($("credit"), credits(map, base)));
  map.on("render", () => $("map").classList.toggle("moving", map.isMoving() || !map.loaded()));
  watch(["region"], markSelected);
  addEventListener("beforeprint", keepProportions);
}

async function markSelected() {
  const { region } = view;
  dismissTip();
  mark("selected", region);
  mark("similar", []);
  if (region.length !== 1 || !city.rows.has(region[0])) return;
  // The side panel asks for the same answer, and reports it if that fails.
  const { similar } = await answers.similar(region[0]).catch(() => ({ similar: [] }));
  if (String(region) === String(view.region))
    mark(
      "similar",
      similar.map((row) => row.region_id),
    );
}

/** Paper gets the map as it is on screen, shrunk as a whole, so that its scale stays true. */
function keepProportions() {
  const { clientWidth, clientHeight } = map.getCanvas();
  const { style } = $("stage");
  style.setProperty("--width", `${clientWidth}px`);
  style.setProperty("--height", `${clientHeight}px`);
  style.setProperty("--zoom", Math.min(PRINTED_WIDTH / clientWidth, 1));
}
