// A line chart of a task's score against the size of the changes.

import { h, svg } from "../dom.js";
import { number, percent } from "../numbers.js";
import { HEIGHT, QUARTERS, WIDTH, chart, roundUp, text } from "./axes.js";

export function curve(task, label) {
  const points = task.curve.map(({ epsilon, metrics }) => [epsilon, metrics[task.metric]]);
  const right = roundUp(Math.max(...points.map(([x]) => x)));
  const top = roundUp(Math.max(...points.map(([, y]) => y)));
  const placed = points.map(([x, y]) => [(WIDTH * x) / right, HEIGHT * (1 - y / top)]);
  return [
    chart(
      label,
      top,
      40,
      QUARTERS.map((share) => text(WIDTH * share, HEIGHT + 18, "middle", percent(share * right))),
      text(WIDTH / 2, HEIGHT + 36, "middle", "Size of the changes"),
      svg("polyline.harm", { points: placed.join(" ") }),
      placed.map(([cx, cy]) => svg("circle", { cx, cy, r: 4 })),
    ),
    h("p.hint", points.map(([x, y]) => `${number(y)} at ${percent(x)}`).join(" · ")),
  ];
}
