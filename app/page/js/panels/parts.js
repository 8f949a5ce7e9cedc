// Pieces that several panels use.

import { city } from "../city.js";
import { h } from "../dom.js";
import { select } from "../view.js";
import { signed } from "../words.js";

export const LISTED = 5;

/** Regions that open on a click. `detail` gives what follows each name. */
export const regionList = (rows, detail) =>
  h("ul.list", rows.slice(0, LISTED).map((row) =>
    h("li", h("button", { onclick: () => select(row.region_id) },
      h("span", city.names.get(row.region_id)), detail(row)))));

export const direction = (value) => (value < 0 ? "down" : "up");

export const shift = (value) => h(`b.${direction(value)}`, signed(value));

/** Bars left and right of zero, for rows of {label, hint, value}. `most` fills one side. */
export function bars(rows, most) {
  return h("div.bars", rows.map(({ label, hint, value }) => {
    const width = (50 * Math.abs(value)) / (most || 1);
    const style = { width: `${width}%`, left: `${value < 0 ? 50 - width : 50}%` };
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
