// The whole picture in small, while the stage shows only some of it.
import { camera, centreOn, stage } from "./camera.js";
import { currentTheme } from "./colors.js";
import { byId } from "./dom.js";

const minimap = byId("minimap");
const mapCanvas = /** @type {HTMLCanvasElement} */ (minimap.firstElementChild);

/**
 * A very long picture is squeezed, so that its boxes stay in sight.
 * @param {Scene} scene
 * @param {number[]} tones
 */
export function paintMinimap({ size, boxes }, tones) {
  const scale = Math.min(Math.min(130, stage.clientWidth / 5) / size[0], (stage.clientHeight * 0.4) / size[1]);
  const [width, height] = [Math.max(size[0] * scale, 40), Math.max(size[1] * scale, 20)];
  Object.assign(mapCanvas, { width: width * 2, height: height * 2 });
  Object.assign(mapCanvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = mapCanvas.getContext("2d");
  if (!pen) return;
  pen.scale(mapCanvas.width / size[0], mapCanvas.height / size[1]);
  boxes.forEach(({ looks, rect }, at) => {
    pen.globalAlpha = looks.shape === "frame" ? 0.12 : 0.75;
    pen.fillStyle = currentTheme().tones[tones[at]].border;
    pen.fillRect(...rect);
  });
}

export function updateMinimap() {
  const [width, height] = camera.extent.map((length) => length * camera.scale);
  const shares = [-camera.y / height, 1 - (stage.clientWidth - camera.x) / width];
  shares.push(1 - (stage.clientHeight - camera.y) / height, -camera.x / width);
  minimap.hidden = shares.every((share) => share < 0.02);
  byId("seen").style.inset = shares.map((share) => `${100 * Math.min(Math.max(share, 0), 1)}%`).join(" ");
}

export function followMinimap() {
  const follow = (/** @type {PointerEvent} */ event) => {
    if (event.buttons !== 1) return;
    minimap.setPointerCapture(event.pointerId);
    const { left, top, width, height } = mapCanvas.getBoundingClientRect();
    centreOn([
      ((event.clientX - left) / width) * camera.extent[0],
      ((event.clientY - top) / height) * camera.extent[1],
    ]);
  };
  minimap.addEventListener("pointerdown", follow);
  minimap.addEventListener("pointermove", follow);
}
