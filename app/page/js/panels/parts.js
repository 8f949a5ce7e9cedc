// Pieces that several panels use.

import { city } from "../city.js";
import { h } from "../dom.js";
import { highlight } from "../map/tip.js";
import { number, range, signed } from "../numbers.js";
import { oneTabStop } from "../roving.js";
import { change, select } from "../view.js";

export const [FEW, RANKED] = [5, 10];

export const EXTRAPOLATED =
  "This is an extrapolation: the model has learnt from no region like it.";

export const transferredNote = ({ transferred }) =>
  transferred &&
  h(
    "p.caution.transferred",
    `Transferred from ${number(transferred.cities)} other cities. No value is recorded here, so ` +
      "nothing checks these figures, and the whole city may lie above or below them.",
  );

/** Regions that open on a click. `detail` gives what follows each name. */
export function regionList(rows, detail, count = FEW, open = select) {
  const item = (row) => {
    const id = row.region_id;
    const events = { onclick: (event) => open(id, event), onpointerenter: () => highlight(id) };
    return h("li", h("button", events, h("span", city.names.get(id)), detail(row)));
  };
  const events = { onpointerleave: () => highlight(undefined) };
  return oneTabStop(h("ul.list", events, rows.slice(0, count).map(item)));
}

export const largestFirst = (rows, size) => rows.toSorted((a, b) => size(b) - size(a));

export const allInTable = (count, shown) =>
  count > shown &&
  h(
    "p.hint.controls",
    h(
      "button.link",
      { onclick: () => change({ show: "table", sort: "", page: "1" }) },
      `See all ${number(count)} in the table`,
    ),
  );

/** After a region's name in a list. */
export const withRange = (value, row, format = number) => [
  h("span.hint", range(row, format)),
  h("b", format(value)),
];

export const headline = (text, words) => h("p.figure", text, " ", h("small", words));

/** A sum's expected value and interval. */
export const sum = (total, words, format = number) =>
  h(
    "div.total",
    headline(format(total.prediction), words),
    h(
      "p.hint",
      "Likely ",
      h("b", range(total, format)),
      ", 9 times in 10",
      total.observed != null && `. Recorded: ${format(total.observed)}`,
    ),
  );

export const direction = (value) => (value < 0 ? "down" : "up");

export const shift = (value, text = signed(value)) => h(`b.${direction(value)}`, text);

/** After a region's name in a list, from `difference`. */
export const moved = ({ before, after, change }) => [
  h("span.hint", `${before} → ${after}`),
  shift(change.startsWith("−") ? -1 : 1, change),
];

/** Bars left and right of zero, for rows of {label, hint, value}. */
export function bars(rows) {
  const values = [0, ...rows.map(({ value }) => value)];
  const low = Math.min(...values);
  const share = (length) => `${(100 * length) / (Math.max(...values) - low || 1)}%`;
  return h(
    "div.bars",
    rows.map(({ label, hint, value }) => {
      const style = { width: share(Math.abs(value)), left: share(Math.min(value, 0) - low) };
      return [
        h("span", label, hint && h("span.hint", hint)),
        h("div.track", h(`i.${direction(value)}`, { style })),
        shift(value),
      ];
    }),
  );
}

export const more = (summary, ...children) =>
  h("details", h("summary", summary), h("div.stack", children));

export const heading = (eyebrow, title, ...children) =>
  h("div.stack", h("p.eyebrow", eyebrow), h("h2", title), children);
