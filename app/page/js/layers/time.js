// The layers that come from recorded events: forecasts, trends, hot spots and rates.

import * as answers from "../answers.js";
import { attributes } from "../city.js";
import { brief, number, range, signedPercent } from "../numbers.js";
import { BLUES, NEUTRAL, ORANGES, PLUM, TEAL, kinds, sequential } from "../scales.js";
import { dates, plain, title } from "../words.js";
import { days, fieldsOf, valuesOf, yesOrNo } from "./columns.js";

const TRENDS = [
  ["up", "Really rising", ORANGES[2]],
  ["higher", "Higher, but could be chance", ORANGES[0]],
  ["same", "Unchanged", NEUTRAL],
  ["lower", "Lower, but could be chance", BLUES[0]],
  ["down", "Really falling", BLUES[2]],
];

export const gain = (row) => row.recent - row.before;

export const hasTrends = ({ history }) => history?.periods > 1;

export const forecast = {
  label: "Forecast",
  question: "How many should we expect, and where?",
  options: ["ahead"],
  suits: (choice) => choice.history,
  async load(choice) {
    const { rows } = await answers.forecast(choice);
    const field = fieldsOf(rows);
    const main = field("prediction", "Expected");
    return {
      title: `${title(choice.target)}: forecast for ${choice.when}`,
      hint: "The number of events to expect in each region.",
      detail: choice.when,
      main,
      scale: sequential(valuesOf(main), TEAL),
      label: (id) => brief(main.value(id)),
      describe: (id) => `${main.text(id)} expected, likely ${range(rows.get(id))}`,
      columns: [
        main,
        field("lower", "Likely from"),
        field("upper", "Likely to"),
        ...days("", choice.span),
      ],
    };
  },
};

export const trend = {
  label: "Trend",
  question: "Where is it really rising?",
  options: ["window"],
  suits: hasTrends,
  async load(choice) {
    const { rows, recent, before } = await answers.trends(choice);
    const [field, scale] = [fieldsOf(rows), kinds(TRENDS)];
    const kind = (id) => {
      const row = rows.get(id);
      if (row.recent === null) return null;
      return row.trend === "none"
        ? ["lower", "same", "higher"][Math.sign(gain(row)) + 1]
        : row.trend;
    };
    const verdict = (id) => scale.steps[scale.stepOf(kind(id))]?.label ?? "unknown";
    // Real rises first and real falls last, each by the events gained.
    const order = (id) => kind(id) && gain(rows.get(id)) - 1e12 * scale.stepOf(kind(id));
    const main = { ...field("trend", "Trend"), text: verdict, order };
    const counts = [field("before", "Before"), field("recent", "Lately")];
    return {
      title: `${title(choice.target)}: ${dates(recent)}, against ${dates(before)}`,
      hint: "Only the dark colours are changes that chance cannot explain.",
      detail: dates(recent),
      main,
      scale,
      colourBy: kind,
      label: () => "",
      describe: (id) => `${counts.map(({ text }) => text(id)).join(" → ")}. ${verdict(id)}`,
      columns: [
        main,
        ...counts,
        field("change", "Change", signedPercent),
        field("lower"),
        field("upper"),
        ...days("before_", before),
        ...days("recent_", recent),
      ],
    };
  },
};

export const hotSpots = {
  label: "Hot spots",
  question: "Where are the hot spots?",
  options: ["window"],
  suits: hasTrends,
  async load(choice) {
    const { rows, recent } = await answers.trends(choice);
    const field = fieldsOf(rows);
    const [events, z] = [field("recent", "Recorded"), field("hot_spot_z", "Strength (z)")];
    const order = (id) =>
      events.value(id) === null ? null : 1e6 * rows.get(id).hot_spot + z.value(id);
    const main = { ...field("hot_spot", "Hot spot", yesOrNo), order };
    return {
      title: `${title(choice.target)}: hot spots, ${dates(recent)}`,
      hint: "Neighbours that have more events between them than chance would put together.",
      detail: dates(recent),
      main,
      scale: kinds([
        [true, "Hot spot", ORANGES[2]],
        [false, "Not a hot spot", NEUTRAL],
      ]),
      colourBy: (id) => (events.value(id) === null ? null : main.value(id)),
      label: events.text,
      describe: (id) =>
        `${events.text(id)} recorded. ${main.value(id) ? "In" : "Not in"} a hot spot`,
      columns: [main, events, z, ...days("recent_", recent)],
    };
  },
};

export const rateUnit = ({ per }, { span }) => `per 1,000 ${plain(per)}${span ? " a year" : ""}`;

export const rate = {
  label: "Rate",
  question: "Where is it high for the number of people?",
  options: ["per", "window"],
  suits: ({ evaluation }) => evaluation?.total_ratio != null && attributes().length > 0,
  async load(choice) {
    const answer = await answers.rates(choice);
    const [field, unit] = [fieldsOf(answer.rows), rateUnit(choice, answer)];
    const main = field("smoothed", "Rate");
    return {
      title: `${title(choice.target)} ${unit}${answer.span ? `, ${dates(answer.span)}` : ""}`,
      hint: `Small regions are drawn towards the city's rate of ${number(answer.city_rate)}.`,
      detail: `per ${choice.per}`,
      main,
      scale: sequential(valuesOf(main), PLUM),
      describe: (id) => `${main.text(id)} ${unit}, likely ${range(answer.rows.get(id))}`,
      columns: [
        main,
        field("lower", "Likely from"),
        field("upper", "Likely to"),
        field("raw", "Raw rate"),
        field("count", "Recorded"),
        field("denominator", title(choice.per)),
        field("small_denominator"),
        ...(answer.span ? days("", answer.span) : []),
      ],
    };
  },
};
