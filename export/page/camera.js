// Zooming and panning.
import { byId } from "./dom.js";

export const stage = byId("stage");

/** A point of the scene is on the stage at `point * scale + [x, y]`. */
export const camera = { x: 0, y: 0, scale: 1, /** @type {Point} */ extent: [1, 1], onMove() {} };

const readableScale = 0.8;
const largestFit = 1.4;

/**
 * Some of the picture always stays in sight.
 * @param {number} x
 * @param {number} y
 * @param {number} [scale]
 */
export function moveCamera(x, y, scale = camera.scale) {
  const within = (/** @type {number} */ at, /** @type {number} */ length, /** @type {number} */ room) =>
    Math.min(Math.max(at, 60 - length * scale), room - 60);
  camera.x = within(x, camera.extent[0], stage.clientWidth);
  camera.y = within(y, camera.extent[1], stage.clientHeight);
  camera.scale = scale;
  byId("world").setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${scale})`);
  camera.onMove();
}

/** @type {(x: number, y: number) => void} */
export const panBy = (x, y) => moveCamera(camera.x + x, camera.y + y);

const fittingScale = () =>
  Math.min(stage.clientWidth / camera.extent[0], stage.clientHeight / camera.extent[1], largestFit);

/**
 * @param {number} factor
 * @param {Point} [around] The point of the stage that stays in place.
 */
export function zoomBy(factor, [x, y] = [stage.clientWidth / 2, stage.clientHeight / 2]) {
  const scale = Math.min(Math.max(camera.scale * factor, Math.min(fittingScale() / 2, camera.scale)), 8);
  const change = scale / camera.scale;
  moveCamera(x - (x - camera.x) * change, y - (y - camera.y) * change, scale);
}

/**
 * @param {Point} point
 * @param {number} [scale]
 */
export function centreOn([x, y], scale = camera.scale) {
  moveCamera(stage.clientWidth / 2 - x * scale, stage.clientHeight / 2 - y * scale, scale);
}

export const fitAll = () => centreOn([camera.extent[0] / 2, camera.extent[1] / 2], fittingScale());

/** All of the picture if that can be read; else its top, as wide as the stage. */
export function showStart() {
  const scale = Math.min(stage.clientWidth / camera.extent[0], 1.15);
  if (fittingScale() >= Math.min(readableScale, scale)) fitAll();
  else moveCamera((stage.clientWidth - camera.extent[0] * scale) / 2, 0, scale);
}

/**
 * Moves as little as it takes to show a rectangle, or its top. It zooms out for a wide one.
 * @param {Rect} rect
 */
export function bringIntoView([x, y, width, height]) {
  const margin = Math.min(48, stage.clientWidth / 20);
  const scale = Math.min(camera.scale, (stage.clientWidth - 2 * margin) / width);
  /** @type {(shown: number, start: number, length: number, room: number) => number} */
  const offset = (shown, start, length, room) =>
    Math.max(Math.min(shown, room - margin - length * scale), margin) - start * scale;
  moveCamera(
    offset(camera.x + x * camera.scale, x, width, stage.clientWidth),
    offset(camera.y + y * camera.scale, y, height, stage.clientHeight),
    scale,
  );
}

/** Centres a rectangle at a size that can be read. @param {Rect} rect */
export function jumpTo(rect) {
  centreOn([rect[0] + rect[2] / 2, rect[1] + rect[3] / 2], Math.max(camera.scale, 1));
  bringIntoView(rect);
}

/** @param {MouseEvent} event @returns {Point} */
function stagePoint({ clientX, clientY }) {
  const { left, top } = stage.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** @param {WheelEvent} event */
function onWheel(event) {
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const [x, y] = [event.deltaX * unit, event.deltaY * unit];
  // A touchpad reports a pinch as a slow wheel with Control.
  if (event.shiftKey) panBy(0, -x - y);
  else if (Math.abs(x) > Math.abs(y)) panBy(-x, 0);
  else zoomBy(Math.exp(-Math.min(Math.max(y * (event.ctrlKey ? 5 : 1), -200), 200) / 500), stagePoint(event));
}

/** One pointer drags and two pinch. A drag ends in no click. */
export function followPointers() {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let drags = false;
  stage.addEventListener("wheel", onWheel, { passive: false });
  stage.addEventListener("pointerdown", (event) => {
    if (event.button === 0) pointers.set(event.pointerId, stagePoint(event));
    drags = pointers.size > 1;
  });
  stage.addEventListener("pointermove", (event) => {
    const [last, now] = [pointers.get(event.pointerId), stagePoint(event)];
    if (!last || (!drags && Math.hypot(now[0] - last[0], now[1] - last[1]) < 4)) return;
    drags = true;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, now);
    const other = [...pointers.values()].find((point) => point !== now);
    if (!other) return panBy(now[0] - last[0], now[1] - last[1]);
    const span = (/** @type {Point} */ [x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
    panBy((now[0] - last[0]) / 2, (now[1] - last[1]) / 2);
    zoomBy(span(now) / span(last), [(now[0] + other[0]) / 2, (now[1] + other[1]) / 2]);
  });
  addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
  addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  stage.addEventListener("click", (event) => drags && event.stopImmediatePropagation(), { capture: true });
}
