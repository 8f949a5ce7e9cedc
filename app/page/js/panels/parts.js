// Pieces that several panels use.

import { city } from "../city.js";
import { h } from "../dom.js";
import { highlight } from "../map/map.js";
import { select } from "../view.js";
import { signed } from "../words.js";

export const LISTED = 5;

export const EXTRAPOLATED = "This is an extrapolation: the model has learnt from no region like it.";

/** Regions that open on a click. `detail` gives what follows each name. */
export const regionList = (rows, detail) =>
  h("ul.list", { onpointerleave: () => highlight(null) }, rows.slice(0, LISTED).map((row) => {
    const id = row.region_id;
    return h("li", h("button", { onclick: () => select(id), onpointerenter: () => highlight(id) },
      h("span", city.names.get(id)), detail(row)));
  }));

export const direction = (value) => (value < 0 ? "down" : "up");

export const shift = (value) => h(`b.${direction(value)}`, signed(value));

/** Bars left and right of zero, for rows of {label, hint, value}. */
export function bars(rows) {
  const values = [0, ...rows.map(({ value }) => value)];
  const low = Math.min(...values);
  const share = (length) => `${(100 * length) / (Math.max(...values) - low || 1)}%`;
  return h("div.bars", rows.map(({ label, hint, value }) => {
    const style = { width: share(Math.abs(value)), left: share(Math.min(value, 0) - low) };
    return [
      h("span", label, hint && h("span.hint", hint)),
      h("div.track", h(`i.${direction(value)}`, { style })),
      shift(value),
    ];
  }));
}

export const more = (summary, ...children) =>
  h("details", h("summary", summary), h("div.stack", children));

export const heading = (eyebrow, title, ...children) =>
  h("div.stack", h("p.eyebrow", eyebrow), h("h2", title), children);
