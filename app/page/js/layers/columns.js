// A layer's columns, which its table and its downloads share.
// Each has a `key`, a `heading`, and functions of a region's id: its `value`, and that as `text`.
// A column without a heading is only downloaded. `order` sorts it, where the value cannot.

import { city } from "../city.js";
import { number } from "../numbers.js";

/** Makes columns from the fields of a Map's rows. `write` gets the field's value, then the row. */
export const fieldsOf =
  (rows) =>
  (key, heading, write = (value) => number(value)) => {
    const value = (id) => rows.get(id)?.[key] ?? null;
    const text = (id) => (value(id) === null ? "unknown" : write(value(id), rows.get(id)));
    return { key, heading, value, text };
  };

export const constant = (key, value) => ({ key, value: () => value });

export const days = (prefix, { start, end }) =>
  Object.entries({ start, end }).map(([key, day]) =>
    constant(`${prefix}${key}`, new Date(day).toISOString().slice(0, 10)),
  );

export const yesOrNo = (value) => (value ? "Yes" : "No");

export const valuesOf = (column) => city.ids.map(column.value);
