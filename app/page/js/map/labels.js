// Writes each region's name and value where they fit. MapLibre's own text needs font files from a
// server, and these are the browser's, in any script.

import { city, givenName } from "../city.js";
import { $, h, put } from "../dom.js";
import { boxes, widestStretch } from "./geometry.js";

const [LINE, GAP, SMALLEST] = [13, 8, 18]; // Pixels.
const MOST = 600;
const BOLD = 1.1; // How much wider bold text is.
const pen = new OffscreenCanvas(1, 1).getContext("2d");
let labels = [];

function shortName(id) {
  const name = givenName(id);
  return name === city.names.get(id) ? name : `#${name || id}`;
}

/** The regions in sight that are large enough, with their heights. The highest values lead. */
function candidates(map, { places }) {
  const [west, south, east, north] = map.getBounds().toArray().flat();
  const { clientWidth, clientHeight } = map.getCanvas();
  const [across, down] = [clientWidth / (east - west), clientHeight / (north - south)];
  const found = [];
  for (const [row, box] of boxes().entries()) {
    if (box[0] > east || box[2] < west || box[1] > north || box[3] < south) continue;
    const [width, height] = [(box[2] - box[0]) * across, (box[3] - box[1]) * down];
    if (Math.min(width, height) >= SMALLEST) found.push({ id: city.ids[row], row, height, across });
  }
  return found.sort((a, b) => places[b.row] - places[a.row] || b.height - a.height).slice(0, MOST);
}

/** What fits of a region's name and value, with its size, fullest first. */
function fitting(layer, id, room, height) {
  const [name, value] = [shortName(id), layer.label(id)];
  const measure = (text) => pen.measureText(text).width;
  const [words, valueWidth] = [name.split(/\s+/), BOLD * measure(value)];
  const lines = Math.min(Math.ceil(measure(name) / room), words.length);
  const named = lines <= 2 && words.every((word) => measure(word) + GAP <= room);
  const width = Math.max(Math.min(room, measure(name)), valueWidth);
  return [
    named && { name, value, width, rows: lines + Boolean(value) },
    value && { value, width: valueWidth, rows: 1 },
  ].filter((text) => text && text.width <= room && 1.35 * text.rows * LINE <= height);
}

const collide = (a, b) =>
  2 * Math.abs(a.x - b.x) < a.width + b.width + GAP &&
  2 * Math.abs(a.y - b.y) < (a.rows + b.rows) * LINE;

export function writeLabels(map, layer) {
  pen.font = getComputedStyle($("labels")).font;
  labels = [];
  for (const { id, height, across } of candidates(map, layer)) {
    const stretch = widestStretch(id);
    if (!stretch) continue;
    const place = [(stretch.west + stretch.east) / 2, stretch.lat];
    const label = fitting(layer, id, (stretch.east - stretch.west) * across, height)
      .map((text) => ({ ...text, ...map.project(place) }))
      .find((text) => !labels.some((other) => collide(text, other)));
    if (!label) continue;
    const style = { width: `${label.width + 2}px` };
    const node = h("p", { style }, label.name, label.value && h("b", label.value));
    node.classList.toggle("on-dark", isDark(layer.colour(id)));
    labels.push({ ...label, node, place });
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
