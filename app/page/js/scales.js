// Colours that stay apart under colour blindness: ramps that darken steadily, blue against
// orange for signed values, and Paul Tol's muted and light sets for clusters.

export const TEAL = ["#f1f5d9", "#cde8c0", "#98d1b5", "#5fb3b0", "#388fa6", "#2a6793", "#263f70"];
export const PLUM = ["#f6eff3", "#e6d5e7", "#cfb2d8", "#b28dc4", "#9168ab", "#6d478c", "#472a66"];
export const RUST = ["#fbf0dc", "#f8dcae", "#f2bc7b", "#e79552", "#cf6a35", "#a44526", "#702a20"];
const SIGNED = ["#2a6cab", "#74a6d0", "#c5dbec", "#fbfaf6", "#f9d5b2", "#e8975a", "#b8501e"];
const GROUPS = [
  "#88ccee", "#ddcc77", "#cc6677", "#44aa99", "#332288", "#999933",
  "#aa4499", "#117733", "#882255", "#ee8866", "#77aadd", "#ffaabb",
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
  const tidy = (edge) => (Math.abs(edge) < 10 * unit ? rounded(edge) : Math.round(edge / unit) * unit);
  const breaks = [...new Set(exact.map(tidy))];
  const step = (ramp.length - 1) / breaks.length;
  return stepped(breaks, [0, ...breaks].map((_, i) => ramp[Math.round(i * step)]));
}

function aroundZero(sizes) {
  const edges = sizes.map(rounded);
  // Zero itself must fall in the middle class even when every size is zero.
  const below = edges.map((edge) => -edge || -Number.MIN_VALUE).reverse();
  return stepped([...below, ...edges], SIGNED);
}

const magnitudes = (values) => values.map((value) => value && Math.abs(value));

export const diverging = (values) => aroundZero(quantiles(magnitudes(values), [0.3, 0.65, 0.9]));

/** For a few large values among many that are nearly zero. */
export function ripple(values) {
  const [most] = quantiles(magnitudes(values), [1]);
  return aroundZero([most / 200, most / 20, most / 2]);
}

/** Colours repeat past twelve clusters, so the map also writes each region's cluster on it. */
export const groups = { colour: (cluster) => GROUPS[cluster % GROUPS.length] };
