// What really rose or fell, and the hot spots.

import * as answers from "../answers.js";
import { h, section } from "../dom.js";
import { gain } from "../layers/time.js";
import { later } from "../loading.js";
import { counted, difference, number, percent } from "../numbers.js";
import { dates, plain } from "../words.js";
import { RANKED, allInTable, heading, headline, largestFirst, moved, regionList } from "./parts.js";

const VERDICTS = {
  up: "That is a real rise.",
  down: "That is a real fall.",
  none: "Chance could explain the difference.",
};

const comparison = (trends, { recent, before }) => [
  h("b", number(recent)),
  ` over ${dates(trends.recent)}, against `,
  h("b", number(before)),
  ` over ${dates(trends.before)}. `,
];

export const cityTrend = (choice) => [
  heading("Trend", `Real changes in ${plain(choice.target)}`),
  section(
    "Really rising",
    later(() => rises(choice, RANKED)),
  ),
  section(
    "Really falling",
    later(async () => changed(await answers.trends(choice), "down", RANKED)),
  ),
  later(async () => h("p.hint", (await answers.trends(choice)).note)),
];

export async function rises(choice, count) {
  const trends = await answers.trends(choice);
  const verdict = trends.same_season
    ? VERDICTS[trends.city.trend]
    : "These are different seasons, so that is no sign of a trend.";
  return [
    h("p", "The city recorded ", comparison(trends, trends.city), verdict),
    changed(trends, "up", count),
  ];
}

function changed({ regions }, trend, count) {
  const rows = largestFirst(
    regions.filter((row) => row.trend === trend),
    (row) => Math.abs(gain(row)),
  );
  const known = regions.filter((row) => row.recent !== null).length;
  return [
    h(
      `p.hint.${trend === "up" ? "rises" : "falls"}`,
      `${rows.length ? number(rows.length) : "None"} of ` +
        `${counted(known, "region")} ${trend === "up" ? "rose" : "fell"} by more than chance explains.`,
    ),
    rows.length > 0 && regionList(rows, (row) => moved(difference(row.before, row.recent)), count),
  ];
}

export async function regionTrend(choice, id) {
  const trends = await answers.trends(choice);
  const row = trends.rows.get(id);
  return h(
    "p.trend",
    "It recorded ",
    comparison(trends, row),
    VERDICTS[row.trend],
    row.hot_spot && " It lies in a hot spot.",
  );
}

export const cityHotSpots = (choice) => [
  heading(
    "Concentration",
    `Hot spots of ${plain(choice.target)}`,
    later(() => hotSpots(choice)),
  ),
];

async function hotSpots(choice) {
  const { regions, recent, city } = await answers.trends(choice);
  const hot = largestFirst(
    regions.filter((row) => row.hot_spot),
    (row) => row.recent,
  );
  if (!hot.length) return h("p", `No group of neighbours stands out over ${dates(recent)}.`);
  const events = hot.reduce((total, row) => total + row.recent, 0);
  return [
    headline(number(hot.length), `${hot.length > 1 ? "regions lie" : "region lies"} in hot spots`),
    h(
      "p",
      `They recorded ${number(events)} over ${dates(recent)}, which is ` +
        `${percent(events / city.recent)} of the city's. The busiest:`,
    ),
    regionList(hot, (row) => h("b", number(row.recent)), RANKED),
    allInTable(hot.length, RANKED),
  ];
}
