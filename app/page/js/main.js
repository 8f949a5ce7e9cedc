// Starts the page.

import * as answers from "./answers.js";
import { askService, askedCity } from "./api.js";
import { chosen } from "./choice.js";
import { city, openCard, openRegions } from "./city.js";
import { $, h } from "./dom.js";
import { cityAddress, startHeader } from "./header.js";
import { startKeyboard } from "./keyboard.js";
import { layerKind } from "./layers/layers.js";
import { load } from "./loading.js";
import { prepareMap } from "./map/map.js";
import { startPanel } from "./panels/panel.js";
import { noteCities } from "./panels/similar.js";
import { startSearch } from "./search.js";
import { watchService } from "./service.js";
import { startStage } from "./stage.js";
import { startTable } from "./table.js";
import { startToolbar } from "./toolbar.js";

/** A large city's shapes take seconds, so the usual first layer is asked for meanwhile. */
function askAhead() {
  const first = { forecast: answers.forecast, predicted: answers.scenario }[layerKind().name];
  first?.(chosen());
}

watchService();
load($("start"), async () => {
  const { cities } = await askService("cities");
  const asked = askedCity();
  if (asked !== null && !cities.some((served) => served.city === asked)) {
    return h(
      "p.fault",
      `No city named “${asked}” is served here. `,
      h("a", { href: "." }, "Open another"),
    );
  }
  await openCard();
  // So that a copied link names its city, whichever is first when it is opened.
  history.replaceState(null, "", cityAddress(city.city) + location.hash);
  const regions = openRegions();
  askAhead();
  await Promise.all([regions, city.has_polygons && prepareMap()]);
  $("start").hidden = true;
  document.querySelector("main").hidden = false;
  startHeader(cities);
  noteCities(cities);
  startToolbar();
  startSearch();
  startTable();
  startStage();
  startPanel();
  startKeyboard();
});
