// A large city from afar, as one picture. It is ready seconds before MapLibre has cut so many
// shapes into tiles, and moves smoothly where a hundred thousand polygons a frame would not.

import { city } from "../city.js";
import { around, boxes, polygons, unwrap } from "./geometry.js";

const OVERVIEW = "eupas-overview";
const MOST_PIXELS = 2048;
const WORLD_PIXELS = 512; // At zoom 0.

/** Web Mercator's y, in the units of a longitude. */
const northing = (lat) => (Math.atanh(Math.sin((lat * Math.PI) / 180)) * 180) / Math.PI;

/** Returns the `zoom` up to which the picture is sharp, at most `wanted`, and ways to change it. */
export function addOverview(map, wanted, below) {
  const [west, south, east, north] = around(boxes());
  const [top, width, height] = [northing(north), east - west, northing(north) - northing(south)];
  const scale = Math.min((WORLD_PIXELS * 2 ** wanted) / 360, MOST_PIXELS / Math.max(width, height));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [Math.ceil(width * scale), Math.ceil(height * scale)];
  const [across, down] = [canvas.width / width, canvas.height / height];
  // This keeps it on the CPU, so that its many small fills cost no calls to the GPU.
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  const coordinates = [
    [west, north],
    [east, north],
    [east, south],
    [west, south],
  ];
  map.addSource(OVERVIEW, { type: "canvas", canvas, coordinates, animate: false });
  map.addLayer(
    { id: OVERVIEW, source: OVERVIEW, type: "raster", paint: { "raster-fade-duration": 0 } },
    below,
  );

  function trace(ring) {
    for (let i = 1; i < ring.length; i++) {
      const x = (unwrap(ring[i][0]) - west) * across;
      const y = (top - northing(ring[i][1])) * down;
      if (i === 1) pen.moveTo(x, y);
      else pen.lineTo(x, y);
    }
  }

  function paint({ steps, places }) {
    pen.reset();
    for (const [row, { geometry }] of city.features.entries()) {
      pen.beginPath();
      for (const rings of polygons(geometry)) rings.forEach(trace);
      pen.fillStyle = steps[places[row]].colour;
      pen.fill("evenodd");
    }
    pen.drawImage(canvas, 0, 0); // Closes the half-clear seams between neighbours.
    // This makes a still canvas reach the map. Before the source has loaded, it will anyway.
    map.getSource(OVERVIEW).play?.();
    map.getSource(OVERVIEW).pause?.();
  }

  function fade(opacity) {
    // Setting even the same value asks for another frame.
    if (map.getPaintProperty(OVERVIEW, "raster-opacity") === opacity) return;
    map.setPaintProperty(OVERVIEW, "raster-opacity", opacity);
  }

  return {
    zoom: Math.log2((scale * 360) / WORLD_PIXELS),
    paint,
    fade,
    loaded: () => map.isSourceLoaded(OVERVIEW),
  };
}
