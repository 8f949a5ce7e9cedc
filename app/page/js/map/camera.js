// Which part of the city's plane is on the canvas.

const MAX_ZOOM = 400;
const FILL = 0.92;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  x = 0;
  y = 0;
  zoom = 1; // At 1, the whole city fits.

  constructor(canvas, plane) {
    this.canvas = canvas;
    this.plane = plane;
  }

  /** Pixels per unit of the plane. */
  get scale() {
    const { clientWidth, clientHeight } = this.canvas;
    const fit = Math.min(clientWidth / this.plane.width, clientHeight / this.plane.height);
    return FILL * fit * this.zoom;
  }

  /** The box in sight, on the plane. */
  get sight() {
    const { x, y, scale, canvas } = this;
    return { x, y, width: canvas.clientWidth / scale, height: canvas.clientHeight / scale };
  }

  /** From the plane to the canvas's CSS pixels. */
  get matrix() {
    return new DOMMatrix()
      .translate(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2)
      .scale(this.scale)
      .translate(-this.x, -this.y);
  }

  toPlane(x, y) {
    return this.matrix.inverse().transformPoint({ x, y });
  }

  moveTo(x, y, zoom = this.zoom) {
    const { width, height } = this.plane;
    this.x = clamp(x, -width / 2, width / 2);
    this.y = clamp(y, -height / 2, height / 2);
    this.zoom = clamp(zoom, 1, MAX_ZOOM);
  }

  pan(dx, dy) {
    this.moveTo(this.x - dx / this.scale, this.y - dy / this.scale);
  }

  /** The point `fixed`, on the plane, stays where it is on the canvas. */
  zoomBy(factor, fixed = this) {
    const zoom = clamp(this.zoom * factor, 1, MAX_ZOOM);
    const kept = this.zoom / zoom;
    this.moveTo(fixed.x + (this.x - fixed.x) * kept, fixed.y + (this.y - fixed.y) * kept, zoom);
  }

  /** The position as it is written in a link. Empty is the whole city. */
  get text() {
    const { x, y, zoom } = this;
    return x || y || zoom > 1 ? [x, y, zoom].map((value) => value.toFixed(2)).join("_") : "";
  }

  set text(text) {
    const [x, y, zoom] = text.split("_").map(Number);
    this.moveTo(x || 0, y || 0, zoom || 1);
  }
}
