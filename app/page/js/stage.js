// The map or table of the current layer, with its legend.

import { $ } from "./dom.js";
import { loadLayer } from "./layers/layers.js";
import { legend } from "./legend.js";
import { firstPaint, load } from "./loading.js";
import { hasMap, showMap } from "./map/map.js";
import { showTable } from "./table.js";
import { view, watch } from "./view.js";

const DEPENDS_ON = [
  "target",
  "layer",
  "show",
  "ahead",
  "window",
  "per",
  "attribute",
  "scenario",
  "k",
  "method",
  "epsilon",
  "wrong",
];

export const mapped = () => hasMap() && view.show !== "table";

export function startStage() {
  watch(DEPENDS_ON, draw);
}

function draw() {
  const stage = $("stage");
  stage.dataset.shows = mapped() ? "map" : "table";
  stage.classList.add("stale");
  load($("legend"), async (current) => {
    const layer = await loadLayer();
    if (current()) await (mapped() ? showMap : showTable)(layer);
    if (current()) stage.classList.remove("stale");
    return legend(layer, mapped());
  }).then(firstPaint.resolve);
}

export const focusStage = () => (mapped() ? $("map").querySelector("canvas") : $("rows")).focus();
