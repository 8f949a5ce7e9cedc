// The model card: limits, accuracy beside the baselines, and the data that went in.

import { coverage } from "../choice.js";
import { city, inputs } from "../city.js";
import { facts, h, section, table } from "../dom.js";
import { counted, number, percent } from "../numbers.js";
import { dates, plain, title } from "../words.js";
import { baseUse, testedElsewhere } from "./base.js";
import { heading, more } from "./parts.js";

const METHODS = [
  ["model", "This model"],
  ["without_base", "Without the base"],
  ["ridge", "Plain regression"],
  ["neighbours_mean", "Neighbours' average"],
  ["mean", "City average"],
];
const FORECASTERS = [
  ["model", "This model"],
  ["last_year_mean", "Last year's average"],
  ["same_period_last_year", "The same period last year"],
];
const MENDED = [
  ["merged", "merged from several rows"],
  ["repaired", "with a repaired outline"],
  ["isolated", "with no neighbour"],
  ["empty", "with no trips or places"],
];

export function about(choice) {
  const { target, history, evaluation } = choice;
  const { land_use, clusters } = city.evaluation;
  return [
    heading(
      "Model card",
      "How far to trust it",
      h(
        "p.intro",
        `The model learns a profile of each region from its ${inputs("location")}, then ` +
          "predicts from it. A region's own recorded value is hidden from its prediction.",
      ),
    ),
    history && section(`Forecasts of ${plain(target)}`, backtest(evaluation.backtest, history)),
    target &&
      section(
        `Expected ${plain(target)}, from the profile`,
        evaluation ? accuracy(evaluation) : testedElsewhere(choice),
        h("p.hint", `The figures cover ${coverage(choice)}.`),
      ),
    city.base && section("Learnt from other cities", baseUse(city.base)),
    section(
      "Limits",
      h(
        "ul.limits",
        city.limits.map((limit) => h("li", limit)),
      ),
    ),
    land_use &&
      section(
        "Land use",
        h(
          "p.hint",
          `With ${clusters} clusters, the match with the city's own districts is ` +
            `${land_use.nmi.toFixed(2)} (NMI) and ${land_use.ari.toFixed(2)} (ARI). 1 is perfect.`,
        ),
      ),
    section(
      "Build report",
      city.build_report
        ? build(city.build_report)
        : h("p.hint", "None: this city was fetched or generated, not built from raw files."),
    ),
    section(
      "Details",
      facts([
        ["Regions", number(city.regions)],
        ["Learns from", inputs("location")],
        ["Source", city.credit || "The city's own files"],
        ["Model", `${city.model}, seed ${city.settings.seed}`],
        ["Checkpoint", city.checkpoint],
        ["Service", [`${city.version} · `, h("a", { href: "docs" }, "API reference")]],
      ]),
    ),
  ];
}

function comparison(scores) {
  return table(
    ["Method", "Average error", "R²"],
    METHODS.filter(([key]) => scores[key]).map(([key, label]) => [
      label,
      number(scores[key].mae),
      scores[key].r2.toFixed(2).replace("-", "−"),
    ]),
    "led",
  );
}

function backtest(found, { recorded }) {
  if (!found) return h("p.caution", "The records are too short to test the forecast on.");
  const { model, origins, horizon, period, summary } = found;
  const top = model.top.at(-1);
  const rows = FORECASTERS.filter(([key]) => found[key]).map(([key, label]) => [
    label,
    number(found[key].mae),
    number(found[key].deviance),
    top && percent(found[key].top.at(-1).hit_rate),
  ]);
  return [
    h(
      "p.hint",
      `Tried on ${dates({ start: origins[0], end: recorded.end })}, ` +
        `${counted(horizon, period)} at a time, seeing only earlier records.`,
    ),
    table(["Method", "Average error", "Deviance", top && "Caught"], rows, "led"),
    h(found.beats_plain_methods ? "p" : "p.caution", summary),
    h(
      "p.hint",
      `Error and deviance are for one region in one ${period}, and lower is better. `,
      top &&
        `Caught is the share of events in the ${percent(top.area_share)} of the ` +
          `${city.has_polygons ? "area" : "regions"} that a method ranked highest. `,
      `The likely range aims to hold at least 90% of the counts, and held ${percent(model.coverage)}.`,
    ),
  ];
}

const accuracy = ({ random_folds, spatial_folds, coverage }) => [
  comparison(random_folds),
  h(
    "p.hint",
    "Measured on hidden values. The error is the median's, and lower is better. " +
      "R² is the expected value's, and 1 is perfect. " +
      `The likely range aims to hold 90% of recorded values, and holds ${percent(coverage)}.`,
  ),
  spatial_folds && more("A harder test: whole areas hidden", comparison(spatial_folds)),
];

function build(report) {
  const files = Object.entries(report.inputs);
  const parts = ["rows", "placed", "missing", "outside", "filtered", "repeated"].filter(
    (part) => part !== "repeated" || files.some(([, input]) => part in input),
  );
  const notes = [
    ...MENDED.filter(([key]) => report[key].length).map(
      ([key, words]) => `Regions ${words}: ${number(report[key].length)}.`,
    ),
    ...report.notes,
    ...files.flatMap(([name, { notes }]) => notes.map((note) => `${title(name)}: ${note}`)),
  ];
  return [
    h("p.hint", "What became of the rows in each input file."),
    h(
      "div.scrolls",
      table(
        ["Input", ...parts.map(title)],
        files.map(([name, input]) => [
          title(name),
          ...parts.map((part) => number(input[part] ?? 0)),
        ]),
      ),
    ),
    notes.map((note) => h("p.hint", note)),
  ];
}
