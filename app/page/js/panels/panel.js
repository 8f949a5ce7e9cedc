// The side panel: chooses what it shows.

import { chosen } from "../choice.js";
import { canBeStressed } from "../city.js";
import { $, h, put, section } from "../dom.js";
import { layerKind, layerKinds, setLayer } from "../layers/layers.js";
import { oneTabStop } from "../roving.js";
import { view, watch } from "../view.js";
import { about } from "./about.js";
import { clusters } from "./clusters.js";
import { cityForecast } from "./forecast.js";
import { group } from "./group.js";
import { attributes, overview, surprises } from "./overview.js";
import { cityRates } from "./rates.js";
import { region } from "./region.js";
import { robustness } from "./robustness.js";
import { drawOutcome } from "./scenario.js";
import { cityHotSpots, cityTrend } from "./trends.js";

const panel = $("panel");
/** What explains each layer while no region is selected. */
const BY_LAYER = {
  forecast: cityForecast,
  trend: cityTrend,
  "hot-spots": cityHotSpots,
  rate: cityRates,
  residual: surprises,
  attribute: attributes,
  clusters,
};

export const tabs = () =>
  [
    ["explore", "Explore"],
    canBeStressed() && ["robustness", "Stress test"],
    ["about", "About the model"],
  ].filter(Boolean);

export const tabName = () => (tabs().some(([name]) => name === view.tab) ? view.tab : "explore");

export const focusPanel = () => panel.focus({ preventScroll: view.region.length > 0 });

/** The function that draws the panel, then what it takes after the choice. */
function choose(choice) {
  const { name } = layerKind(choice);
  if (tabName() === "robustness") return [robustness, view.method];
  if (tabName() === "about") return [about];
  if (view.region.length > 1) return [group, view.region];
  if (view.region.length) return [region, view.region[0], name === "clusters", name === "rate"];
  return [wholeCity, name];
}

function wholeCity(choice, layer) {
  const others = layerKinds(choice).filter(({ name, question }) => question && name !== layer);
  const link = ({ name, question }) =>
    h("li", h("button.link", { onclick: () => setLayer(name) }, question));
  return [
    (BY_LAYER[layer] ?? (choice.target ? overview : clusters))(choice),
    others.length > 0 &&
      h("div.controls", section("Ask next", oneTabStop(h("ul.questions", others.map(link))))),
  ];
}

export function startPanel() {
  let shown;
  watch(Object.keys(view), () => {
    const choice = chosen();
    const [draw, ...inputs] = choose(choice);
    // A scenario redraws only its outcome, so that its form keeps the focus.
    const next = JSON.stringify([draw.name, inputs, { ...choice, edits: null }]);
    if (next === shown) return;
    shown = next;
    const focused = panel.contains(document.activeElement);
    put(panel, draw(choice, ...inputs)).scrollTop = 0;
    if (focused) panel.focus({ preventScroll: true });
  });
  // On a narrow screen the panel lies below the map, and this brings a chosen region into sight.
  watch(["region"], () => view.region.length && $("stage").scrollIntoView());
  watch(["scenario", "region", "target"], drawOutcome);
}
