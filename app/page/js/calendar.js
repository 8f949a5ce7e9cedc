// The periods of a history.

/** The length of each, and the windows over which a trend or rate may be judged. */
const PERIODS = {
  day: { days: 1, windows: [7, 28, 91, 364] },
  week: { days: 7, windows: [4, 13, 26, 52] },
  month: { months: 1, windows: [1, 3, 6, 12] },
  quarter: { months: 3, windows: [1, 2, 4] },
  year: { months: 12, windows: [1] },
};

/** The days of `count` periods, from the one that is `skipped` periods after `start`. */
export function span(period, start, count = 1, skipped = 0) {
  const { days = 0, months = 0 } = PERIODS[period];
  const day = (periods, extra) => {
    const date = new Date(start);
    date.setUTCMonth(
      date.getUTCMonth() + periods * months,
      date.getUTCDate() + periods * days + extra,
    );
    return date;
  };
  return { start: day(skipped, 0), end: day(skipped + count, -1) };
}

/** The days that a forecast covers. */
export function forecastSpan({ period, periods, recorded }, horizon, lastOnly) {
  const count = lastOnly ? 1 : horizon;
  return span(period, recorded.start, count, periods + horizon - count);
}

export const periodsInAYear = ({ period }) => PERIODS[period].windows.at(-1);

/** Those that the history can compare with as many periods a year earlier, or else just before. */
export function windows(history) {
  const [{ period, periods }, year] = [history, periodsInAYear(history)];
  return PERIODS[period].windows.filter(
    (length) => length + (periods > year ? year : length) <= periods,
  );
}
