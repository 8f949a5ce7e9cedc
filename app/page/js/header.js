// The city's name, the menu of other cities, and the briefing's button.

import { city } from "./city.js";
import { $, h, put } from "./dom.js";
import { saveBriefing } from "./downloads.js";
import { oneTabStop } from "./roving.js";
import { cityName } from "./words.js";

export const cityAddress = (name) => `?${new URLSearchParams({ city: name })}`;

export function startHeader(cities) {
  // Links and not a select, whose arrow keys would load each city that they pass.
  const link = ({ city: name }) =>
    h(
      "a",
      { href: cityAddress(name), "aria-current": name === city.city && "page" },
      cityName(name),
    );
  const menu = oneTabStop(put($("cities"), cities.map(link)));
  menu.ontoggle = ({ newState }) =>
    newState === "open" && menu.querySelector("[aria-current]").focus();
  put($("city"), cityName(city.city)).hidden = false;
  $("city").disabled = cities.length === 1;
  $("synthetic").hidden = !city.synthetic;
  $("briefing").hidden = !city.targets.length;
  $("briefing").onclick = saveBriefing;
  document.title = `${cityName(city.city)} · EUPAS`;
}
