// The map: ties the shapes, camera, painter and gestures to the view.

import * as answers from "../answers.js";
import { city } from "../city.js";
import { $, h, put } from "../dom.js";
import { change, select, view, watch } from "../view.js";
import { Camera } from "./camera.js";
import { listen } from "./gestures.js";
import { Painter } from "./painter.js";
import { overlap, project, shapeAt, shapeToward } from "./shapes.js";

const SMALLEST_SELECTED = 10; // Pixels.
const [canvas, tip] = [$("canvas"), $("tip")];
let shapes, camera, painter, saving;

export function showMap(layer) {
  if (!painter) start(project(city.features));
  painter.layer = layer;
  painter.paint();
}

/** Outlines a region that is being pointed at in a list. */
export const highlight = (id) => painter?.mark({ hovered: shapes.get(id) });

function start(plane) {
  shapes = plane.shapes;
  camera = new Camera(canvas, plane);
  painter = new Painter(canvas, camera, shapes);
  listen(canvas, {
    pan: (dx, dy) => move(() => camera.pan(dx, dy)),
    zoom,
    reset,
    step,
    hover(x, y) {
      const point = camera.toPlane(x, y);
      pointAt(shapeAt(shapes, point.x, point.y), { x, y });
    },
    leave: () => pointAt(null),
    choose: () => select(painter.marks.hovered?.id ?? ""),
  });
  $("zoom-in").onclick = () => zoom(2);
  $("zoom-out").onclick = () => zoom(0.5);
  $("zoom-reset").onclick = reset;
  new ResizeObserver(() => painter.paint()).observe(canvas);
  watch(["camera"], () => {
    if (camera.text === view.camera) return;
    camera.text = view.camera;
    painter.moved();
  });
  watch(["region"], markSelected);
}

const reset = () => move(() => camera.moveTo(0, 0, 1));
const zoom = (factor, at) => move(() => camera.zoomBy(factor, at && camera.toPlane(...at)));

function move(act) {
  act();
  pointAt(null);
  painter.moved();
  // Browsers limit how often the address may change.
  clearTimeout(saving);
  saving = setTimeout(() => change({ camera: camera.text }, { replace: true }), 200);
}

function pointAt(shape, { x, y } = {}) {
  canvas.classList.toggle("pointing", Boolean(shape));
  painter.mark({ hovered: shape });
  if (!shape || !painter.layer) return put(tip);
  put(tip, h("b", city.names.get(shape.id)), h("span", painter.layer.describe(shape.id)));
  tip.style.left = `${Math.min(x + 14, canvas.clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${Math.min(y + 14, canvas.clientHeight - tip.offsetHeight - 4)}px`;
}

function step(dx, dy) {
  const { hovered, selected } = painter.marks;
  const next = shapeToward(shapes, hovered ?? selected ?? camera, dx, dy);
  if (next === camera) return;
  reveal(next);
  pointAt(next, camera.matrix.transformPoint(next));
}

/** Moves the camera only if the shape is out of sight or too small to make out. */
function reveal(shape) {
  if (!canvas.clientWidth) return;
  const closer = SMALLEST_SELECTED / (Math.max(shape.width, shape.height) * camera.scale);
  if (closer <= 1 && overlap(shape, camera.sight)) return;
  move(() => camera.moveTo(shape.x, shape.y, camera.zoom * Math.max(1, 2 * closer)));
}

async function markSelected() {
  const selected = shapes.get(view.region);
  const opening = !painter.layer;
  painter.mark({ selected, similar: [], hovered: null });
  put(tip);
  if (!selected) return;
  if (!opening || !view.camera) reveal(selected);
  // The side panel asks for the same answer, and reports it if that fails.
  const { similar } = await answers.similar(selected.id).catch(() => ({ similar: [] }));
  if (selected.id !== view.region) return;
  painter.mark({ similar: similar.map(({ region_id }) => shapes.get(region_id)) });
}
