// What if: the form that edits a region's counts, and what the edits do to the predictions.

import * as answers from "../answers.js";
import { city, target } from "../city.js";
import { field, form, h, options, put, section } from "../dom.js";
import { later } from "../loading.js";
import { change, edits, view } from "../view.js";
import { capital, category, number, percent, title } from "../words.js";
import { EXTRAPOLATED, more, regionList, shift } from "./parts.js";

const ACTIONS = {
  add: ["Add", (amount) => ({ add: amount })],
  remove: ["Remove", (amount) => ({ add: -amount })],
  raise: ["Raise by %", (amount) => ({ scale: 1 + amount / 100 })],
  lower: ["Lower by %", (amount) => ({ scale: Math.max(0, 1 - amount / 100) })],
};

/** What was last entered, so that the form can be applied again or to another region. */
let entered = { action: "raise", amount: "25", what: '{"table":"trips","category":null}' };

function setEdits(list) {
  const scenario = list.length ? JSON.stringify(list) : "";
  change({ scenario, layer: scenario ? "change" : "predicted" });
}

/** The edits and their result. It is redrawn by itself, so the form above it keeps its focus. */
export const outcome = h("div.well.stack");

export const scenarioEditor = (id) =>
  section("What if this region changed?", later(() => editor(id)), outcome);

async function editor(id) {
  const region = await answers.region(id);
  const known = Object.entries(region.attributes).filter(([, value]) => value != null);
  const tables = Object.entries(region.counts).map(([table, counts]) =>
    [table, [[null], ...Object.entries(counts)]]);
  if (known.length) tables.push(["attributes", known]);
  const choices = tables.map(([table, entries]) => {
    const choice = ([name, count]) => [
      JSON.stringify({ table, category: name }),
      capital(category(table, name)) + (name === null ? "" : ` (now ${number(count)})`),
    ];
    return h("optgroup", { label: title(table) }, options(entries.map(choice), entered.what));
  });
  const apply = (fields) => {
    const { action, amount, what } = (entered = fields);
    setEdits([...edits(), { region_id: id, ...JSON.parse(what), ...ACTIONS[action][1](+amount) }]);
  };
  const actions = Object.entries(ACTIONS).map(([name, [label]]) => [name, label]);
  const what = field("What", h("select", { name: "what" }, choices));
  what.classList.add("wide");
  return form(apply, what,
    field("Change", h("select", { name: "action" }, options(actions, entered.action))),
    field("Amount", h("input", { name: "amount", type: "number", value: entered.amount,
      required: true, min: 0, max: 1e9, step: "any" })),
    h("button.primary", "Apply"));
}

function describe(edit) {
  const what = category(edit.table, edit.category);
  const { add, scale } = edit;
  const steps = [
    scale != null && `${scale < 1 ? "lower" : "raise"} ${what} by ${percent(Math.abs(scale - 1))}`,
    add != null && `${add < 0 ? "remove" : "add"} ${number(Math.abs(add))} × ${what}`,
  ];
  const name = city.names.get(edit.region_id) ?? edit.region_id;
  return `${name}: ${steps.filter(Boolean).join(", then ")}`;
}

export function drawOutcome() {
  const list = edits();
  const undo = (edit) => h("button.link",
    { onclick: () => setEdits(list.filter((other) => other !== edit)) }, "Undo");
  outcome.hidden = !list.length || !target();
  if (outcome.hidden) return;
  put(outcome, h("p.eyebrow", "Your scenario"),
    list.map((edit) => h("div.row.spread", h("span", describe(edit)), undo(edit))),
    later(() => result(view.region, list)));
}

async function result(id, list) {
  const { rows, neighbours, flags, note } = await answers.scenario();
  const own = rows.get(id);
  const edited = new Set(list.map(({ region_id }) => region_id));
  edited.delete(id);
  const moved = (rows) => regionList(rows, (row) => shift(row.change));
  return [
    own && h("div",
      h("p.figure", `${number(own.baseline)} → ${number(own.prediction)} `,
        h("small", shift(own.change))),
      h("p.hint", `The expected value. Likely between ${number(own.lower)} and ${number(own.upper)}`)),
    edited.size > 0 && moved([...edited].map((other) => rows.get(other))),
    own?.extrapolated && !flags.length && h("p.caution", EXTRAPOLATED),
    flags.slice(0, 3).map(({ message }) => h("p.caution", message)),
    neighbours.length > 0 && more("Other regions that moved", moved(neighbours)),
    h("p.hint", note),
  ];
}
