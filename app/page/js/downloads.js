// Saves what is on screen as a file. A layer holds all its own data, so a file is never a mix.

import * as answers from "./answers.js";
import { chosen } from "./choice.js";
import { city, givenName, transferredTarget } from "./city.js";
import { h } from "./dom.js";
import { constant } from "./layers/columns.js";
import { notify } from "./notices.js";
import { explain } from "./problems.js";

// As in `eupas export`: text that a spreadsheet would run gains a leading apostrophe.
const FORMULA = /^(?![+-]\d+(\.\d+)?$)\s*[=+\-@]/;
// Without it, Excel reads a CSV file in the system's old code page.
const BYTE_ORDER_MARK = "\uFEFF";
const LONGEST_PART = 70;

const slug = (text) =>
  [
    ...text
      .toLowerCase()
      .replaceAll("%", "pc")
      .replace(/[^\p{L}\p{M}\p{N}]+/gu, "-"),
  ]
    .slice(0, LONGEST_PART)
    .join("")
    .replace(/^-|-$/g, "");

/** The file is named after the city and the `parts` that are given. */
export function save(parts, ending, text) {
  const href = URL.createObjectURL(new Blob([text]));
  const name = [city.city, ...parts].filter(Boolean).map(slug).join("_");
  h("a", { href, download: `${name}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const columnsOf = (layer) =>
  [
    { key: "region_id", value: (id) => id },
    { key: "name", value: (id) => givenName(id) || city.names.get(id) },
    city.synthetic && constant("synthetic", true),
    layer.target && constant("target", layer.target),
    transferredTarget(layer.target) && constant("transferred", true),
    ...layer.columns,
  ].filter(Boolean);

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function csv(columns) {
  const rows = city.ids.map((id) => columns.map(({ value }) => value(id)));
  const lines = [columns.map(({ key }) => key), ...rows];
  return BYTE_ORDER_MARK + lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("");
}

function geojson(columns) {
  const properties = (id) => Object.fromEntries(columns.map(({ key, value }) => [key, value(id)]));
  const features = city.features.map((feature) => ({
    ...feature,
    properties: properties(feature.id),
  }));
  return JSON.stringify({ type: "FeatureCollection", features });
}

export function downloads(layer) {
  const parts = [layer.target, layer.kind.name, layer.detail];
  const button = (label, write) =>
    h(
      "button.link",
      {
        onclick: () => save(parts, label.toLowerCase(), write(columnsOf(layer))),
        "aria-label": `Download ${label}`,
      },
      label,
    );
  return h(
    "div.row.downloads",
    h("span.hint", "Download"),
    button("CSV", csv),
    city.has_polygons && button("GeoJSON", geojson),
  );
}

export async function saveBriefing() {
  const choice = chosen();
  notify("briefing", "Writing the briefing…", { lasting: true });
  try {
    const { title, html } = await answers.briefing(choice);
    save([choice.target, "briefing", choice.when], "html", html);
    notify("briefing", `“${title}” is in your downloads. Open it to read, print or send it.`);
  } catch (error) {
    notify("briefing", `The briefing could not be written. ${explain(error)}`);
  }
}
