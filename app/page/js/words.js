// Numbers and names as a reader wants them.

const formatter = (settings) => new Intl.NumberFormat("en", settings).format;
const whole = formatter({ maximumFractionDigits: 0 });
const precise = formatter({ maximumSignificantDigits: 3 });
const scientific = formatter({ notation: "scientific", maximumSignificantDigits: 3 });
const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });

export const percent = formatter({ style: "percent", maximumFractionDigits: 1 });

export function number(value) {
  if (value == null) return "unknown";
  const size = Math.abs(value);
  const format = size >= 100 ? whole : size >= 0.001 || !size ? precise : scientific;
  return format(value || 0).toLowerCase().replace(/^-/, "−");
}

/** For a legend, where room is short. */
export const brief = (value) => (Math.abs(value) < 1e5 ? number(value) : compact(value));

export const signed = (value) => (value > 0 ? "+" : "") + number(value);

const KNOWN = new Map([["pois", "places"], ["checkin", "check-ins"]]);

/** The name of a table, target or city inside a sentence. */
export const plain = (name) => KNOWN.get(name) ?? name.replaceAll("_", " ");

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const title = (name) => capital(plain(name));

/** A category by itself, unless it is a bare code that means nothing without its table. */
export function category(table, name) {
  if (name == null) return `all ${plain(table)}`;
  return /^\d+$/.test(name) ? `${plain(table)} type ${name}` : name;
}
