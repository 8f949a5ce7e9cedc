// A line chart of a task's score against the size of the changes.

import { svg } from "../dom.js";
import { number, percent } from "../words.js";

const [WIDTH, HEIGHT] = [300, 130];

/** The next number whose quarters are round. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((step) => step * power >= value);
}

export function curve(task, label) {
  const points = task.curve.map(({ epsilon, metrics }) => [epsilon, metrics[task.metric]]);
  const right = roundUp(Math.max(...points.map(([x]) => x)) || 1);
  const top = roundUp(Math.max(...points.map(([, y]) => y)) || 1);
  const placed = points.map(([x, y]) => [(WIDTH * x) / right, HEIGHT * (1 - y / top)]);
  const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
  const viewBox = `-40 -8 ${WIDTH + 56} ${HEIGHT + 48}`;
  return svg("svg.chart", { viewBox, role: "img", "aria-label": label },
    [0, 0.25, 0.5, 0.75, 1].map((share) => {
      const y = HEIGHT * (1 - share);
      return [
        svg("line", { x2: WIDTH, y1: y, y2: y }),
        text(-8, y + 4, "end", number(share * top)),
        text(WIDTH * share, HEIGHT + 18, "middle", percent(share * right)),
      ];
    }),
    text(WIDTH / 2, HEIGHT + 36, "middle", "Size of the changes"),
    svg("polyline", { points: placed.join(" ") }),
    placed.map(([cx, cy], i) =>
      svg("circle", { cx, cy, r: 4 }, svg("title", number(points[i][1])))));
}
