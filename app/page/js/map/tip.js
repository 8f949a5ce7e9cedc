// The name and value of the region that is pointed at, touched or reached with the arrow keys.

import { city } from "../city.js";
import { $, h, put } from "../dom.js";
import { mark } from "./marks.js";

const [tip, GAP] = [$("tip"), 14];
let pointed;

export const pointedAt = () => pointed;

/** Outlines a region, as when it is pointed at in a list. */
export function highlight(id) {
  if (id !== pointed) mark("hovered", [id]);
  pointed = id;
}

export function showTip(id, text, { x, y }) {
  highlight(id);
  put(tip, h("b", city.names.get(id)), h("span", text));
  // On the side of the pointer that has more room, so that it never covers the region.
  const beside = (at, size, room) =>
    Math.max(at + GAP + size < room ? at + GAP : at - GAP - size, 2);
  tip.style.left = `${beside(x, tip.offsetWidth, $("map").clientWidth)}px`;
  tip.style.top = `${beside(y, tip.offsetHeight, $("map").clientHeight)}px`;
}

export function dismissTip() {
  highlight(undefined);
  put(tip);
}
