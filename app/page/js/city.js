// The city on show. Switching to another loads the page afresh.

import { ask } from "./api.js";
import { listed, plain, regionName } from "./words.js";

/** The model card, then the `features`, their `ids`, and Maps of `names` and `rows` by id. */
export const city = {};

export const openCard = async () => Object.assign(city, await ask("model"));

export async function openRegions() {
  const { features } = await ask("regions.geojson");
  const [names, rows] = [new Map(), new Map()];
  for (const [row, { id, properties }] of features.entries()) {
    names.set(id, regionName(id, properties.name));
    rows.set(id, row);
  }
  Object.assign(city, { features, ids: [...names.keys()], names, rows });
}

/** As in the city's files, where it may be missing or a bare number. */
export const givenName = (id) => city.features[city.rows.get(id)].properties.name;

/** A user's name may be "constructor" or the like, which every object seems to have. */
export const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);

export const attributes = () => city.tables.attributes ?? [];

export const hasInputs = () => Object.keys(city.tables).length > 0;

export const canBeAttacked = () =>
  hasInputs() || Object.values(city.evaluation.targets).some(({ backtest }) => backtest);

export const canBeStressed = () =>
  canBeAttacked() || city.targets.length > city.transferred.length;

/** What the base says of a target that has no recorded value here. */
export const transferredTarget = (target) => own(city.base?.transferred ?? {}, target);

/** What the model reads, inside a sentence: "trips, places and location". */
export const inputs = (...others) => listed([...Object.keys(city.tables).map(plain), ...others]);
