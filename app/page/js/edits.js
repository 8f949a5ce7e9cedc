// A scenario's edits, in words.

import { city } from "./city.js";
import { number, percent } from "./numbers.js";
import { category } from "./words.js";

export function describeEdit(edit) {
  const what = category(edit.table, edit.category);
  const { add, scale } = edit;
  const steps = [
    scale != null && `${scale < 1 ? "lower" : "raise"} ${what} by ${percent(Math.abs(scale - 1))}`,
    add != null && `${add < 0 ? "remove" : "add"} ${number(Math.abs(Number(add)))} × ${what}`,
  ];
  const name = city.names.get(edit.region_id) ?? edit.region_id;
  return `${name}: ${steps.filter(Boolean).join(", then ")}`;
}
