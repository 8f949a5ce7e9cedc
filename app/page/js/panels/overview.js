// The city at a glance, shown while no region is selected.

import * as answers from "../answers.js";
import { city, inputs, target } from "../city.js";
import { h, section } from "../dom.js";
import { later } from "../loading.js";
import { number, plain, title } from "../words.js";
import { cityForecast } from "./forecast.js";
import { heading, regionList, shift } from "./parts.js";
import { outcome } from "./scenario.js";

export const overview = () => [
  heading(`${number(city.regions)} regions`, `${title(target())} across the city`,
    h("p.intro", `The model predicts ${plain(target())} from each region's ${inputs("location")}. `,
      h("b", "Pick a region"), " to see its prediction, learn what lies behind it, and try a " +
      "what-if.")),
  outcome,
  later(total),
  section("Highest expected", later(highest)),
  cityForecast(),
  section("Surprises", later(surprises)),
];

async function total() {
  const { total } = await answers.baseline();
  return total && h("div.total",
    h("p.figure", number(total.prediction), " ", h("small", "expected in all")),
    h("p.hint", `Likely between ${number(total.lower)} and ${number(total.upper)}`,
      total.observed != null && `. Recorded: ${number(total.observed)}`));
}

async function highest() {
  const { predictions } = await answers.baseline();
  const sorted = predictions.toSorted((a, b) => b.prediction - a.prediction);
  return regionList(sorted, (row) => h("b", number(row.prediction)));
}

async function surprises() {
  const rows = (await answers.outliers()).predictions;
  if (!rows.length) return h("p.hint", "Every recorded value lies within its likely range.");
  return [
    h("p.hint", "Regions that record far more or less than predicted. " +
      `Outside the likely range: ${number(rows.length)} of ${number(city.regions)}, where one ` +
      "in ten is normal."),
    regionList(rows, ({ observed, prediction }) =>
      [h("span.hint", `recorded ${number(observed)}`), shift(observed - prediction)]),
  ];
}
