// The side panel: chooses what it shows.

import { target } from "../city.js";
import { $, put } from "../dom.js";
import { layerName } from "../layers.js";
import { view, watch } from "../view.js";
import { about } from "./about.js";
import { clusters } from "./clusters.js";
import { overview } from "./overview.js";
import { region } from "./region.js";
import { robustness } from "./robustness.js";
import { drawOutcome } from "./scenario.js";

export const TABS = [
  ["explore", "Explore"],
  ["robustness", "Stress test"],
  ["about", "About the model"],
];

export const tabName = () => (TABS.some(([name]) => name === view.tab) ? view.tab : "explore");

/** The function that draws the panel, then all that its drawing depends on. */
function choose() {
  const clustered = layerName() === "clusters" || !target();
  if (tabName() === "robustness") return [robustness, view.method, view.epsilon];
  if (tabName() === "about") return [about];
  if (view.region) return [region, view.region, clustered, view.k];
  return clustered ? [clusters, view.k] : [overview];
}

export function startPanel() {
  const panel = $("panel");
  let shown;
  watch(Object.keys(view), () => {
    const [draw, ...inputs] = choose();
    const next = JSON.stringify([draw.name, inputs, target()]);
    if (next === shown) return;
    shown = next;
    const focused = panel.contains(document.activeElement);
    put(panel, draw(...inputs)).scrollTop = 0;
    if (focused) panel.focus({ preventScroll: true });
  });
  // On a narrow screen the panel lies below the map, and this brings a chosen region into sight.
  watch(["region"], () => view.region && $("stage").scrollIntoView());
  watch(["scenario", "region", "target"], drawOutcome);
}
