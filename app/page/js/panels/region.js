// One region: its prediction, what lies behind it, what would change it, and regions like it.

import * as answers from "../answers.js";
import { city, hasInputs, inputs, target } from "../city.js";
import { h, section } from "../dom.js";
import { later } from "../loading.js";
import { mapped } from "../stage.js";
import { select } from "../view.js";
import { capital, category, number, plain, signed, title } from "../words.js";
import { profile } from "./clusters.js";
import { regionForecast } from "./forecast.js";
import { EXTRAPOLATED, LISTED, bars, more, regionList } from "./parts.js";
import { scenarioEditor } from "./scenario.js";

export function region(id, clustered) {
  const back = h("div", h("button.link", { onclick: () => select("") }, "← Whole city"));
  if (!city.names.has(id)) return [back, h("p.fault", `This city has no region “${id}”.`)];
  return [
    h("div.stack", back, h("h2", city.names.get(id)), target() && later(() => prediction(id))),
    regionForecast(id),
    clustered && later(() => cluster(id)),
    target() && hasInputs() &&
      [scenarioEditor(id), section("What lies behind it", later(() => drivers(id)))],
    section("Regions like this one", later(() => similar(id))),
  ];
}

async function prediction(id) {
  const { prediction, median, lower, upper, observed, extrapolated } =
    (await answers.baseline()).rows.get(id);
  const low = Math.min(0, lower, observed ?? 0);
  const span = 1.08 * (Math.max(upper, observed ?? upper) - low) || 1;
  const at = (value) => `${(100 * (value - low)) / span}%`;
  const verdict = observed > upper ? "above" : observed < lower ? "below" : "within";
  return [
    h("p.figure", number(prediction), " ", h("small", `expected ${plain(target())}`)),
    extrapolated && h("p.caution", EXTRAPOLATED),
    h("div.track.interval",
      h("i.band", { style: { left: at(lower), width: at(low + upper - lower) } }),
      h("i.mark.predicted", { style: { left: at(prediction) } }),
      observed != null && h("i.mark.recorded", { style: { left: at(observed) } })),
    h("div.hint",
      h("p", h("i.swatch.band"), "Likely between ", h("b", number(lower)), " and ",
        h("b", number(upper)), `, 9 times in 10. The median is ${number(median)}`),
      h("p", h("i.swatch.recorded"), observed == null
        ? "No value is recorded here"
        : ["Recorded ", h("b", number(observed)), `, ${verdict} that range`])),
  ];
}

async function cluster(id) {
  const { assignments, clusters } = await answers.landUse();
  const own = assignments.find(({ region_id }) => region_id === id).cluster;
  return profile(clusters.find(({ cluster }) => cluster === own));
}

async function drivers(id) {
  const { baseline, prediction, contributions, tables, baseline_description, unexplained } =
    await answers.explanation(id);
  const parts = contributions.map((part) => ({
    label: capital(category(part.table, part.category)),
    hint: `${number(part.count)} here, against ${number(part.baseline_count)}`,
    value: part.contribution,
  }));
  const rest = parts.splice(LISTED);
  if (rest.length) {
    parts.push({ label: "Everything else", value: rest.reduce((sum, p) => sum + p.value, 0) });
  }
  const byTable = tables.map((part) => ({ label: title(part.table), value: part.contribution }));
  return [
    h("p.hint", `With average ${inputs()}, the expected value here would be ` +
      `${number(baseline)}. These differences take it to ${number(prediction)}.`),
    bars(parts),
    unexplained != null && h("p.hint", `Left unexplained: ${signed(unexplained)}, the gap from there ` +
      "to the recorded value."),
    more("By kind of data", bars(byTable), h("p.hint", `Baseline: ${baseline_description}`)),
  ];
}

const similar = async (id) => [
  h("p.hint", `By their ${inputs("location")}, where 1 is identical.`,
    mapped() && " They have dashed borders on the map."),
  regionList((await answers.similar(id)).similar, ({ score }) => h("b", score.toFixed(2))),
];
