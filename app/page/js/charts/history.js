// A region's recorded counts, what the backtest forecast for them, and the forecast.

import { span } from "../calendar.js";
import { h, put, svg } from "../dom.js";
import { number, range } from "../numbers.js";
import { dates } from "../words.js";
import { HEIGHT, WIDTH, chart, roundUp, text } from "./axes.js";

/** Each of `periods` has its first day as `period`, and an `observed` count, a forecast or both. */
export function historyChart(periods, length) {
  const top = roundUp(
    periods.reduce((most, p) => Math.max(most, p.observed ?? 0, p.upper ?? 0), 4),
  );
  const step = WIDTH / periods.length;
  const [x, y] = [(i) => (i + 0.5) * step, (value) => HEIGHT * (1 - Math.max(value, 0) / top)];
  const name = (i) => dates(span(length, periods[i].period));
  const line = (key, style) =>
    svg(`polyline.${style}`, {
      points: periods.flatMap((p, i) => (p[key] == null ? [] : [[x(i), y(p[key])]])).join(" "),
    });
  const band = (p, i) =>
    p.upper != null &&
    svg(p.observed == null ? "rect.coming" : "rect.tested", {
      x: i * step,
      width: step,
      y: y(p.upper),
      height: y(p.lower) - y(p.upper),
    });
  const edge = ({ period }, at, side) => {
    const days = span(length, period);
    // Two weeks written in full would not fit.
    const shown = length === "week" ? { start: days[side], end: days[side] } : days;
    return text(at, HEIGHT + 16, side, dates(shown));
  };
  const cursor = svg("line.cursor", { y2: HEIGHT });
  const reading = h("p.reading", { role: "status" });
  const drawn = chart(
    "Recorded and forecast counts over time. Arrow keys read each one.",
    top,
    20,
    periods.map(band),
    line("observed", "recorded"),
    line("prediction", "expected"),
    cursor,
    edge(periods[0], 0, "start"),
    edge(periods.at(-1), WIDTH, "end"),
  );
  let at;

  function read(i) {
    at = Math.min(Math.max(i, 0), periods.length - 1);
    cursor.setAttribute("transform", `translate(${x(at)})`);
    put(reading, h("b", name(at)), `: ${describe(periods[at])}`);
  }

  drawn.tabIndex = 0;
  drawn.onpointermove = drawn.onpointerdown = ({ clientX }) =>
    read(
      Math.floor(new DOMPoint(clientX).matrixTransform(drawn.getScreenCTM().inverse()).x / step),
    );
  drawn.onkeydown = ({ key }) => read(at + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0));
  read(periods.findIndex((p) => p.observed == null));
  return [
    drawn,
    h(
      "ul.key",
      h("li", h("i.swatch.stroke"), "Recorded"),
      h("li", h("i.swatch.stroke.expected"), "Forecast"),
      periods.some((p) => p.origin) &&
        h("li", h("i.swatch.tested"), "Likely range, in the backtest"),
      h("li", h("i.swatch.coming"), "Likely range, to come"),
    ),
    reading,
  ];
}

function describe(period) {
  const forecast =
    period.prediction != null && `${number(period.prediction)}, likely ${range(period)}`;
  if (period.observed == null) return `forecast ${forecast}`;
  return `recorded ${number(period.observed)}${forecast ? `. The forecast was ${forecast}` : ""}`;
}
