// Puts the sheets of the open parts into one another.
import { data, once } from "./model.js";
import { Opening } from "./opening.js";
import { state } from "./state.js";
import { centreOf, isNear, shifted, Stretch, withEnds } from "./stretch.js";

const sheetsByOwner = once(() => new Map(data.sheets.map((sheet) => [sheet.owner, sheet])));

/** The picture of `state.open`. It starts from the sheet of the root in which the most is laid out already. */
export function composeScene() {
  const fitting = data.sheets.filter(({ owner, open }) => owner === 0 && open.every((part) => state.open.has(part)));
  return new Composer(fitting.reduce((best, sheet) => (sheet.open.length > best.open.length ? sheet : best))).scene();
}

class Composer {
  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
    this.looks = data.drawings[sheet.drawing].looks;
    this.layout = data.drawings[sheet.drawing].layout;
    /** The edges into and out of each box. @type {{arriving: number[], leaving: number[]}[]} */
    this.edgesAt = this.looks.boxes.map(() => ({ arriving: [], leaving: [] }));
    this.looks.edges.forEach(({ from, to }, edge) => {
      this.edgesAt[from].leaving.push(edge);
      this.edgesAt[to].arriving.push(edge);
    });
    /** By box. @type {Map<number, Opening>} */
    this.openings = new Map();
    sheet.parts.forEach((part, box) => {
      if (state.open.has(part) && this.looks.boxes[box].shape !== "frame") this.open(box, part);
    });

    const opened = [...this.openings].map(([box, opening]) => ({ rect: this.layout.boxes[box], opening }));
    this.across = new Stretch(
      opened.flatMap(({ rect, opening }) => [
        { inner: centreOf(rect)[0], border: rect[0], length: opening.left },
        { inner: centreOf(rect)[0], border: rect[0] + rect[2], length: opening.right },
      ]),
    );
    this.down = new Stretch(
      opened.map(({ rect, opening }) => ({ inner: rect[1], border: rect[1] + rect[3], length: opening.height })),
    );
    for (const { rect, opening } of opened) opening.placeAt(this.moved([centreOf(rect)[0], rect[1]]));
  }

  /**
   * @param {number} box
   * @param {number} part
   */
  open(box, part) {
    const sheet = sheetsByOwner().get(part);
    if (!sheet) return;
    const contacts = (/** @type {number[]} */ edges, /** @type {number} */ end) =>
      edges.map((edge) => {
        const { main = false, side = false } = this.looks.edges[edge];
        const [at = [0, 0], next = at] = end === 0 ? this.layout.routes[edge] : this.layout.routes[edge].toReversed();
        return { edge, links: this.sheet.links[edge], main, side, at, sideways: !isNear(at[0], next[0]) };
      });
    const { arriving, leaving } = this.edgesAt[box];
    const inside = new Composer(sheet).scene();
    this.openings.set(
      box,
      new Opening(part, inside, this.layout.boxes[box], contacts(arriving, -1), contacts(leaving, 0)),
    );
  }

  /**
   * @param {Point} point
   * @returns {Point}
   */
  moved([x, y]) {
    return [this.across.move(x), this.down.move(y)];
  }

  /** A box keeps its size, and goes where the middle of its top goes. @param {number} box @returns {Point} */
  shiftOf(box) {
    const rect = this.layout.boxes[box];
    const [x, y] = this.moved([centreOf(rect)[0], rect[1]]);
    return [x - centreOf(rect)[0], y - rect[1]];
  }

  /** A port is a dot with edges on one side only. @param {number} box */
  isPort(box) {
    const { arriving, leaving } = this.edgesAt[box];
    return this.looks.boxes[box].shape === "dot" && (arriving.length === 0 || leaving.length === 0);
  }

  /** @param {number} box @returns {Rect} */
  rectOf(box) {
    const [x, y, width, height] = this.layout.boxes[box];
    if (this.looks.boxes[box].shape !== "frame") return [...shifted([x, y], this.shiftOf(box)), width, height];
    const [[left, top], [right, bottom]] = [this.moved([x, y]), this.moved([x + width, y + height])];
    return [left, top, right - left, bottom - top];
  }

  /**
   * Where the end of an edge goes.
   * @param {number} edge
   * @param {number} box
   * @param {Point} point
   * @param {Point} next The corner beside it.
   * @returns {Point}
   */
  endAt(edge, box, point, next) {
    if (this.looks.boxes[box].shape === "frame") return this.moved(point);
    if (this.isPort(box)) return centreOf(this.rectOf(box));
    const [x, y] = shifted(point, this.shiftOf(box));
    const opening = this.openings.get(box);
    if (!opening) return [x, y];
    const frame = opening.rect;
    if (isNear(point[0], next[0])) return [x, frame[1] + (next[1] > point[1] ? frame[3] : 0)];
    return [
      frame[0] + (next[0] > point[0] ? frame[2] : 0),
      opening.laneAt(Math.max(opening.sideways.indexOf(edge), 0)),
    ];
  }

  /** @param {number} edge @returns {Wire} */
  wireOf(edge) {
    const { from, to, side = false, label: text } = this.looks.edges[edge];
    const [route, place] = [this.layout.routes[edge], this.layout.labels[edge]];
    /** @type {Wire} */
    const wire = { points: [], links: this.sheet.links[edge], side, arrow: this.looks.boxes[to].shape !== "dot" };
    if (route.length < 2) return wire;
    const start = this.endAt(edge, from, route[0], route[1]);
    const end = this.endAt(edge, to, route[route.length - 1], route[route.length - 2]);
    wire.points = withEnds(
      route.map((point) => this.moved(point)),
      start,
      end,
    );
    if (text && place) wire.label = { text, at: this.moved([place[0], centreOf(place)[1]]) };
    return wire;
  }

  /** @returns {Scene} */
  scene() {
    const wires = this.looks.edges.map((_, edge) => this.wireOf(edge));
    const drawn = (/** @type {number[]} */ edges) => edges.map((edge) => wires[edge]).filter(({ points }) => points[0]);
    /** @type {Scene} */
    const scene = {
      size: this.moved(this.layout.size),
      boxes: [],
      wires: drawn([...wires.keys()]),
      entries: [],
      exits: [],
    };
    /** @type {number[]} */
    const depths = [];
    this.looks.boxes.forEach((looks, box) => {
      const depth = (depths[box] = looks.parent < 0 ? 0 : depths[looks.parent] + 1);
      const { arriving, leaving } = this.edgesAt[box];
      const opening = this.openings.get(box);
      if (opening) {
        addOpened(scene, opening, looks, depth);
        scene.wires.push(...opening.join(opening.scene.entries, drawn(arriving)));
        scene.wires.push(...opening.join(opening.scene.exits, drawn(leaving)));
      } else if (this.isPort(box)) {
        const links = new Set([...arriving, ...leaving].flatMap((edge) => this.sheet.links[edge]));
        (arriving.length === 0 ? scene.entries : scene.exits).push({ at: centreOf(this.rectOf(box)), links });
      } else {
        const [part = -1, tensors] = [this.sheet.parts[box], this.sheet.tensors[box]];
        scene.boxes.push({ looks, rect: this.rectOf(box), part, tensors, depth });
      }
    });
    return scene;
  }
}

/**
 * @param {Scene} scene
 * @param {Opening} opening
 * @param {BoxLooks} closed
 * @param {number} depth
 */
function addOpened(scene, { part, rect, offset, scene: inside }, closed, depth) {
  const { heading = "", aside, copies } = data.parts[part];
  /** @type {BoxLooks} */
  const looks = { ...closed, shape: "frame", heading, lines: aside ? [aside] : [], stacked: Boolean(copies) };
  scene.boxes.push({ looks, rect, part, tensors: [], depth });
  for (const box of inside.boxes) {
    const [x, y, width, height] = box.rect;
    scene.boxes.push({ ...box, rect: [...shifted([x, y], offset), width, height], depth: depth + 1 + box.depth });
  }
  for (const wire of inside.wires) {
    const label = wire.label && { text: wire.label.text, at: shifted(wire.label.at, offset) };
    scene.wires.push({ ...wire, points: wire.points.map((point) => shifted(point, offset)), label });
  }
}
