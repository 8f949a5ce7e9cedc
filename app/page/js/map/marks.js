// Outlines of the regions that the layer singles out, and of similar, selected and hovered ones.

import { city } from "../city.js";

export const MAX_OUTLINED = 200;
const INK = "#17222b";
/** From the bottom up. A light line inside a dark one shows on every fill. */
const LINES = {
  outlined: { "line-color": INK, "line-width": 1 },
  similar: { "line-color": "#fff", "line-width": 1.2, "line-dasharray": [3, 2] },
  hovered: { "line-color": "#fff", "line-width": 1.6 },
  selected: { "line-color": "#ffc845", "line-width": 3 },
};
const sources = {};

const collection = (ids) => ({
  type: "FeatureCollection",
  features: ids.map((id) => city.features[city.rows.get(id)]).filter(Boolean),
});

export function addMarks(map) {
  for (const [name, paint] of Object.entries(LINES)) {
    const source = `eupas-${name}`;
    const casing = { "line-color": INK, "line-width": paint["line-width"] + 1.2 };
    const line = { source, type: "line", layout: { "line-join": "round" } };
    map.addSource(source, { type: "geojson", data: collection([]) });
    map.addLayer({ ...line, id: `${source}-casing`, paint: casing });
    map.addLayer({ ...line, id: source, paint });
    sources[name] = map.getSource(source);
  }
}

export const mark = (name, ids) => sources[name]?.setData(collection(ids));
