// Starts the page.

import { ask } from "./api.js";
import { city, openCity } from "./city.js";
import { $, h } from "./dom.js";
import { load } from "./loading.js";
import { startPanel } from "./panels/panel.js";
import { startSearch } from "./search.js";
import { startStage } from "./stage.js";
import { showCities, startToolbar } from "./toolbar.js";
import { select, view } from "./view.js";

load($("start"), async () => {
  const { cities } = await ask("cities");
  const asked = new URLSearchParams(location.search).get("city");
  if (asked !== null && !cities.some((served) => served.city === asked)) {
    return h("p.fault", `No city named “${asked}” is served here. `,
      h("a", { href: "." }, "Open another"));
  }
  await openCity();
  // So that a copied link names its city, whichever is first when it is opened.
  history.replaceState(null, "", `?${new URLSearchParams({ city: city.city })}${location.hash}`);
  $("start").hidden = true;
  document.querySelector("main").hidden = false;
  showCities(cities);
  startToolbar();
  startSearch();
  startPanel();
  startStage();
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && view.region && !event.target.matches("input")) select("");
  });
});
