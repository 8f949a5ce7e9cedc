// The city on show. Switching to another loads the page afresh.

import { ask } from "./api.js";
import { view } from "./view.js";
import { plain } from "./words.js";

/** The model card, with `features` and a Map of `names` by region id. */
export const city = {};

export async function openCity() {
  const [card, { features }] = await Promise.all([ask("model"), ask("regions.geojson")]);
  const names = features.map(({ id, properties }) => [id, properties.name || `Region ${id}`]);
  Object.assign(city, card, { features, names: new Map(names) });
}

/** The target on show. Undefined in a city that has none. */
export const target = () => (city.targets.includes(view.target) ? view.target : city.targets[0]);

/** The span of the target's history. Undefined if it has none. */
export const timeline = () => new Map(Object.entries(city.histories)).get(target());

export const nextPeriod = () => `the ${timeline().period} after ${timeline().recorded.end}`;

export const hasInputs = () => Object.keys(city.tables).length > 0;

/** What the model reads, inside a sentence: "trips, places and location". */
export const inputs = (...others) =>
  new Intl.ListFormat("en-GB").format([...Object.keys(city.tables).map(plain), ...others]);
