// Colours that stay apart under colour blindness: ramps that darken steadily, blue against
// orange for signed values, and for clusters Paul Tol's light set, with a few added.

export const TEAL = ["#f0f4cf", "#c9e6b9", "#98d1b5", "#5fb3b0", "#388fa6", "#2a6793", "#263f70"];
export const PLUM = ["#f6eff3", "#e6d5e7", "#cfb2d8", "#b28dc4", "#9168ab", "#6d478c", "#472a66"];
export const RUST = ["#fbf0dc", "#f8dcae", "#f2bc7b", "#e79552", "#cf6a35", "#a44526", "#702a20"];
const SIGNED = ["#2a6cab", "#74a6d0", "#c5dbec", "#f6f4ee", "#f9d5b2", "#e8975a", "#b8501e"];
const GROUPS = [
  "#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff",
  "#bbcc33", "#cc6677", "#c9c9c9", "#999933", "#a795d4", "#d9a868",
  "#2f9fb3", "#b8e6c8", "#c98bbf", "#a98a78",
];
export const UNKNOWN = "#b9bec1";

const rounded = (value) => Number(value.toPrecision(2));

function quantiles(values, shares) {
  const sorted = Float64Array.from(values.filter((value) => value != null)).sort();
  return shares.map((share) => sorted[Math.floor(share * (sorted.length - 1))]);
}

/** A value takes the colour of the first break that it does not pass. */
function stepped(breaks, colours) {
  const colour = (value) =>
    value == null ? UNKNOWN : colours[breaks.filter((edge) => value > edge).length];
  return { breaks, colours, colour };
}

/** About as many regions in each colour. */
export function sequential(values, ramp) {
  const exact = quantiles(values, ramp.slice(1).map((_, i) => (i + 1) / ramp.length));
  // Rounded to the size of the steps, so that values such as 1,001 to 1,009 stay apart.
  const unit = 10 ** Math.floor(Math.log10((exact.at(-1) - exact[0]) / 10 || 1));
  const tidy = (edge) =>
    Math.abs(edge) < 10 * unit ? rounded(edge) : Math.round(edge / unit) * unit;
  const breaks = [...new Set(exact.map(tidy))];
  const step = (ramp.length - 1) / breaks.length;
  return stepped(breaks, [0, ...breaks].map((_, i) => ramp[Math.round(i * step)]));
}

/** The pale middle colour needs a dark border. */
function aroundZero(sizes) {
  const edges = sizes[0] > 0 ? sizes.map(rounded) : [1, 2, 5];
  const below = edges.map((edge) => -edge).reverse();
  return { ...stepped([...below, ...edges], SIGNED), border: "#17222b30" };
}

const magnitudes = (values) => values.filter(Boolean).map(Math.abs);

export const diverging = (values) => aroundZero(quantiles(magnitudes(values), [0.3, 0.65, 0.9]));

/** For a few large values among many that are nearly zero. */
export function ripple(values) {
  const [most] = quantiles(magnitudes(values), [1]);
  return aroundZero([most / 100, most / 10, most / 2]);
}

/** No sixteen colours suit every eye, and they repeat, so the map also writes the cluster. */
export const groups = { colour: (cluster) => GROUPS[cluster % GROUPS.length] };
