// What the charts share: a frame with round numbers up its side.

import { svg } from "../dom.js";
import { number } from "../numbers.js";

export const [WIDTH, HEIGHT] = [300, 130];
export const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

/** The next number whose quarters are round. */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return power * [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((step) => step * power >= value);
}

export const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);

export const chart = (label, top, foot, ...children) =>
  svg(
    "svg.chart",
    { viewBox: `-42 -10 ${WIDTH + 56} ${HEIGHT + 10 + foot}`, role: "img", "aria-label": label },
    QUARTERS.map((share) => {
      const y = HEIGHT * (1 - share);
      return [
        svg("line", { x2: WIDTH, y1: y, y2: y }),
        text(-6, y + 4, "end", number(share * top)),
      ];
    }),
    children,
  );
