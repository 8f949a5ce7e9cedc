// Turns mouse, touch and keyboard into what they mean on a map. Positions are canvas pixels.

const CLICK_SLACK = 5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 2, "=": 2, "-": 0.5 };

export function listen(canvas, { pan, zoom, hover, leave, choose, step, reset }) {
  const pressed = new Map();
  let travelled = 0;
  const position = (event) => [event.offsetX, event.offsetY];
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    if (!pressed.size) travelled = 0;
    pressed.set(event.pointerId, position(event));
  };
  canvas.onpointermove = (event) => {
    const [from, to] = [pressed.get(event.pointerId), position(event)];
    if (!from) return hover(...to);
    pressed.set(event.pointerId, to);
    travelled += distance(from, to);
    const other = [...pressed.values()].find((point) => point !== to);
    if (other) zoom(distance(other, to) / (distance(other, from) || 1), other);
    else if (travelled > CLICK_SLACK) pan(to[0] - from[0], to[1] - from[1]);
  };
  canvas.onpointerup = (event) => {
    if (!pressed.delete(event.pointerId) || travelled > CLICK_SLACK) return;
    hover(...position(event));
    choose();
  };
  canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
  canvas.onpointerleave = canvas.onblur = leave;
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(2 ** (-event.deltaY / 300), position(event));
  };
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) step(...ARROWS[event.key]);
    else if (event.key in ZOOMS) zoom(ZOOMS[event.key]);
    else if (event.key === "0") reset();
    else if (event.key === "Enter") choose();
    else return;
    event.preventDefault();
  };
}
