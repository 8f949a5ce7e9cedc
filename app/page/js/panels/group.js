// Several regions together: their sums, with intervals that allow for the errors that they share.

import * as answers from "../answers.js";
import { coverage } from "../choice.js";
import { city } from "../city.js";
import { h, section } from "../dom.js";
import { later } from "../loading.js";
import { counted, events } from "../numbers.js";
import { select } from "../view.js";
import { title } from "../words.js";
import { regionList, sum, transferredNote, withRange } from "./parts.js";
import { selectionControls } from "./selection.js";

export function group(choice, selected) {
  const ids = selected.filter((id) => city.names.has(id));
  const lost = selected.length - ids.length;
  return [
    h(
      "div.stack",
      selectionControls(),
      h("h2", `${counted(ids.length, "region")} together`),
      lost > 0 && h("p.caution", `The link names ${counted(lost, "region")} that this city lacks.`),
    ),
    ids.length > 0 && [
      choice.history &&
        section(
          `${title(choice.target)}: forecast for ${choice.when}`,
          later(() => forecast(choice, ids)),
        ),
      choice.target &&
        section(
          `${choice.transferred ? "What" : "The whole record, and what"} their profiles suggest`,
          transferredNote(choice),
          later(() => expected(choice, ids)),
        ),
      section(
        "The regions",
        h("p.hint.controls", "Choose one to remove it."),
        later(() => members(choice, ids)),
      ),
    ],
  ];
}

async function forecast(choice, ids) {
  const { rows } = await answers.forecast(choice);
  const covered = ids.filter((id) => rows.has(id));
  const left = ids.length - covered.length;
  return [
    covered.length > 0 && sum((await answers.forecast(choice, covered)).total, "expected", events),
    left > 0 &&
      h("p.caution", `This leaves out ${counted(left, "region")} that the records do not cover.`),
  ];
}

async function expected(choice, ids) {
  const { total } = await answers.baseline(choice, ids);
  if (!total)
    return h("p.hint", "This figure is not known to add up across regions, so it has no sum.");
  return [sum(total, "expected in all", choice.figure), h("p.hint", `Over ${coverage(choice)}.`)];
}

async function members(choice, ids) {
  const { rows } = choice.history
    ? await answers.forecast(choice)
    : choice.target
      ? await answers.baseline(choice, ids)
      : { rows: new Map() };
  const format = choice.history ? undefined : choice.figure;
  const detail = ({ region_id: id }) =>
    rows.has(id) && withRange(rows.get(id).prediction, rows.get(id), format);
  const remove = (id) => select(id, { shiftKey: true });
  return regionList(
    ids.map((region_id) => ({ region_id })),
    detail,
    ids.length,
    remove,
  );
}
