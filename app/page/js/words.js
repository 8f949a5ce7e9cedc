// Names and dates as a reader wants them. model/words.py is the printed pages' copy.

const KNOWN = new Map([
  ["pois", "places"],
  ["checkin", "check-ins"],
]);
const month = new Intl.DateTimeFormat("en", { month: "long", timeZone: "UTC" }).format;
const DAY_MS = 86_400_000;

/** The name of a table, target or category inside a sentence. */
export const plain = (name) => KNOWN.get(name) ?? name.replaceAll("_", " ");

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const title = (name) => capital(plain(name));

/** A name with a capital in it was written for people already. */
export const cityName = (name) =>
  name === name.toLowerCase()
    ? name
        .split(/[-_ ]+/)
        .map(capital)
        .join(" ")
    : name.replaceAll("_", " ");

export const isCode = (name) => /^\d+$/.test(name);

/** A category by itself, unless it is a bare code that means nothing without its table. */
export function category(table, name) {
  if (name == null) return `all ${plain(table)}`;
  return isCode(name) ? `${plain(table)} of type ${name}` : plain(name);
}

/** A name that is a bare number would pass for a figure. */
export const regionName = (id, name) =>
  /^[\d.]*$/.test(name ?? "") ? `Region ${name || id}` : name;

export const listed = (words) => new Intl.ListFormat("en-GB").format(words);

/** From one day to another, leaving out whatever whole months or years make plain. */
export function dates(span) {
  const [start, end] = [new Date(span.start), new Date(span.end)];
  const wholeMonths = start.getUTCDate() === 1 && new Date(+end + DAY_MS).getUTCDate() === 1;
  const wholeYears = wholeMonths && start.getUTCMonth() === 0 && end.getUTCMonth() === 11;
  const [first, last] = [start, end].map((day) =>
    [day.getUTCDate(), month(day), day.getUTCFullYear()].slice(wholeMonths + wholeYears),
  );
  while (first.length && first.at(-1) === last[first.length - 1]) first.pop();
  return [first.join(" "), last.join(" ")].filter(Boolean).join(" to ");
}
