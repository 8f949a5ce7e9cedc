// One region: its forecast, what its profile suggests and why, what would change it, and its likes.

import * as answers from "../answers.js";
import { coverage } from "../choice.js";
import { attributes, city, hasInputs, inputs } from "../city.js";
import { facts, h, section } from "../dom.js";
import { later } from "../loading.js";
import { number, signed } from "../numbers.js";
import { capital, category, title } from "../words.js";
import { profile } from "./clusters.js";
import { regionForecast } from "./forecast.js";
import { EXTRAPOLATED, FEW, bars, headline, more, transferredNote } from "./parts.js";
import { regionRate } from "./rates.js";
import { scenarioEditor } from "./scenario.js";
import { selectionControls } from "./selection.js";
import { similarRegions } from "./similar.js";

export function region(choice, id, clustered, rated) {
  const name = city.names.get(id);
  if (!name) return [selectionControls(), h("p.fault", `This city has no region “${id}”.`)];
  return [
    h(
      "div.stack",
      selectionControls(),
      h("h2", name),
      name !== `Region ${id}` && h("p.hint", `Id ${id}`),
    ),
    clustered && later(() => cluster(choice, id)),
    rated && regionRate(choice, id),
    regionForecast(choice, id),
    choice.target &&
      section(
        `${choice.transferred ? "What" : "The whole record, and what"} its profile suggests`,
        transferredNote(choice),
        later(() => prediction(choice, id)),
      ),
    choice.target &&
      hasInputs() && [
        scenarioEditor(id),
        section(
          "What lies behind it",
          later(() => drivers(choice, id)),
        ),
      ],
    attributes().length > 0 &&
      section(
        "Attributes",
        later(() => described(id)),
      ),
    similarRegions(id),
  ];
}

async function prediction(choice, id) {
  const { figure } = choice;
  const { prediction, median, lower, upper, observed, extrapolated } = (
    await answers.baseline(choice, [id])
  ).rows.get(id);
  const low = Math.min(0, lower, observed ?? 0);
  const span = 1.08 * (Math.max(upper, observed ?? upper) - low) || 1;
  const at = (value) => `${(100 * (value - low)) / span}%`;
  const verdict = observed > upper ? "above" : observed < lower ? "below" : "within";
  return h(
    "div.stack.profile",
    headline(figure(prediction), "expected from its profile"),
    h("p.hint.coverage", `Over ${coverage(choice)}.`),
    extrapolated && h("p.caution", EXTRAPOLATED),
    h(
      "div.track.interval",
      h("i.band", { style: { left: at(lower), width: at(low + upper - lower) } }),
      h("i.mark.predicted", { style: { left: at(prediction) } }),
      observed != null && h("i.mark.recorded", { style: { left: at(observed) } }),
    ),
    h(
      "div.hint",
      h(
        "p",
        h("i.swatch.band"),
        "Likely between ",
        h("b", figure(lower)),
        " and ",
        h("b", figure(upper)),
        `, 9 times in 10. The median is ${figure(median)}`,
      ),
      !choice.transferred &&
        h(
          "p",
          h("i.swatch.recorded"),
          observed == null
            ? "No value is recorded here"
            : ["Recorded ", h("b", figure(observed)), `, ${verdict} that range`],
        ),
    ),
  );
}

async function cluster(choice, id) {
  const { rows, clusters } = await answers.landUse(choice);
  return profile(clusters.find(({ cluster }) => cluster === rows.get(id).cluster));
}

async function drivers(choice, id) {
  const { baseline, prediction, contributions, tables, baseline_description, unexplained } =
    await answers.explanation(choice, id);
  const parts = contributions.map((part) => ({
    label: capital(category(part.table, part.category)),
    hint: `${number(part.count)} here, against ${number(part.baseline_count)}`,
    value: part.contribution,
  }));
  const rest = parts.splice(FEW);
  if (rest.length) {
    parts.push({ label: "Everything else", value: rest.reduce((sum, p) => sum + p.value, 0) });
  }
  const byTable = tables.map((part) => ({ label: title(part.table), value: part.contribution }));
  return [
    h(
      "p.hint",
      `With average ${inputs()}, the expected value here would be ` +
        `${choice.figure(baseline)}. These differences take it to ${choice.figure(prediction)}.`,
    ),
    bars(parts),
    unexplained != null &&
      h(
        "p.hint",
        `Left unexplained: ${signed(unexplained)}, the gap from there ` + "to the recorded value.",
      ),
    more("By kind of data", bars(byTable), h("p.hint", `Baseline: ${baseline_description}`)),
  ];
}

const described = async (id) =>
  facts(
    Object.entries((await answers.region(id)).attributes).map(([name, value]) => [
      title(name),
      number(value),
    ]),
  );
