// A scene as SVG, in the look of `draw`. It uses attributes and no style sheet, so that it can be saved as it is.
import { currentTheme } from "./colors.js";
import { svg } from "./dom.js";
import { data } from "./model.js";
import { frameHeading, framePadding } from "./opening.js";
import { copyOf, inPickedCopy, isForOtherCopy } from "./parts.js";
import { centreOf } from "./stretch.js";

const labelFont = { "font-size": 11, "font-weight": "bold" };
const smallFont = { "font-size": 9 };
const arrowLength = 5.5;

/** What each element of the picture shows. @type {WeakMap<Element, SceneBox | Wire>} */
export const shownBy = new WeakMap();

/**
 * @param {string} text
 * @param {Point} middle
 * @param {string} fill
 * @param {{"font-size": number}} font
 * @param {"start" | "end"} [anchor]
 */
const textAt = (text, [x, y], fill, font, anchor) =>
  svg("text", { x, y: y + 0.35 * font["font-size"], fill, ...font, "text-anchor": anchor }, text);

/** @param {SceneBox} box */
export function radiusOf({ looks: { shape }, rect }) {
  return shape === "frame" ? 7 : shape === "box" ? 4 : Math.min(rect[3] / 2, 17);
}

/**
 * A box that stands for copies has more cards behind it.
 * @param {SceneBox} box
 * @param {Record<string, string>} pen
 */
function cards(box, pen) {
  const [x, y, width, height] = box.rect;
  const offsets = box.looks.stacked ? [5, 2.5, 0] : [0];
  return offsets.map((by) => svg("rect", { x: x + by, y: y + by, width, height, rx: radiusOf(box), ...pen }));
}

/** @param {SceneBox} box */
function frameParts(box) {
  const { frame, innerFrame, frameBorder, text, smallText } = currentTheme();
  const [x, top, width] = box.rect;
  const y = top + frameHeading / 2 + 0.5;
  const copy = copyOf(box.part);
  const aside = copy > 0 ? data.parts[box.part].copyNames?.[copy] || `copy ${copy}` : box.looks.lines.join(" · ");
  return [
    ...cards(box, { fill: box.depth % 2 ? innerFrame : frame, stroke: frameBorder }),
    textAt(box.looks.heading, [x + framePadding, y], text, labelFont, "start"),
    textAt(aside, [x + width - framePadding, y + 0.7], smallText, smallFont, "end"),
  ];
}

/**
 * @param {SceneBox} box
 * @param {Swatch} swatch
 */
function captions({ looks: { heading, lines, mark, markWidth = 0, headingWidth = 0 }, rect }, swatch) {
  const [x, y] = [centreOf(rect)[0], rect[1] + 11.5];
  const badge = mark ? markWidth + 5 : 0;
  const parts = [textAt(heading, [x - badge / 2, y], swatch.text, labelFont)];
  if (mark) {
    const left = x + (headingWidth - badge) / 2 + 5;
    parts.push(svg("rect", { x: left, y: y - 5.5, width: markWidth, height: 11, rx: 3, fill: swatch.smallText }));
    parts.push(textAt(mark, [left + markWidth / 2, y], swatch.fill, { ...labelFont, "font-size": 7.5 }));
  }
  return [...parts, ...lines.map((line, at) => textAt(line, [x, y + 12 + 11 * at], swatch.smallText, smallFont))];
}

/**
 * @param {SceneBox} box
 * @param {Swatch} swatch
 */
function boxParts(box, swatch) {
  const { line, paper, smallText } = currentTheme();
  const centre = centreOf(box.rect);
  switch (box.looks.shape) {
    case "frame":
      return frameParts(box);
    case "dot":
      return cards(box, { fill: line });
    case "circle": {
      const strokes = box.looks.heading === "+" ? "m-4.5 0h9m-4.5-4.5v9" : "m-3.4-3.4l6.8 6.8m0-6.8l-6.8 6.8";
      const symbol = svg("path", { d: `M${centre}${strokes}`, stroke: swatch.text, "stroke-width": 1.2 });
      return [...cards(box, { fill: swatch.fill, stroke: line }), symbol];
    }
    case "tag": {
      const pen = { fill: paper, stroke: line, "stroke-dasharray": "3.5 2.5" };
      return [...cards(box, pen), textAt(box.looks.heading, centre, smallText, smallFont)];
    }
    default:
      return [...cards(box, { fill: swatch.fill, stroke: swatch.border }), ...captions(box, swatch)];
  }
}

/** @type {(a: Point, b: Point) => number} */
const lengthOf = (a, b) => Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]);

/** @type {(from: Point, to: Point, length: number) => Point} */
function towards(from, to, length) {
  const share = length / Math.max(lengthOf(from, to), 1e-9);
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}

/** The line with round corners, and the arrow at its end. @param {Wire} wire */
export function outlineOf({ points, arrow }) {
  const tip = points[points.length - 1];
  const end = arrow ? towards(tip, points[points.length - 2], arrowLength) : tip;
  const bends = points.slice(1, -1).map((corner, at, corners) => {
    const [before, after] = [points[at], corners[at + 1] ?? end];
    const radius = Math.min(
      6,
      lengthOf(before, corner) / (at ? 2 : 1),
      lengthOf(corner, after) / (after === end ? 1 : 2),
    );
    return `L${towards(corner, before, radius)}Q${corner} ${towards(corner, after, radius)}`;
  });
  const [x, y] = [((tip[1] - end[1]) * 2.4) / arrowLength, ((tip[0] - end[0]) * 2.4) / arrowLength];
  const head = arrow ? `M${tip}L${end[0] + x},${end[1] + y}L${end[0] - x},${end[1] - y}Z` : "";
  return { line: `M${points[0]}${bends.join("")}L${end}`, head };
}

/** All lines of one style are one stroke, since strokes on top of each other look bolder. @param {Wire[]} wires */
function wireParts(wires) {
  const { line: color, smallText } = currentTheme();
  const outlines = wires.map(outlineOf);
  const isFaint = wires.map(({ links }) => links.length > 0 && links.every(isForOtherCopy));
  const strokes = (/** @type {boolean} */ faint) => {
    const own = (/** @type {number} */ at) => isFaint[at] === faint;
    const lines = (/** @type {boolean} */ side) =>
      outlines.map(({ line }, at) => (own(at) && wires[at].side === side ? line : "")).join("");
    return [
      svg("path", { d: lines(false), fill: "none", stroke: color }),
      svg("path", { d: lines(true), fill: "none", stroke: color, "stroke-dasharray": "3.5 2.5" }),
      svg("path", { d: outlines.map(({ head }, at) => (own(at) ? head : "")).join(""), fill: color }),
    ];
  };
  const parts = [svg("g", { opacity: 0.25 }, ...strokes(true)), ...strokes(false)];
  wires.forEach((wire, at) => {
    const target = svg("g", { class: "wire" }, svg("path", { d: outlines[at].line, fill: "none", "stroke-width": 7 }));
    if (wire.label) target.append(textAt(wire.label.text, wire.label.at, smallText, smallFont, "start"));
    shownBy.set(target, wire);
    parts.push(target);
  });
  return parts;
}

/**
 * @param {Scene} scene
 * @param {number[]} tones
 */
export function paintScene(scene, tones) {
  const font = { "font-family": "Helvetica,Arial,Liberation Sans,sans-serif", "text-rendering": "geometricPrecision" };
  const [frames, wires, boxes] = [svg("g", {}), svg("g", {}), svg("g", {})];
  for (const part of wireParts(scene.wires)) wires.append(part);
  scene.boxes.forEach((box, at) => {
    const opens = data.parts[box.part]?.heading !== undefined;
    const kind = box.looks.shape === "frame" ? "frame" : opens ? "box opens" : "box";
    const own = (/** @type {string} */ caption) => inPickedCopy(box.part, caption);
    const looks = { ...box.looks, heading: own(box.looks.heading), lines: box.looks.lines.map(own) };
    const element = svg("g", { class: kind }, ...boxParts({ ...box, looks }, currentTheme().tones[tones[at]]));
    shownBy.set(element, box);
    (kind === "frame" ? frames : boxes).append(element);
  });
  return svg("g", { ...font, "text-anchor": "middle", "stroke-width": 0.9 }, frames, wires, boxes);
}

/**
 * Outlines for what is selected.
 * @param {SceneBox[]} boxes
 * @param {Wire[]} wires
 * @param {boolean} dashed For a box that only stands nearest to the selection.
 */
export function paintMarks(boxes, wires, dashed) {
  const { highlight } = currentTheme();
  const marks = svg("g", { fill: "none", stroke: highlight, "stroke-width": 2, "pointer-events": "none" });
  for (const box of boxes) {
    const [x, y, width, height] = box.rect;
    marks.append(
      svg("rect", { x, y, width, height, rx: radiusOf(box), "stroke-dasharray": dashed ? "5 3" : undefined }),
    );
  }
  for (const { line, head } of wires.map(outlineOf)) {
    marks.append(
      svg("path", { d: line, "stroke-width": 1.6 }),
      svg("path", { d: head, fill: highlight, "stroke-width": 1 }),
    );
  }
  return marks;
}
