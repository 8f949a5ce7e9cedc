// The land-use clusters, and what sets each apart.

import * as answers from "../answers.js";
import { MAX_CLUSTERS } from "../choice.js";
import { city, inputs } from "../city.js";
import { field, form, h, swatch } from "../dom.js";
import { later } from "../loading.js";
import { counted, number, percent } from "../numbers.js";
import { clusterColour } from "../scales.js";
import { change } from "../view.js";
import { capital, category, isCode, listed } from "../words.js";
import { heading } from "./parts.js";

const TRAITS = 3;

export const clusters = (choice) => [
  heading(
    "Land use",
    "Regions that work alike",
    h(
      "p.intro",
      `Regions are grouped by their ${inputs("location")}. Nobody told the ` +
        "model where the city's districts are.",
    ),
  ),
  form(
    ({ k }) => change({ k }),
    field(
      "Number of clusters",
      h("input", {
        name: "k",
        type: "number",
        value: choice.k,
        min: 2,
        max: Math.min(MAX_CLUSTERS, city.regions),
        placeholder: "Automatic",
      }),
    ),
    h("button", "Regroup"),
  ),
  later(async () => {
    const { clusters, nmi } = await answers.landUse(choice);
    return [
      nmi != null &&
        h(
          "p.hint",
          `Match with the city's own districts: ${nmi.toFixed(2)}, ` + "where 1 is perfect (NMI).",
        ),
      Object.values(city.tables).flat().some(isCode) &&
        h("p.hint", "This city's files number some types and do not name them."),
      clusters.map(profile),
    ];
  }),
];

function amount({ table, category: name, mean, city_mean: usual }) {
  const ratio = mean / usual;
  const against = !(mean > 0 && usual > 0)
    ? "against"
    : ratio >= 2
      ? `${number(Number(ratio.toPrecision(2)))} times`
      : `${percent(Number(Math.abs(ratio - 1).toFixed(2)))} ${ratio < 1 ? "below" : "above"}`;
  return h(
    "li",
    `${capital(category(table, name))}: `,
    h("b", number(mean)),
    `${table === "attributes" ? " on average" : " a region"}, ${against} the city's ${number(usual)}`,
  );
}

const standsOut = ({ mean, city_mean: usual }) => Math.abs(mean - usual) > usual / 5;

export const profile = ({ cluster, name, size, traits, totals, typical }) =>
  h(
    "div.cluster",
    h("h3", swatch(clusterColour(cluster)), `Cluster ${cluster}: ${name}`),
    h(
      "p.hint",
      `${counted(size, "region")}${size > typical.length ? ", such as" : ":"} ` +
        listed(typical.map((id) => city.names.get(id))),
    ),
    h("ul.hint", traits.slice(0, TRAITS).map(amount), totals.filter(standsOut).map(amount)),
  );
