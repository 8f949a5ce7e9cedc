// The model card: limits, accuracy beside the baselines, and the data that went in.

import { city, inputs, target } from "../city.js";
import { facts, h, section, table } from "../dom.js";
import { number, percent, plain, title } from "../words.js";
import { heading, more } from "./parts.js";

const METHODS = [
  ["model", "This model"],
  ["ridge", "Plain regression"],
  ["neighbours_mean", "Neighbours' average"],
  ["mean", "City average"],
];
const MENDED = [
  ["merged", "merged from several rows"],
  ["repaired", "with a repaired outline"],
  ["isolated", "with no neighbour"],
  ["empty", "with no trips or places"],
];

export function about() {
  const { targets, land_use, clusters } = city.evaluation;
  return [
    heading("Model card", "How far to trust it",
      h("p.intro", `The model learns a profile of each region from its ${inputs("location")}, then ` +
        "predicts from it. A region's own recorded value is hidden from its prediction.")),
    section("Limits", h("ul.limits", city.limits.map((limit) => h("li", limit)))),
    target() && section(`Accuracy for ${plain(target())}`, accuracy(targets[target()])),
    land_use && section("Land use",
      h("p.hint", `With ${clusters} clusters, the match with the city's own districts is ` +
        `${land_use.nmi.toFixed(2)} (NMI) and ${land_use.ari.toFixed(2)} (ARI). 1 is perfect.`)),
    section("Build report", city.build_report ? build(city.build_report)
      : h("p.hint", "None: this city was fetched or generated, not built from raw files.")),
    section("Details", facts([
      ["Regions", number(city.regions)],
      ["Learns from", inputs("location")],
      ["Source", city.credit || "The city's own files"],
      ["Model", `${city.model}, seed ${city.settings.seed}`],
      ["Checkpoint", city.checkpoint],
      ["Service", [`${city.version} · `, h("a", { href: "docs" }, "API reference")]],
    ])),
  ];
}

function comparison(scores) {
  const node = table(["Method", "Average error", "R²"], METHODS.map(([key, label]) =>
    [label, number(scores[key].mae), scores[key].r2.toFixed(2).replace("-", "−")]));
  node.tBodies[0].rows[0].classList.add("lead");
  return node;
}

const accuracy = ({ random_folds, spatial_folds, coverage }) => [
  comparison(random_folds),
  h("p.hint", "Measured on hidden values. The error is the median's, and lower is better. " +
    "R² is the expected value's, and 1 is perfect. " +
    `The likely range aims to hold 90% of recorded values, and holds ${percent(coverage)}.`),
  spatial_folds && more("A harder test: whole areas hidden", comparison(spatial_folds)),
];

function build(report) {
  const files = Object.entries(report.inputs);
  const parts = ["rows", "placed", "missing", "outside", "filtered", "repeated"]
    .filter((part) => part !== "repeated" || files.some(([, input]) => part in input));
  const notes = [
    ...MENDED.filter(([key]) => report[key].length)
      .map(([key, words]) => `Regions ${words}: ${number(report[key].length)}.`),
    ...report.notes,
    ...files.flatMap(([name, { notes }]) => notes.map((note) => `${title(name)}: ${note}`)),
  ];
  return [
    h("p.hint", "What became of the rows in each input file."),
    h("div.scrolls", table(["Input", ...parts.map(title)], files.map(([name, input]) =>
      [title(name), ...parts.map((part) => number(input[part] ?? 0))]))),
    notes.map((note) => h("p.hint", note)),
  ];
}
