// Reaching a region with the mouse, a finger or the arrow keys.

import { city } from "../city.js";
import { select, selectAll, view } from "../view.js";
import { stillCamera } from "./camera.js";
import { boxOf, middle, regionAt, regionToward } from "./geometry.js";
import { dismissTip, pointedAt, showTip } from "./tip.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export function startPointing(map, describe) {
  const canvas = map.getCanvas();

  function point(id, at) {
    canvas.style.cursor = id ? "pointer" : "";
    if (id) showTip(id, describe(id), at);
    else dismissTip();
  }

  function step([dx, dy]) {
    const from = [pointedAt(), view.region.at(-1)].find((id) => city.rows.has(id));
    const id = regionToward(from ? middle(boxOf(from)) : map.getCenter().toArray(), dx, dy);
    if (!id) return;
    const center = middle(boxOf(id));
    if (!map.getBounds().contains(center)) map.jumpTo({ center });
    point(id, map.project(center));
  }

  map.on("mousemove", (event) => map.isMoving() || point(regionAt(event.lngLat), event.point));
  map.on("click", (event) => {
    const id = regionAt(event.lngLat);
    if (id) select(id, event.originalEvent, stillCamera());
    else if (view.region.length && !view.adding) selectAll([], stillCamera());
    point(id, event.point);
  });
  map.on("dragstart", dismissTip);
  map.on("zoomstart", dismissTip);
  // A finger leaves as soon as it has touched, and its tip must stay.
  canvas.onpointerleave = (event) => event.pointerType === "touch" || dismissTip();
  canvas.onblur = dismissTip;
  canvas.onkeydown = (event) => {
    if (DIRECTIONS[event.key] && !event.altKey && !event.metaKey) step(DIRECTIONS[event.key]);
    else if (event.key === "Enter" && pointedAt()) select(pointedAt(), event, stillCamera());
    else return;
    event.preventDefault();
  };
}
