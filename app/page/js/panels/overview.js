// The whole city by its regions' profiles: what they lead one to expect, and where it is not so.

import * as answers from "../answers.js";
import { coverage } from "../choice.js";
import { city, hasInputs, inputs, own } from "../city.js";
import { h, section } from "../dom.js";
import { later } from "../loading.js";
import { counted, number, range, signed } from "../numbers.js";
import { capital, category, plain, title } from "../words.js";
import {
  FEW,
  RANKED,
  allInTable,
  heading,
  largestFirst,
  moved,
  regionList,
  shift,
  sum,
  transferredNote,
  withRange,
} from "./parts.js";
import { outcome } from "./scenario.js";

export const overview = (choice) => [
  heading(
    counted(city.regions, "region"),
    `${title(choice.target)} across the city`,
    h(
      "p.intro",
      `The model estimates ${plain(choice.target)} from each region's ${inputs("location")}. `,
      h("b", "Pick a region"),
      hasInputs()
        ? " to see what lies behind its figure, and try a what-if."
        : " to see its figures.",
    ),
    transferredNote(choice),
    later(() => total(choice)),
    h("p.hint.coverage", `These figures cover ${coverage(choice)}. They are not a forecast.`),
  ),
  outcome,
  section(
    "Highest expected",
    later(() => highest(choice)),
  ),
  choice.evaluation &&
    section(
      "Surprises",
      later(() => outliers(choice, FEW)),
    ),
  later(() => extrapolations(choice)),
  choice.evaluation &&
    hasInputs() &&
    section(
      "What goes with more or less of it",
      later(() => effects(choice)),
    ),
];

export const surprises = (choice) => [
  heading(
    "Surprises",
    `${title(choice.target)}, far from expected`,
    h("p.hint", `Over ${coverage(choice)}.`),
    later(() => outliers(choice, 2 * RANKED)),
  ),
];

export const attributes = (choice) => [
  heading(
    "Attributes",
    title(choice.attribute),
    later(async () => {
      const rows = [...(await answers.attributes())]
        .map(([region_id, values]) => ({ region_id, value: own(values, choice.attribute) }))
        .filter(({ value }) => value !== null);
      return [
        h(
          "p.hint",
          `Known in ${number(rows.length)} of ${counted(city.regions, "region")}. The highest:`,
        ),
        regionList(
          largestFirst(rows, (row) => row.value),
          (row) => h("b", number(row.value)),
          RANKED,
        ),
        allInTable(rows.length, RANKED),
      ];
    }),
  ),
];

async function total(choice) {
  const { total } = await answers.baseline(choice);
  return total && sum(total, "expected in all", choice.figure);
}

const expectedList = (choice, rows) =>
  regionList(
    largestFirst(rows, (row) => row.prediction),
    (row) => withRange(row.prediction, row, choice.figure),
  );

const highest = async (choice) =>
  expectedList(choice, (await answers.baseline(choice)).predictions);

async function outliers(choice, count) {
  const rows = await answers.surprises(choice);
  if (!rows.length) return h("p.hint", "Every recorded value lies within its likely range.");
  return [
    h(
      "p.surprises",
      h("b", `${number(rows.length)} of ${number(choice.evaluation.known)}`),
      " regions with records lie outside their likely range, where one in ten is normal.",
    ),
    h("p.row.spread.hint", h("span", "Largest first"), h("span", "Expected → recorded")),
    regionList(rows, (row) => moved(choice.difference(row.prediction, row.observed)), count),
  ];
}

async function extrapolations(choice) {
  const rows = (await answers.baseline(choice)).predictions.filter((row) => row.extrapolated);
  return (
    rows.length > 0 &&
    section(
      "Extrapolated",
      h(
        "p.hint",
        `Unlike any that the model learnt from: ${counted(rows.length, "region")}. ` +
          "Quote the likely range there.",
      ),
      expectedList(choice, rows),
    )
  );
}

async function effects(choice) {
  const { effects } = await answers.effects(choice);
  const clear = effects.filter(({ direction }) => direction !== "none");
  const item = ({ table, category: name, effect, lower, upper, spread }) => {
    const step = 10 ** Math.floor(Math.log10(spread)); // A round amount by which regions do differ.
    return h(
      "li.row.spread",
      h(
        "span",
        capital(category(table, name)),
        h(
          "span.hint",
          `For ${number(step)} more: likely ` +
            range({ lower: step * lower, upper: step * upper }, signed),
        ),
      ),
      shift(step * effect),
    );
  };
  return [
    h("ul.effects", clear.slice(0, RANKED).map(item)),
    h(
      "p.hint",
      `The data shows a clear link for ${clear.length || "none"} of ` +
        `${counted(effects.length, "input")}, between regions that are otherwise alike. A link is not a cause.`,
    ),
  ];
}
