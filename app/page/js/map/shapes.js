// The regions' outlines on a plane where the city's middle is 0, 0 and its longer side is 1,000.

const SIZE = 1000;

/** Returns the city's width and height, and a Map from region id to shape. */
export function project(features) {
  const outlines = features.map(({ geometry }) =>
    geometry.type === "Polygon" ? geometry.coordinates : geometry.coordinates.flat());
  const [lon0, lat0] = outlines[0][0][0];
  const stretch = Math.cos((lat0 * Math.PI) / 180);
  // Longitudes count from the first one, so a city on the 180th meridian stays in one piece.
  const flatten = ([lon, lat]) => [(((lon - lon0 + 540) % 360) - 180) * stretch, -lat];
  const city = bounds(outlines.flat(2).map(flatten));
  const scale = SIZE / Math.max(city.width, city.height);
  const place = (point) => {
    const [x, y] = flatten(point);
    return [(x - city.x) * scale, (y - city.y) * scale];
  };
  const shapes = features.map(({ id }, i) => shape(id, outlines[i].map((ring) => ring.map(place))));
  return {
    width: city.width * scale,
    height: city.height * scale,
    shapes: new Map(shapes.map((s) => [s.id, s])),
  };
}

function shape(id, rings) {
  const path = new Path2D();
  for (const ring of rings) {
    path.moveTo(...ring[0]);
    for (const [x, y] of ring) path.lineTo(x, y);
    path.closePath();
  }
  return { id, path, ...bounds(rings.flat()) };
}

/** The middle and size of the box around some points. */
function bounds(points) {
  let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const [x, y] of points) {
    [left, right] = [Math.min(left, x), Math.max(right, x)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
  }
  const [width, height] = [right - left, bottom - top];
  return { x: left + width / 2, y: top + height / 2, width, height };
}

export const overlap = (a, b) =>
  2 * Math.abs(a.x - b.x) <= a.width + b.width && 2 * Math.abs(a.y - b.y) <= a.height + b.height;

const tester = new OffscreenCanvas(1, 1).getContext("2d");

export const contains = (shape, x, y) => tester.isPointInPath(shape.path, x, y, "evenodd");

export function shapeAt(shapes, x, y) {
  const point = { x, y, width: 0, height: 0 };
  for (const s of shapes.values()) {
    if (overlap(s, point) && contains(s, x, y)) return s;
  }
}

/** The nearest shape in the direction dx, dy, with a step to the side counted double. */
export function shapeToward(shapes, from, dx, dy) {
  let [best, least] = [from, Infinity];
  for (const s of shapes.values()) {
    const [x, y] = [s.x - from.x, s.y - from.y];
    const ahead = x * dx + y * dy;
    const cost = ahead + 2 * Math.abs(x * dy - y * dx);
    if (ahead > 0 && cost < least) [best, least] = [s, cost];
  }
  return best;
}
