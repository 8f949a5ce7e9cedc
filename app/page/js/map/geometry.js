// Where the regions are, in degrees. Longitudes count on from the first one, so that a city on the
// 180th meridian stays in one piece.

import { city } from "../city.js";

export const polygons = ({ type, coordinates }) =>
  type === "Polygon" ? [coordinates] : coordinates;
let origin, found;

export const unwrap = (lon) => lon + 360 * Math.round((origin - lon) / 360);

function box(rings) {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const ring of rings) {
    for (const point of ring) {
      const lon = unwrap(point[0]);
      west = Math.min(west, lon);
      east = Math.max(east, lon);
      south = Math.min(south, point[1]);
      north = Math.max(north, point[1]);
    }
  }
  return [west, south, east, north];
}

/** [west, south, east, north] of each region, in the city's order. */
export function boxes() {
  origin ??= polygons(city.features[0].geometry)[0][0][0][0];
  return (found ??= city.features.map(({ geometry }) =>
    box(polygons(geometry).map(([ring]) => ring)),
  ));
}

export const boxOf = (id) => boxes()[city.rows.get(id)];

export const around = (list) =>
  box(
    list.map(([w, s, e, n]) => [
      [w, s],
      [e, n],
    ]),
  );

export const middle = ([west, south, east, north]) => [(west + east) / 2, (south + north) / 2];

/** The stretches of a parallel that lie inside a polygon, each as {west, east, lat}. */
function stretches(rings, lat) {
  const crossings = rings
    .flatMap((ring) =>
      ring.slice(1).flatMap(([x, y], i) => {
        const [x0, y0] = ring[i];
        return y > lat === y0 > lat ? [] : unwrap(x0 + ((x - x0) * (lat - y0)) / (y - y0));
      }),
    )
    .sort((a, b) => a - b);
  return crossings.flatMap((west, i) => (i % 2 ? [] : { west, east: crossings[i + 1], lat }));
}

const partsOf = (row) => polygons(city.features[row].geometry);

/** The widest stretch inside a region, across the middle of one of its parts. */
export const widestStretch = (id) =>
  partsOf(city.rows.get(id))
    .flatMap((rings) => stretches(rings, middle(box(rings))[1]))
    .sort((a, b) => b.east - b.west - (a.east - a.west))[0];

export function regionAt({ lng, lat }) {
  const lon = unwrap(lng);
  const inside = (rings) =>
    stretches(rings, lat).some(({ west, east }) => west <= lon && lon <= east);
  return city.ids[
    boxes().findIndex(
      (each, row) =>
        each[0] <= lon &&
        lon <= each[2] &&
        each[1] <= lat &&
        lat <= each[3] &&
        partsOf(row).some(inside),
    )
  ];
}

/** The nearest region in the direction dx, dy, with a step to the side counted double. */
export function regionToward([lon, lat], dx, dy) {
  const squeeze = Math.cos((lat * Math.PI) / 180);
  let [best, least] = [undefined, Infinity];
  for (const [row, each] of boxes().entries()) {
    const centre = middle(each);
    const [x, y] = [(centre[0] - lon) * squeeze, centre[1] - lat];
    const ahead = x * dx + y * dy;
    const cost = ahead + 2 * Math.abs(x * dy - y * dx);
    if (ahead > 0 && cost < least) [best, least] = [city.ids[row], cost];
  }
  return best;
}
