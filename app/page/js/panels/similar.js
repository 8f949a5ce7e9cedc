// The regions like one region, in its own city or in another that shares its base.

import * as answers from "../answers.js";
import { city, inputs } from "../city.js";
import { field, h, options, put, section } from "../dom.js";
import { cityAddress } from "../header.js";
import { load } from "../loading.js";
import { oneTabStop } from "../roving.js";
import { mapped } from "../stage.js";
import { change, view, watch } from "../view.js";
import { cityName, regionName } from "../words.js";
import { regionList } from "./parts.js";

/** The other served cities that share this one's base. */
let others = [];
let redraw;

watch(["like"], () => redraw?.());

/** Hears what is served, since another city may be retrained while this one is on show. */
export function noteCities(cities) {
  const sharing = cities.filter(
    (each) => each.city !== city.city && each.base_digest && each.base_digest === city.base_digest,
  );
  if (JSON.stringify(sharing) === JSON.stringify(others)) return;
  others = sharing;
  redraw?.();
}

export function similarRegions(id) {
  // Only the options are redrawn, so that the menu keeps the focus.
  const menu = h("select", { onchange: () => change({ like: menu.value }) });
  const [control, list] = [h("div.controls", field("Look in", menu)), h("div.stack")];
  const draw = () => {
    const other = others.find((each) => each.city === view.like);
    const choices = others.map((each) => [each.city, cityName(each.city)]);
    put(menu, options([["", "This city"], ...choices], other?.city ?? ""));
    control.hidden = !others.length;
    load(list, () => (other ? elsewhere(id, other) : here(id)));
  };
  redraw = () => list.isConnected && draw();
  draw();
  return section("Regions like this one", control, list);
}

const score = (row) => h("b", row.score.toFixed(2));

const here = async (id) => [
  h(
    "p.hint",
    `By their ${inputs("location")}, where 1 is identical.`,
    mapped() && " They have dashed borders on the map.",
  ),
  regionList((await answers.similar(id)).similar, score),
];

async function elsewhere(id, other) {
  const { similar } = await answers.similarIn(other, id);
  const link = (row) =>
    h(
      "a",
      { href: `${cityAddress(other.city)}#${new URLSearchParams({ region: row.region_id })}` },
      h("span", regionName(row.region_id, row.name)),
      score(row),
    );
  return [
    h(
      "p.hint",
      "By the part that each plays in its own city, where 1 is identical. Counts in " +
        `${cityName(other.city)} may be far larger or smaller.`,
      mapped() && " The dashed borders mark its likes in this city.",
    ),
    oneTabStop(h("ul.list", similar.map((row) => h("li", link(row))))),
  ];
}
