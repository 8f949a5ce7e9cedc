// Numbers as a reader wants them.

const formats = [];

export const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 })
  .format;

/** The decimals that give a number of this size three figures. */
const threeFigures = (size) => (size > 0 ? 2 - Math.floor(Math.log10(size)) : 0);

function decimals(size, spread) {
  const least = size >= 1e4 || spread >= 1e3 ? 0 : 1;
  return Math.min(Math.max(threeFigures(Math.min(size, spread || size)), least), 90);
}

const round = (value, places) => Number(value.toFixed(places)) || 0;

function write(value, places) {
  const rounded = round(value, places);
  formats[places] ??= new Intl.NumberFormat("en", { maximumFractionDigits: Math.min(places, 20) });
  const tiny = rounded && Math.abs(rounded) < 1e-4;
  return (tiny ? rounded.toExponential() : formats[places].format(rounded)).replace(/^-/, "−");
}

/** With the `spread` of its kind, it keeps the decimals that tell 1,013.21 from 1,013.28. */
export const number = (value, spread) =>
  value == null ? "unknown" : write(value, decimals(Math.abs(value), spread));

/** An expected count, where room is short. */
export const brief = (value) =>
  number(value < 10 ? Number(value.toPrecision(2)) : Math.round(value));

/** A sum of many events, whose fraction would claim more than a forecast knows. */
export const events = (value) => number(value < 100 ? value : Math.round(value));

export const signed = (value) => (value > 0 ? "+" : "") + number(value);

export const signedPercent = (share) => (share < 0 ? "−" : "+") + percent(Math.abs(share));

export const range = ({ lower, upper }, format = number) => `${format(lower)} to ${format(upper)}`;

export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;

/** Two values and the change between them, rounded so that they agree as written. */
export function difference(before, after, spread) {
  if (before == null || after == null) {
    return { before: number(before, spread), after: number(after, spread), change: "unknown" };
  }
  const least = decimals(Math.max(Math.abs(before), Math.abs(after)), spread);
  const places = Math.min(Math.max(threeFigures(Math.abs(after - before)) - 1, least), least + 2);
  const gap = round(after, places) - round(before, places);
  const change = (gap > 0 ? "+" : "") + write(gap, places);
  return { before: write(before, places), after: write(after, places), change };
}
