// What if: the form that edits a region's counts, and what the edits do to the predictions.

import * as answers from "../answers.js";
import { chosen } from "../choice.js";
import { field, form, h, options, put, section } from "../dom.js";
import { describeEdit } from "../edits.js";
import { later } from "../loading.js";
import { number, range } from "../numbers.js";
import { change, view } from "../view.js";
import { capital, category, title } from "../words.js";
import { EXTRAPOLATED, more, moved, regionList, shift } from "./parts.js";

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
  section(
    "What if this region changed?",
    later(() => editor(id)),
    outcome,
  );

async function editor(id) {
  const region = await answers.region(id);
  const known = Object.entries(region.attributes).filter(([, value]) => value != null);
  const tables = Object.entries(region.counts).map(([table, counts]) => [
    table,
    [[null], ...Object.entries(counts)],
  ]);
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
    setEdits([
      ...chosen().edits,
      { region_id: id, ...JSON.parse(what), ...ACTIONS[action][1](+amount) },
    ]);
  };
  const actions = Object.entries(ACTIONS).map(([name, [label]]) => [name, label]);
  const what = field("What", h("select", { name: "what" }, choices));
  what.classList.add("wide");
  return form(
    apply,
    what,
    field("Change", h("select", { name: "action" }, options(actions, entered.action))),
    field(
      "Amount",
      h("input", {
        name: "amount",
        type: "number",
        value: entered.amount,
        required: true,
        min: 0,
        max: 1e9,
        step: "any",
      }),
    ),
    h("button.primary", "Apply"),
  );
}

export function drawOutcome() {
  const choice = chosen();
  const undo = (edit) =>
    h(
      "button.link",
      { onclick: () => setEdits(choice.edits.filter((other) => other !== edit)) },
      "Undo",
    );
  outcome.hidden = !choice.edits.length;
  if (outcome.hidden) return;
  put(
    outcome,
    h("p.eyebrow", "Your scenario"),
    choice.edits.map((edit) => h("div.row.spread", h("span", describeEdit(edit)), undo(edit))),
    later(() => result(choice, view.region[0])),
  );
}

async function result(choice, id) {
  const { rows, neighbours, flags, note } = await answers.scenario(choice);
  const own = rows.get(id);
  const edited = new Set(choice.edits.map(({ region_id }) => String(region_id)));
  edited.delete(id);
  const written = (row) => choice.difference(row.baseline, row.prediction);
  const list = (rows) => regionList(rows, (row) => moved(written(row)));
  const { before, after, change } = own ? written(own) : {};
  return [
    own &&
      h(
        "div",
        h("p.figure", `${before} → ${after} `, h("small", shift(own.change, change))),
        h(
          "p.hint",
          `The expected value, before and after. Likely ${range(own, choice.figure)} after.`,
        ),
      ),
    edited.size > 0 && list([...edited].map((other) => rows.get(other))),
    own?.extrapolated && !flags.length && h("p.caution", EXTRAPOLATED),
    flags.slice(0, 3).map(({ message, table, category: name }) =>
      h(
        "p.caution",
        message.replace(`'${name}'`, () => category(table, name)),
      ),
    ),
    neighbours.length > 0 && more("Other regions that moved", list(neighbours)),
    h("p.hint", note),
  ];
}
