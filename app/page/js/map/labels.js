// Writes each region's name and value where they fit. MapLibre's own text needs font files from a
// server, and these are the browser's, in any script.

import { city, givenName } from "../city.js";
import { $, h, put } from "../dom.js";
import { boxes, widestStretch } from "./geometry.js";

const [LINE, GAP, SMALLEST] = [13, 8, 18]; // Pixels.
const MOST = 600;
const pen = new OffscreenCanvas(1, 1).getContext("2d");
let labels = [];

function shortName(id) {
  const name = givenName(id);
  return name === city.names.get(id) ? name : `#${name || id}`;
}

/** The regions in sight that are large enough, with their heights in pixels. */
function candidates(map) {
  const [west, south, east, north] = map.getBounds().toArray().flat();
  const { clientWidth, clientHeight } = map.getCanvas();
  const [across, down] = [clientWidth / (east - west), clientHeight / (north - south)];
  const found = [];
  for (const [row, box] of boxes().entries()) {
    if (box[0] > east || box[2] < west || box[1] > north || box[3] < south) continue;
    const [width, height] = [(box[2] - box[0]) * across, (box[3] - box[1]) * down];
    if (Math.min(width, height) >= SMALLEST) found.push({ id: city.ids[row], height, across });
  }
  return found.sort((a, b) => b.height - a.height).slice(0, MOST);
}

/** What fits of a region's name and value, with its size. */
function fit(layer, id, room, height) {
  const [name, value] = [shortName(id), layer.label(id)];
  const measure = (text) => pen.measureText(text).width;
  const words = name.split(/\s+/);
  const lines = Math.min(Math.ceil(measure(name) / room), words.length);
  const fits = (rows, text) => 1.35 * rows * LINE <= height && measure(text) * 1.1 <= room;
  const named = lines <= 2 && words.every((word) => fits(lines, word));
  const width = Math.min(room, Math.max(measure(name), 1.1 * measure(value)));
  if (named && value && fits(lines + 1, value)) return { name, value, width, rows: lines + 1 };
  if (value) return fits(1, value) && { value, width: 1.1 * measure(value), rows: 1 };
  return named && { name, width, rows: lines };
}

export function writeLabels(map, layer) {
  pen.font = getComputedStyle($("labels")).font;
  labels = [];
  for (const { id, height, across } of candidates(map)) {
    const stretch = widestStretch(id);
    const text = stretch && fit(layer, id, (stretch.east - stretch.west) * across, height);
    if (!text) continue;
    const place = [(stretch.west + stretch.east) / 2, stretch.lat];
    const label = { ...text, ...map.project(place), place };
    const collides = (other) =>
      2 * Math.abs(other.x - label.x) < other.width + label.width + GAP &&
      2 * Math.abs(other.y - label.y) < (other.rows + label.rows) * LINE;
    if (labels.some(collides)) continue;
    label.node = h(
      "p",
      { style: { width: `${label.width + 2}px` } },
      text.name,
      text.value && h("b", text.value),
    );
    label.node.classList.toggle("on-dark", isDark(layer.colour(id)));
    labels.push(label);
  }
  put(
    $("labels"),
    labels.map(({ node }) => node),
  );
  moveLabels(map);
}

export function moveLabels(map) {
  for (const { node, place } of labels) {
    const { x, y } = map.project(place);
    node.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`;
  }
}

function isDark(hex) {
  const [red, green, blue] = hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue < 125;
}
