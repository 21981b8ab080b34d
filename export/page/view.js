// Keeps the picture, the panel and the address in step with the state.
import { addressOf, readAddress } from "./address.js";
import { bringIntoView, camera, jumpTo, moveCamera } from "./camera.js";
import { colorBoxes, currentTheme } from "./colors.js";
import { composeScene } from "./compose.js";
import { byId, html } from "./dom.js";
import { paintMinimap } from "./minimap.js";
import { data, vertexOf } from "./model.js";
import { paintMarks, paintScene } from "./paint.js";
import { showPanel } from "./panel.js";
import {
  canOpen,
  chainOf,
  choiceOf,
  copyCount,
  locate,
  partOf,
  repeatsAround,
  valuesOf,
  vertexBeside,
} from "./parts.js";
import { state } from "./state.js";
import { centreOf } from "./stretch.js";

/** `address` is the last that the page itself has set. */
export const view = { scene: composeScene(), address: "" };

/** The box of a part or, if that is out of sight, of the innermost one around it. @param {number} part */
export function boxAround(part) {
  const chain = chainOf(part);
  return view.scene.boxes.findLast((box) => chain.includes(box.part));
}

/** The boxes that show the selection. */
export function chosenBoxes() {
  const { choice } = state;
  if (choice?.kind === "tensors") {
    const values = new Set(choice.values);
    const ends = view.scene.boxes.filter(({ tensors }) => tensors.some((value) => values.has(value)));
    if (ends.length > 0) return ends;
  }
  return [boxAround(partOf(choice)) ?? []].flat();
}

function showChoice() {
  const { choice } = state;
  const values = new Set(choice?.kind === "tensors" ? choice.values : []);
  const carries = (/** @type {Wire} */ { links }) => valuesOf(links).some((value) => values.has(value));
  const wires = values.size > 0 ? view.scene.wires.filter(carries) : [];
  const boxes = chosenBoxes().filter(({ part }) => wires.length === 0 || part < 0);
  const isBeside = choice?.kind === "node" ? vertexOf(choice.node) < 0 : values.size > 0 && wires.length === 0;
  const highlighted = [...new Set(data.highlights.flatMap((part) => boxAround(part) ?? []))];
  byId("marks").replaceChildren(paintMarks(highlighted, [], false), paintMarks(boxes, wires, isBeside));
  showPanel(choice?.kind === "block" ? choice.part : (boxAround(partOf(choice))?.part ?? -1));
}

/** @param {LegendEntry} entry */
function legendEntry({ tone, text }) {
  const swatch = html("i", {});
  const { fill, border } = currentTheme().tones[tone];
  Object.assign(swatch.style, { background: fill, borderColor: border });
  return html("li", {}, swatch, text);
}

export function repaint() {
  const { tones, legend } = colorBoxes(view.scene.boxes);
  document.documentElement.dataset.theme = state.theme;
  camera.extent = view.scene.size;
  byId("picture").replaceChildren(paintScene(view.scene, tones));
  byId("legend").replaceChildren(...(data.legend ? legend : []).map(legendEntry));
  paintMinimap(view.scene, tones);
  showChoice();
}

function remember() {
  view.address = addressOf(state.choice);
  if (view.address !== (location.hash || "#")) location.hash = view.address;
  // The browser may have escaped more of it.
  view.address = location.hash;
}

/** Selects something that is in sight. @param {Choice | null} choice */
export function choose(choice) {
  state.choice = choice;
  showChoice();
  remember();
}

/** Picks the copies and opens the blocks that hold the selection, and moves to it. */
function reveal() {
  const { choice } = state;
  const part = partOf(choice);
  if (choice && choice.kind !== "block") {
    const { picks } = locate(vertexBeside(choice));
    for (const repeat of repeatsAround(part)) state.copies.set(repeat, picks.get(repeat) ?? 0);
  }
  const isEnd = chosenBoxes().some((box) => box.part < 0);
  const closed = isEnd
    ? []
    : chainOf(part)
        .slice(1)
        .filter((each) => canOpen(each) && !state.open.has(each));
  for (const each of closed) state.open.add(each);
  if (closed.length > 0) view.scene = composeScene();
  repaint();
  const [box] = chosenBoxes();
  if (box) jumpTo(box.rect);
}

/** @param {Choice | null} choice */
export function goTo(choice) {
  state.choice = choice;
  reveal();
  remember();
}

export function followAddress() {
  const { choice, picks } = readAddress(location.hash);
  for (const [repeat, copy] of picks) state.copies.set(repeat, copy);
  view.address = location.hash;
  state.choice = choice;
  reveal();
}

/** Opens or closes a part, which stays where it is on the stage. @param {number} part */
export function toggle(part) {
  const rectOf = () => view.scene.boxes.find((box) => box.part === part)?.rect;
  const before = rectOf();
  if (state.open.has(part)) {
    const last = part + (data.parts[part].descendants ?? 0);
    for (const each of state.open) if (each >= part && each <= last) state.open.delete(each);
  } else {
    // A block of the overview opens as the overview has it.
    for (const each of [part, ...data.sheets[0].open]) if (chainOf(each).includes(part)) state.open.add(each);
  }
  state.choice = choiceOf(part);
  view.scene = composeScene();
  repaint();
  remember();
  const after = rectOf();
  if (!after) return;
  const [x, y] = before ? [centreOf(before)[0] - centreOf(after)[0], before[1] - after[1]] : [0, 0];
  moveCamera(camera.x + x * camera.scale, camera.y + y * camera.scale);
  bringIntoView(after);
}

export function backToOverview() {
  state.open = new Set(data.sheets[0].open);
  state.copies.clear();
  view.scene = composeScene();
  goTo(null);
}

/**
 * A selected node gives way to its twin.
 * @param {number} repeat
 * @param {number} copy
 */
export function pickCopy(repeat, copy) {
  const part = state.choice?.kind === "node" ? partOf(state.choice) : (boxAround(partOf(state.choice))?.part ?? repeat);
  state.copies.set(repeat, Math.min(Math.max(copy, 0), copyCount(repeat) - 1));
  if (state.choice?.kind !== "block") state.choice = choiceOf(part);
  repaint();
  remember();
}
