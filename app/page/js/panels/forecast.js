// The forecast, for the city and for one region.

import * as answers from "../answers.js";
import { historyChart } from "../charts/history.js";
import { h, put, section } from "../dom.js";
import { hasTrends } from "../layers/time.js";
import { afterPaint, later } from "../loading.js";
import { counted, events, percent, range } from "../numbers.js";
import { selectAll } from "../view.js";
import { dates, title } from "../words.js";
import {
  FEW,
  RANKED,
  allInTable,
  heading,
  largestFirst,
  regionList,
  sum,
  withRange,
} from "./parts.js";
import { regionTrend, rises } from "./trends.js";

const [CHARTED, CHARTED_AHEAD] = [36, 3];

export const cityForecast = (choice) => [
  heading(
    "Forecast",
    `${title(choice.target)}, ${choice.when}`,
    later(async () =>
      sum((await answers.forecast(choice)).total, "expected across the city", events),
    ),
    h("p.hint", `From the records of ${dates(choice.history.recorded)}.`),
    caution(choice),
  ),
  section(
    "Where to expect the most",
    later(() => ranking(choice)),
  ),
  hasTrends(choice) &&
    section(
      "Really rising",
      afterPaint(() => rises(choice, FEW)),
    ),
];

function caution({ evaluation: { backtest } }) {
  if (backtest?.beats_plain_methods) return null;
  return h(
    "p.caution",
    backtest
      ? "In a test, this forecast did no better than repeating last year."
      : "The records are too short to test this forecast.",
    " Treat it as a rough guide.",
  );
}

async function ranking(choice) {
  const { sums, total } = await answers.forecast(choice);
  const top = largestFirst(sums, (row) => row.prediction).slice(0, RANKED);
  const ids = top.map((row) => row.region_id);
  const together = async () => {
    const own = (await answers.forecast(choice, ids)).total;
    return h(
      "p.together",
      h("button.link", { onclick: () => selectAll(ids) }, `These ${ids.length} together`),
      ": ",
      h("b", events(own.prediction)),
      `, likely ${range(own)}. That is ` +
        `${percent(own.prediction / (total.prediction || 1))} of the city's.`,
    );
  };
  return [
    h("p.row.spread.hint", h("span", "Region"), h("span", "Likely range, and expected")),
    regionList(top, (row) => withRange(row.prediction, row), RANKED),
    later(together),
    allInTable(sums.length, RANKED),
  ];
}

export const regionForecast = (choice, id) =>
  choice.history &&
  section(
    `${title(choice.target)}: forecast for ${choice.when}`,
    later(async () => {
      const row = (await answers.forecast(choice)).rows.get(id);
      if (!row) return h("p.hint", "The records do not cover this region, so it has no forecast.");
      return [
        sum(row, "expected", events),
        caution(choice),
        later(() => timeline(choice, id)),
        hasTrends(choice) && afterPaint(() => regionTrend(choice, id)),
      ];
    }),
  );

async function timeline(choice, id) {
  const ahead = Math.min(Math.max(choice.horizon, CHARTED_AHEAD), choice.history.max_horizon);
  const [{ history, period }, { forecasts }] = await Promise.all([
    answers.history(choice, id),
    answers.comingPeriods(choice, id, ahead),
  ]);
  const figure = h("figure.stack");
  const toggle = h("button.link");
  const draw = (all) => {
    put(figure, historyChart([...history.slice(all ? 0 : -CHARTED), ...forecasts], period));
    put(toggle, all ? `Show the last ${CHARTED}` : `Show all ${counted(history.length, period)}`);
    toggle.onclick = () => draw(!all);
  };
  draw(false);
  return [figure, history.length > CHARTED && h("p.hint.controls", toggle)];
}
