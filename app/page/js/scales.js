// Colours that stay apart under colour blindness: ramps that darken steadily, blue against
// orange for signed values, and for clusters Paul Tol's light set, with a few added.
// A scale has `steps` of {colour, label}, and `stepOf` gives a value's place among them.

import { number } from "./numbers.js";

export const TEAL = ["#f0f4cf", "#c9e6b9", "#98d1b5", "#5fb3b0", "#388fa6", "#2a6793", "#1b2a55"];
export const PLUM = ["#f6eff3", "#e6d5e7", "#cfb2d8", "#b28dc4", "#9168ab", "#6d478c", "#3c2059"];
export const RUST = ["#fbf0dc", "#f8dcae", "#f2bc7b", "#e79552", "#cf6a35", "#a44526", "#62211a"];
export const BLUES = ["#c5dbec", "#74a6d0", "#2a6cab", "#123563"];
export const ORANGES = ["#f9d5b2", "#e8975a", "#b8501e", "#69250c"];
export const NEUTRAL = "#f6f4ee";
export const UNKNOWN = "#b9bec1";
const GROUPS = [
  "#77aadd",
  "#ee8866",
  "#eedd88",
  "#44bb99",
  "#ffaabb",
  "#99ddff",
  "#bbcc33",
  "#cc6677",
  "#c9c9c9",
  "#999933",
  "#a795d4",
  "#d9a868",
  "#2f9fb3",
  "#b8e6c8",
  "#c98bbf",
  "#a98a78",
];

const twoFigures = (value) => Number(value.toPrecision(2));

function quantiles(values, shares) {
  const sorted = Float64Array.from(values.filter((value) => value != null)).sort();
  return shares.map((share) => sorted[Math.floor(share * (sorted.length - 1))] ?? 0);
}

/** A value takes the first step whose break it does not pass. The ends are the data's own. */
function stepped(values, breaks, colours, spread) {
  const [low, high] = quantiles(values, [0, 1]);
  const skipped = breaks.filter((edge) => edge < low).length;
  const inner = breaks.filter((edge) => low <= edge && edge < high);
  const ends = [low, ...inner, high].map((end) => number(end, spread));
  const steps = ends
    .slice(1)
    .map((end, i) => ({
      colour: colours[skipped + i],
      label: end === ends[i] ? end : `${ends[i]} to ${end}`,
    }));
  return { steps, stepOf: (value) => inner.findLastIndex((edge) => value > edge) + 1 };
}

/** The darkest steps hold the fewest regions, so that the extremes stand out. */
export function sequential(values, ramp) {
  const [high, ...exact] = quantiles(values, [1, 0.2, 0.4, 0.6, 0.8, 0.92, 0.98]);
  // Rounded to the size of the steps, so that values such as 1,001 to 1,009 stay apart.
  const unit = 10 ** Math.floor(Math.log10((exact.at(-2) - exact[0] || high - exact[0]) / 10 || 1));
  const tidy = (edge) =>
    Math.abs(edge) < 10 * unit ? twoFigures(edge) : Math.round(edge / unit) * unit;
  const breaks = [...new Set(exact.map(tidy))].filter((edge) => edge < high);
  const stride = (ramp.length - 1) / (breaks.length || 1);
  return stepped(
    values,
    breaks,
    [0, ...breaks].map((_, i) => ramp[Math.round(i * stride)]),
    100 * unit,
  );
}

function aroundZero(values, sizes) {
  const edges = sizes[0] > 0 ? [...new Set(sizes.map(twoFigures))] : [1];
  const [blues, oranges] = [BLUES, ORANGES].map((side) => side.slice(-edges.length));
  const breaks = [...edges.map((edge) => -edge).reverse(), ...edges];
  return stepped(values, breaks, [...blues.reverse(), NEUTRAL, ...oranges]);
}

const magnitudes = (values) => values.filter(Boolean).map(Math.abs);

export const diverging = (values) =>
  aroundZero(values, quantiles(magnitudes(values), [0.3, 0.6, 0.85, 0.97]));

/** For a few large values among many that are nearly zero. */
export function ripple(values) {
  const [most] = quantiles(magnitudes(values), [1]);
  return aroundZero(values, [most / 100, most / 10, most / 2]);
}

/** From [value, label, colour] for each kind. */
export function kinds(entries) {
  const places = new Map(entries.map(([value], i) => [value, i]));
  const steps = entries.map(([, label, colour]) => ({ label, colour }));
  return { steps, stepOf: (value) => places.get(value) };
}

/** No sixteen colours suit every eye, and they repeat, so the map also writes the cluster. */
export const clusterColour = (cluster) => GROUPS[cluster % GROUPS.length];
