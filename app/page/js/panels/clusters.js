// The land-use clusters, and what sets each apart.

import * as answers from "../answers.js";
import { city, inputs } from "../city.js";
import { field, form, h, swatch } from "../dom.js";
import { later } from "../loading.js";
import { groups } from "../scales.js";
import { change, view } from "../view.js";
import { category, number } from "../words.js";
import { heading } from "./parts.js";

const MAX_CLUSTERS = 200;

export const clusters = () => [
  heading("Land use", "Regions that work alike",
    h("p.intro", `Regions are grouped by their ${inputs("location")}. Nobody told the ` +
      "model where the city's districts are.")),
  form(({ k }) => change({ k }),
    field("Number of clusters", h("input", { name: "k", type: "number", value: view.k, min: 2,
      max: Math.min(MAX_CLUSTERS, city.regions), placeholder: "Automatic" })),
    h("button", "Regroup")),
  later(async () => {
    const { clusters, nmi } = await answers.landUse();
    return [
      nmi != null && h("p.hint", `Match with the city's own districts: ${nmi.toFixed(2)}, ` +
        "where 1 is perfect (NMI)."),
      clusters.map(profile),
    ];
  }),
];

export function profile({ cluster, size, traits }) {
  const side = (word, sign) => {
    const named = traits.filter(({ score }) => Math.sign(score) === sign)
      .map((trait) => category(trait.table, trait.category));
    return named.length > 0 && h("p.hint", h("b", word), ` ${named.join(", ")}`);
  };
  return h("div.cluster",
    h("div.row.spread",
      h("h3", swatch(groups.colour(cluster)), `Cluster ${cluster}`),
      h("span.hint", size === 1 ? "1 region" : `${number(size)} regions`)),
    side("More", 1), side("Fewer", -1));
}
