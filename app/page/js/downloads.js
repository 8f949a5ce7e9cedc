// Saves what is on screen as a file.

import * as answers from "./answers.js";
import { city, target } from "./city.js";
import { h } from "./dom.js";

// As in `eupas export`: text that a spreadsheet would run gains a leading apostrophe.
const FORMULA = /^(?![+-]\d+(\.\d+)?$)\s*[=+\-@]/;

export function save(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: `${city.city}-${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** One object per region: its figures for the target, and the layer's value. */
async function records(layer) {
  const rows = target() && (await answers.scenario()).rows;
  return [...city.names].map(([id, name]) => ({
    region_id: id,
    name,
    ...(city.synthetic && { synthetic: true }),
    ...(rows && { target: target(), ...rows.get(id) }),
    [layer.column]: layer.values.get(id),
  }));
}

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function csv(rows) {
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  return lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
}

function geojson(rows) {
  const feature = (properties, i) => ({ ...city.features[i], properties });
  return JSON.stringify({ type: "FeatureCollection", features: rows.map(feature) });
}

export function downloads(layer) {
  const fault = h("span.up", { role: "alert" });
  const button = (label, write) => {
    const name = `${layer.name}.${label.toLowerCase()}`;
    const onclick = () => records(layer).then(write).then((text) => save(name, text))
      .catch((error) => fault.replaceChildren(error.message));
    return h("button.link", { onclick, "aria-label": `Download ${label}` }, label);
  };
  return h("div.row", h("span.hint", "Download"),
    button("CSV", csv), city.has_polygons && button("GeoJSON", geojson), fault);
}
