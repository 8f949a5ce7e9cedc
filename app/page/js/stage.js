// The map or table of the current layer, with its legend.

import { city } from "./city.js";
import { $, h, put, swatch } from "./dom.js";
import { downloads } from "./downloads.js";
import { currentLayer } from "./layers.js";
import { load } from "./loading.js";
import { showMap } from "./map/map.js";
import { UNKNOWN } from "./scales.js";
import { regionTable } from "./table.js";
import { view, watch } from "./view.js";
import { brief } from "./words.js";

export const mapped = () => city.has_polygons && view.show !== "table";

export function startStage() {
  watch(["target", "layer", "show", "scenario", "k", "method", "epsilon"], draw);
}

function draw() {
  $("map").hidden = !mapped();
  $("table").hidden = mapped();
  $("stage").classList.add("stale");
  load($("legend"), async (current) => {
    const layer = await currentLayer();
    const rows = !mapped() && (await regionTable(layer));
    if (!current()) return;
    if (rows) put($("table"), rows);
    else showMap(layer);
    $("stage").classList.remove("stale");
    return legend(layer);
  });
}

function legend(layer) {
  const values = [...layer.values.values()];
  return [
    h("div", h("h3", layer.title), h("p.hint", city.synthetic && "Synthetic data. ", layer.hint)),
    h("div.key", layer.scale.breaks ? ramp(layer.scale) : keys(layer.scale, values)),
    values.includes(null) && h("p.hint", swatch(UNKNOWN), "Unknown"),
    downloads(layer),
  ];
}

const ramp = ({ colours, breaks }) =>
  h("div",
    h("div.ramp", colours.map((background) => h("i", { style: { background } }))),
    h("div.ticks", breaks.map((edge) => h("span", brief(edge)))));

const keys = (scale, values) =>
  h("div.row", [...new Set(values)].sort((a, b) => a - b)
    .map((value) => h("span", swatch(scale.colour(value)), value)));
