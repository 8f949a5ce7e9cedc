// The choices around the map: city, target, layer, map or table, and the side panel's tabs.

import { city, target } from "./city.js";
import { $, h, options, put } from "./dom.js";
import { layerChoices, layerName } from "./layers.js";
import { TABS, tabName } from "./panels/panel.js";
import { change, view, watch } from "./view.js";
import { title } from "./words.js";

export function showCities(cities) {
  const menu = put($("city"), options(cities.map((c) => [c.city, title(c.city)]), city.city));
  menu.hidden = false;
  menu.disabled = cities.length === 1;
  menu.onchange = () => location.assign(`?${new URLSearchParams({ city: menu.value })}`);
  // Back restores a form's last choice, which here is the city that was left for.
  addEventListener("pageshow", () => (menu.value = city.city));
  $("synthetic").hidden = !city.synthetic;
  document.title = `${title(city.city)} · EUPAS`;
}

export function startToolbar() {
  const menu = put($("target"), options(city.targets.map((name) => [name, title(name)])));
  menu.hidden = !city.targets.length;
  menu.onchange = () => change({ target: menu.value });
  $("shows").hidden = !city.has_polygons;
  watch(["target"], () => (menu.value = target()));
  watch(["layer", "scenario", "target"], () =>
    switches($("layers"), layerChoices(), layerName(), setLayer));
  watch(["tab"], () => switches($("tabs"), TABS, tabName(), (tab) => change({ tab })));
  watch(["show"], () => switches($("shows"), [["map", "Map"], ["table", "Table"]], view.show,
    (show) => change({ show })));
}

/** Two layers have a panel that explains them, and it opens with them. */
function setLayer(layer) {
  const companions = {
    clusters: { tab: "explore" },
    vulnerability: { tab: "robustness", method: view.method || "pgd" },
  };
  change({ layer, ...companions[layer] });
}

/** Buttons for [value, label] pairs. They are reused, so that one keeps the keyboard's focus. */
function switches(node, choices, chosen, choose) {
  if ([...node.children].map((b) => b.value).join() !== choices.map(([value]) => value).join()) {
    put(node, choices.map(([value, label]) =>
      h("button", { value, onclick: () => choose(value) }, label)));
  }
  for (const button of node.children) button.ariaPressed = button.value === chosen;
}
