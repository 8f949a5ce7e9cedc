// The layers that set what a region's profile leads one to expect beside what it recorded.

import * as answers from "../answers.js";
import { coverage } from "../choice.js";
import { hasInputs } from "../city.js";
import { describeEdit } from "../edits.js";
import { range } from "../numbers.js";
import { NEUTRAL, PLUM, TEAL, diverging, kinds, ripple, sequential } from "../scales.js";
import { plain, title } from "../words.js";
import { constant, fieldsOf, valuesOf, yesOrNo } from "./columns.js";

const suits = (choice) => choice.target;
const isRecorded = (choice) => choice.evaluation;

/** Of the city as it is. */
async function standing(choice) {
  const { rows } = await answers.baseline(choice);
  const field = (key, heading, write = choice.figure) => fieldsOf(rows)(key, heading, write);
  const named = {
    prediction: field("prediction", "Expected"),
    observed: field("observed", "Recorded"),
    lower: field("lower", "Likely from"),
    upper: field("upper", "Likely to"),
    median: field("median", "Median"),
    extrapolated: field("extrapolated", "Extrapolated", yesOrNo),
  };
  // Expected and recorded values share one scale.
  const level = () => sequential([named.prediction, named.observed].flatMap(valuesOf), TEAL);
  const columns = Object.values(named).filter((c) => c !== named.observed || isRecorded(choice));
  return { ...named, rows, level, columns };
}

/** Of the city under the scenario. Recorded values are of the city before, so they stay out. */
async function edited(choice) {
  const field = fieldsOf((await answers.scenario(choice)).rows);
  const part = (name) => (_, row) => choice.difference(row.baseline, row.prediction)[name];
  const before = field("baseline", "Before", part("before"));
  const after = field("prediction", "After", part("after"));
  const change = field("change", "Change", part("change"));
  const words = choice.edits.map(describeEdit).join("; ");
  return {
    before,
    after,
    change,
    detail: `scenario ${words}`,
    describe: (id) => `${before.text(id)} → ${after.text(id)} (${change.text(id)})`,
    columns: [
      before,
      after,
      change,
      field("lower", "After, likely from", choice.figure),
      field("upper", "After, likely to", choice.figure),
      field("median"),
      field("extrapolated", "Extrapolated", yesOrNo),
      constant("scenario", words),
    ],
  };
}

export const predicted = {
  label: "Expected",
  question: "What does each region's profile suggest?",
  suits,
  async load(choice) {
    const name = `Expected ${plain(choice.target)}`;
    const hint = `What regions with such a profile record on average, over ${coverage(choice)}.`;
    if (choice.edits.length) {
      const found = await edited(choice);
      const scale = sequential([found.before, found.after].flatMap(valuesOf), TEAL);
      return { ...found, title: `${name}, in your scenario`, hint, main: found.after, scale };
    }
    const { rows, prediction, columns, level } = await standing(choice);
    const describe = (id) =>
      `${prediction.text(id)} expected, likely ${range(rows.get(id), choice.figure)}`;
    return { title: name, hint, main: prediction, scale: level(), describe, columns };
  },
};

export const observed = {
  label: "Recorded",
  suits: isRecorded,
  async load(choice) {
    const { observed, columns, level } = await standing(choice);
    const hint = `Over ${coverage(choice)}. The colours are those of Expected.`;
    return {
      title: `Recorded ${plain(choice.target)}`,
      hint,
      main: observed,
      scale: level(),
      columns,
    };
  },
};

export const residual = {
  label: "Surprises",
  question: "Which regions record far more or less than expected?",
  suits: isRecorded,
  async load(choice) {
    const [{ rows, prediction, observed, columns }, surprises] = await Promise.all([
      standing(choice),
      answers.surprises(choice),
    ]);
    const part = (name) => (id) =>
      choice.difference(prediction.value(id), observed.value(id))[name];
    const value = (id) =>
      observed.value(id) === null ? null : observed.value(id) - rows.get(id).prediction;
    const main = { key: "residual", heading: "Difference", value, text: part("change") };
    return {
      title: `${title(choice.target)}: recorded minus expected`,
      hint: "Orange regions record more than their profile suggests, and blue ones less.",
      main,
      scale: diverging(valuesOf(main)),
      outlined: { label: "Outside the likely range", ids: surprises.map((row) => row.region_id) },
      describe: (id) =>
        `${part("after")(id)} recorded, ${part("before")(id)} expected (${main.text(id)})`,
      columns: [
        main,
        { ...prediction, text: part("before") },
        { ...observed, text: part("after") },
        ...columns.slice(2),
      ],
    };
  },
};

export const uncertainty = {
  label: "Uncertainty",
  suits,
  async load(choice) {
    const { lower, upper, columns } = await standing(choice);
    const value = (id) => upper.value(id) - lower.value(id);
    const main = {
      key: "uncertainty",
      heading: "Width",
      value,
      text: (id) => choice.figure(value(id)),
    };
    return {
      title: `${title(choice.target)}: width of the likely range`,
      hint: "The darker the region, the less sure its expected value.",
      main,
      scale: sequential(valuesOf(main), PLUM),
      columns: [main, ...columns],
    };
  },
};

export const extrapolated = {
  label: "Extrapolated",
  suits: (choice) => choice.target && hasInputs(),
  async load(choice) {
    const { extrapolated, columns } = await standing(choice);
    return {
      title: `${title(choice.target)}: regions unlike any that the model learnt from`,
      hint: "For these, quote the likely range and not the expected value.",
      main: extrapolated,
      scale: kinds([
        [true, "Extrapolated", PLUM[5]],
        [false, "Like others", NEUTRAL],
      ]),
      label: () => "",
      describe: (id) => (extrapolated.value(id) ? "Extrapolated" : "Like others"),
      columns,
    };
  },
};

export const change = {
  label: "Your scenario",
  suits: (choice) => choice.edits.length > 0,
  async load(choice) {
    const found = await edited(choice);
    return {
      ...found,
      title: `${title(choice.target)}: change in your scenario`,
      hint: "Orange expected values rise and blue ones fall. An association, not a cause.",
      main: found.change,
      scale: ripple(valuesOf(found.change)),
    };
  },
};
