// Draws the map. The coloured regions are kept as a picture, so that hovering costs one copy and
// a large city is drawn again only once the camera rests.

import { contains, overlap } from "./shapes.js";

const DRAWN_LIVE = 1000;
const REST_MS = 120;
const INK = "#17222b";
const AMBER = "#ffc845";

export class Painter {
  layer = null;
  /** Shapes to outline. */
  marks = { similar: [], hovered: null, selected: null };

  #picture = new OffscreenCanvas(1, 1);
  #pictureMatrix = new DOMMatrix();
  #frame;
  #rest;

  constructor(canvas, camera, shapes) {
    Object.assign(this, { canvas, camera, shapes });
  }

  get #matrix() {
    return new DOMMatrix().scale(devicePixelRatio).multiply(this.camera.matrix);
  }

  mark(marks) {
    Object.assign(this.marks, marks);
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#compose());
  }

  moved() {
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => this.paint(), this.shapes.size > DRAWN_LIVE ? REST_MS : 0);
    this.mark({});
  }

  paint() {
    const { canvas, layer } = this;
    if (!canvas.clientWidth || !layer) return;
    canvas.width = this.#picture.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = this.#picture.height = canvas.clientHeight * devicePixelRatio;
    const { sight, scale } = this.camera;
    const seen = [...this.shapes.values()].filter((shape) => overlap(shape, sight));
    const pen = this.#picture.getContext("2d");
    pen.setTransform((this.#pictureMatrix = this.#matrix));
    pen.lineJoin = "round";
    const size = (scale * seen.reduce((sum, { width }) => sum + width, 0)) / seen.length;
    const border = size > 4 && (layer.scale.border ?? "#ffffffb0");
    pen.lineWidth = (border ? Math.min(0.9, size / 20) : 0.9) / scale;
    for (const { id, path } of seen) {
      pen.fillStyle = layer.scale.colour(layer.values.get(id));
      pen.fill(path, "evenodd");
      // Borders would swamp small regions. Their own colour hides the seams between them.
      pen.strokeStyle = border || pen.fillStyle;
      pen.stroke(path);
    }
    const roomy = (s) => Math.min(s.width, s.height) * scale > 16 && contains(s, s.x, s.y);
    if (layer.labelled) this.#write(pen, seen.filter(roomy));
    this.#compose();
  }

  #write(pen, shapes) {
    const { matrix } = this.camera;
    pen.setTransform(new DOMMatrix().scale(devicePixelRatio));
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", fillStyle: `${INK}c0` });
    pen.font = `500 10px ${getComputedStyle(this.canvas).fontFamily}`;
    for (const shape of shapes) {
      const { x, y } = matrix.transformPoint(shape);
      pen.fillText(this.layer.values.get(shape.id), x, y);
    }
  }

  #compose() {
    const pen = this.canvas.getContext("2d");
    pen.reset();
    pen.setTransform(this.#matrix.multiply(this.#pictureMatrix.inverse()));
    pen.drawImage(this.#picture, 0, 0);
    pen.setTransform(this.#matrix);
    pen.lineJoin = "round";
    const pixel = 1 / this.camera.scale;
    // A light line inside a dark one shows on every fill.
    const outline = ({ path }, colour, width, dashes = []) => {
      pen.setLineDash([]);
      Object.assign(pen, { strokeStyle: INK, lineWidth: (width + 1) * pixel });
      pen.stroke(path);
      pen.setLineDash(dashes.map((length) => length * pixel));
      Object.assign(pen, { strokeStyle: colour, lineWidth: width * pixel });
      pen.stroke(path);
    };
    const { similar, hovered, selected } = this.marks;
    for (const shape of similar) outline(shape, "#fff", 1.2, [5, 3]);
    if (hovered) outline(hovered, "#fff", 1.6);
    if (selected) outline(selected, AMBER, 3);
  }
}
