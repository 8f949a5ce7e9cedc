// What the regions can be coloured by.
//
// A kind of layer has a `label`, the `question` that it answers, the toolbar's `options` for it,
// and says whether it `suits` a choice. Its `load` gives a `title`, a `hint`, the `columns`, the
// `main` one among them and its `scale`, and may replace the defaults in `loadLayer`.

import { chosen } from "../choice.js";
import { city } from "../city.js";
import { UNKNOWN } from "../scales.js";
import { change, view } from "../view.js";
import { attribute, clusters, vulnerability } from "./others.js";
import * as profile from "./profile.js";
import { forecast, hotSpots, rate, trend } from "./time.js";

const { predicted, observed, residual, uncertainty, extrapolated } = profile;
const GROUPS = {
  "From the records": { forecast, trend, "hot-spots": hotSpots, rate },
  "From each region's profile": {
    predicted,
    observed,
    residual,
    uncertainty,
    extrapolated,
    change: profile.change,
  },
  // Choosing the stress test runs it, so arrow keys should not have to pass over it.
  "The regions": { clusters, attribute, vulnerability },
};
const KINDS = Object.entries(GROUPS).flatMap(([group, kinds]) =>
  Object.entries(kinds).map(([name, kind]) => ({ name, group, options: [], ...kind })),
);

export const layerKinds = (choice = chosen()) => KINDS.filter(({ suits }) => suits(choice));

/** The page opens on the forecast wherever there is one. */
export function layerKind(choice = chosen()) {
  const named = (name) => layerKinds(choice).find((kind) => kind.name === name);
  return named(view.layer) ?? named("forecast") ?? named("predicted") ?? named("clusters");
}

/** Each layer opens with the panel that explains it. */
export const setLayer = (layer) =>
  change(
    layer === "vulnerability"
      ? { layer, tab: "robustness", method: chosen().method }
      : { layer, tab: "explore" },
  );

export async function loadLayer() {
  const choice = chosen();
  const kind = layerKind(choice);
  const found = await kind.load(choice);
  const { main, scale, colourBy = main.value, describe = main.text, label = main.text } = found;
  const unknown = scale.steps.length;
  const stepOf = (value) => (value === null ? unknown : scale.stepOf(value));
  const places = city.ids.map((id) => stepOf(colourBy(id)));
  const steps = [...scale.steps];
  if (places.includes(unknown)) steps.push({ colour: UNKNOWN, label: "Unknown" });
  const known = (id) => colourBy(id) !== null;
  return {
    kind,
    target: choice.target,
    ...found,
    steps,
    /** Each region's step, in the city's order. */
    places,
    colour: (id) => steps[places[city.rows.get(id)]].colour,
    describe: (id) => (known(id) ? describe(id) : "Unknown"),
    label: (id) => (known(id) ? label(id) : ""),
  };
}
