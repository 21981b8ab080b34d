// The keyboard.
import { bringIntoView, fitAll, panBy, zoomBy } from "./camera.js";
import { byId } from "./dom.js";
import { data } from "./model.js";
import { canOpen, chainOf, choiceOf, copyOf, partOf, repeatsAround } from "./parts.js";
import { searchField } from "./search.js";
import { state } from "./state.js";
import { centreOf } from "./stretch.js";
import { choose, chosenBoxes, pickCopy, toggle, view } from "./view.js";

/** @param {SceneBox} box */
export function chooseBox({ part, tensors }) {
  const values = tensors.filter((value) => value >= 0);
  if (part >= 0) choose(choiceOf(part));
  else if (values.length > 0) choose({ kind: "tensors", values, vertex: -1 });
}

/** Opens a closed block. For anything else it closes the nearest frame. @param {number} part */
export function toggleNearest(part) {
  const nearest = chainOf(part).find(canOpen);
  if (nearest !== undefined) toggle(nearest);
}

/** Selects the nearest box in a direction; straight ahead counts as nearer. @param {Point} direction */
function step([alongX, alongY]) {
  const spot = (/** @type {SceneBox} */ { rect, looks }) =>
    looks.shape === "frame" ? [centreOf(rect)[0], rect[1]] : centreOf(rect);
  const [current] = chosenBoxes();
  const [x, y] = current ? spot(current) : [view.scene.size[0] / 2, 0];
  let best = { box: current, cost: Infinity };
  for (const box of view.scene.boxes) {
    if (box.looks.shape === "frame" || (box.part < 0 && box.tensors.length === 0)) continue;
    const [dx, dy] = [spot(box)[0] - x, spot(box)[1] - y];
    const ahead = current ? dx * alongX + dy * alongY : dy;
    const cost = ahead + (alongX ? 4 * Math.abs(dy) : Math.abs(dx) / 4);
    if (ahead > 8 && cost < best.cost) best = { box, cost };
  }
  if (!best.box) return;
  chooseBox(best.box);
  bringIntoView(best.box.rect);
}

/** @param {number} by */
function stepCopy(by) {
  const [repeat] = repeatsAround(partOf(state.choice));
  if (repeat !== undefined) pickCopy(repeat, copyOf(repeat) + by);
}

const chosenPart = () => (state.choice?.kind === "block" ? state.choice.part : (chosenBoxes()[0]?.part ?? -1));
const press = (/** @type {string} */ id) => () => byId(id).click();

/** @type {Record<string, Point | undefined>} */
const directions = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

/** These work wherever no text is being typed. @type {Record<string, (() => void) | undefined>} */
const shortcuts = {
  "/": () => searchField.select(),
  "+": () => zoomBy(1.25),
  "=": () => zoomBy(1.25),
  "-": () => zoomBy(0.8),
  "[": () => stepCopy(-1),
  "]": () => stepCopy(1),
  f: fitAll,
  o: press("overview"),
  t: press("theme"),
  Backspace: () => {
    const part = chosenPart();
    toggleNearest(state.open.has(part) ? part : (data.parts[part]?.parent ?? -1));
  },
  Escape: () => choose(null),
};

/** @param {KeyboardEvent} event */
function commandFor({ key: typed, shiftKey, target }) {
  const key = typed.length === 1 ? typed.toLowerCase() : typed;
  const direction = directions[key];
  if (target !== byId("stage") && target !== document.body) {
    if (key === "Escape") return () => byId("stage").focus();
    return target instanceof HTMLInputElement || target instanceof HTMLSelectElement ? undefined : shortcuts[key];
  }
  if (direction) return shiftKey ? () => panBy(-80 * direction[0], -80 * direction[1]) : () => step(direction);
  return key === "Enter" ? () => canOpen(chosenPart()) && toggle(chosenPart()) : shortcuts[key];
}

export function followKeys() {
  addEventListener("keydown", (event) => {
    const isBrowsers = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
    const command = isBrowsers || event.isComposing ? undefined : commandFor(event);
    if (!command) return;
    event.preventDefault();
    command();
  });
}
