// Keeps the map's position and the address in step, so that Back and a link restore it.

import { city } from "../city.js";
import { $ } from "../dom.js";
import { change, view, watch } from "../view.js";
import { around, boxOf, boxes, middle } from "./geometry.js";

export const MAX_ZOOM = 21;
const EASE_MS = 350;
let map, whole, rested;

const selected = () => view.region.filter((id) => city.rows.has(id)).map(boxOf);

const write = ({ zoom, center: [lon, lat] }) =>
  `${zoom.toFixed(2)}/${lat.toFixed(6)}/${lon.toFixed(6)}`;

const position = () => write({ zoom: map.getZoom(), center: map.getCenter().toArray() });

/** With a margin of this share of the map's shorter side. */
function frame(box, margin) {
  const { clientWidth, clientHeight } = map.getCanvas();
  const padding = margin * Math.min(clientWidth, clientHeight);
  const { zoom, center } = map.cameraForBounds(box, { padding, maxZoom: MAX_ZOOM });
  return { zoom, center: center.toArray() };
}

/** Where the address says the map is. */
function aim() {
  const [zoom, lat, lon] = view.camera.split("/").map(Number);
  if (zoom >= 0 && Math.abs(lat) <= 85 && Number.isFinite(lon)) return { zoom, center: [lon, lat] };
  const [all, chosen] = [frame(whole, 0.04), selected()];
  if (view.camera || !chosen.length) return all;
  const close = frame(around(chosen), chosen.length > 1 ? 0.12 : 0.36);
  return close.zoom > all.zoom || chosen.length === 1 ? close : all;
}

/** The value for `camera` that leaves the map where it is when the selection changes. */
export const stillCamera = () => view.camera || (selected().length ? write(aim()) : "city");

/** It closes in on the selection, if that is in sight. */
function zoomBy(step) {
  const now = aim();
  const target = selected().length && middle(around(selected()));
  const center = step > 0 && target && map.getBounds().contains(target) ? target : now.center;
  change({ camera: write({ zoom: Math.min(Math.max(now.zoom + step, 0), MAX_ZOOM), center }) });
}

export function startCamera(opened) {
  [map, whole] = [opened, around(boxes())];
  const follow = (duration) => map.easeTo({ ...aim(), duration }, { following: true });
  map.on("moveend", ({ following }) => {
    const moved = position() !== rested;
    rested = position();
    if (moved && !following) change({ camera: rested });
  });
  map.on("resize", () => {
    if (!view.camera.includes("/")) follow(0);
  });
  watch(["camera", "region"], () => {
    if (map.isMoving() || write(aim()) !== rested) follow(rested ? EASE_MS : 0);
  });
  $("zoom-in").onclick = () => zoomBy(1);
  $("zoom-out").onclick = () => zoomBy(-1);
  $("zoom-reset").onclick = () => change({ camera: "city" });
}
