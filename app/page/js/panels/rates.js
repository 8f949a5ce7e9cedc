// A target for the size of each region.

import * as answers from "../answers.js";
import { h, section } from "../dom.js";
import { rateUnit } from "../layers/time.js";
import { later } from "../loading.js";
import { counted, number, range } from "../numbers.js";
import { dates, plain, title } from "../words.js";
import {
  RANKED,
  allInTable,
  heading,
  headline,
  largestFirst,
  regionList,
  withRange,
} from "./parts.js";

const over = ({ span }) => `Over ${span ? dates(span) : "the whole time of the records"}.`;

export const cityRates = (choice) => [
  heading(
    "Rate",
    `${title(choice.target)} by ${plain(choice.per)}`,
    later(async () => {
      const rates = await answers.rates(choice);
      return [headline(number(rates.city_rate), rateUnit(choice, rates)), h("p.hint", over(rates))];
    }),
  ),
  section(
    "Highest rates",
    later(() => highest(choice)),
  ),
];

async function highest(choice) {
  const { regions, least_denominator: least } = await answers.rates(choice);
  const rated = regions.filter((row) => row.smoothed !== null);
  const small = rated.filter((row) => row.small_denominator).length;
  return [
    regionList(
      largestFirst(rated, (row) => row.smoothed),
      (row) => withRange(row.smoothed, row),
      RANKED,
    ),
    allInTable(rated.length, RANKED),
    small > 0 &&
      h(
        "p.caution",
        `In ${counted(small, "region")} the ${plain(choice.per)} is under about ` +
          `${number(Number(least.toPrecision(2)))}, so a rate says little there.`,
      ),
  ];
}

export const regionRate = (choice, id) =>
  section(
    "Rate",
    later(async () => {
      const rates = await answers.rates(choice);
      const row = rates.rows.get(id);
      if (row.smoothed === null)
        return h("p.hint", `It has no records or no ${plain(choice.per)}, so no rate.`);
      return [
        headline(number(row.smoothed), rateUnit(choice, rates)),
        h(
          "p.hint",
          `Likely ${range(row)}. The raw rate is ${number(row.raw)}, and the city's ` +
            `${number(rates.city_rate)}. ${over(rates)}`,
        ),
        row.small_denominator &&
          h("p.caution", `Its ${plain(choice.per)} is too small for a rate to say much.`),
      ];
    }),
  );
