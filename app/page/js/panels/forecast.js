// The next period and the last year's trend, for the city and for one region.

import * as answers from "../answers.js";
import { city, nextPeriod, target, timeline } from "../city.js";
import { h, section } from "../dom.js";
import { later } from "../loading.js";
import { number, percent } from "../words.js";
import { regionList } from "./parts.js";

const VERDICTS = {
  up: "That is a real rise.",
  down: "That is a real fall.",
  none: "Chance could explain the difference.",
};

export const cityForecast = () => timeline() && [
  section(`Forecast for ${nextPeriod()}`, later(async () => {
    const { total, sums } = await answers.forecast();
    const busiest = sums.toSorted((a, b) => b.prediction - a.prediction);
    return [
      expected(total),
      h("p.hint", city.evaluation.targets[target()].backtest?.summary),
      regionList(busiest, (row) => h("b", number(row.prediction))),
    ];
  })),
  hasTrends() && section("Really rising", later(rising)),
];

export const regionForecast = (id) => timeline() &&
  section(`Forecast for ${nextPeriod()}`, later(async () => {
    const row = (await answers.forecast()).rows.get(id);
    if (!row) return h("p.hint", "The records do not cover this region.");
    if (!hasTrends()) return expected(row);
    const trends = await answers.trends();
    return [expected(row), change(trends, trends.regions.find((r) => r.region_id === id))];
  }));

const hasTrends = () => timeline().periods > 1;

const expected = ({ prediction, lower, upper }) =>
  h("p.forecast", h("b", number(prediction)),
    ` expected, with a 90% range from ${number(lower)} to ${number(upper)}`);

const change = (trends, { recent, before, trend }) =>
  h("p.hint", `Recorded from ${trends.recent.start} to ${trends.recent.end}: ${number(recent)}. ` +
    `From ${trends.before.start} to ${trends.before.end}: ${number(before)}. ` +
    VERDICTS[trend]);

async function rising() {
  const trends = await answers.trends();
  const rows = trends.regions.filter(({ trend }) => trend === "up");
  rows.sort((a, b) => b.recent - b.before - (a.recent - a.before));
  return [
    change(trends, trends.city),
    h("p.hint", `Regions with a rise beyond chance: ${number(rows.length)}.`),
    regionList(rows, (row) => h("b.up", row.change == null ? "new" : `+${percent(row.change)}`)),
  ];
}
