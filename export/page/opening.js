// An open part: a frame in the place of its box, with its own scene inside.
import { data } from "./model.js";
import { centreOf, isNear, shifted } from "./stretch.js";

export const sheetMargin = 16;
export const framePadding = 10;
export const frameHeading = 22;
const laneGap = 6;

/**
 * An edge where it meets the closed box.
 * @typedef {{edge: number, links: number[], main: boolean, side: boolean, at: Point, sideways: boolean}} Contact
 */

/**
 * @param {Port[]} ports
 * @param {number[]} links
 */
const portsFor = (ports, links) => ports.filter((port) => links.some((link) => port.links.has(link)));

export class Opening {
  /**
   * @param {number} part
   * @param {Scene} scene
   * @param {Rect} closed
   * @param {Contact[]} arriving
   * @param {Contact[]} leaving
   */
  constructor(part, scene, closed, arriving, leaving) {
    this.part = part;
    this.scene = scene;
    const [centre] = centreOf(closed);
    const inset = sheetMargin - framePadding;

    // The main line runs straight through the frame, and no line through the words in its heading.
    const weight = (/** @type {Contact} */ contact) =>
      contact.sideways ? -1 : contact.main ? 2 : contact.side ? 0 : 1;
    const offsetOf = (/** @type {Contact} */ { sideways, at }) => (sideways ? 0 : at[0] - centre);
    const [contacts, ports] = scene.entries.length > 0 ? [arriving, scene.entries] : [leaving, scene.exits];
    const main = [...contacts].sort((a, b) => weight(b) - weight(a))[0];
    const port = main && portsFor(ports, main.links)[0];
    const axis = port ? port.at[0] - offsetOf(main) : scene.size[0] / 2;
    const offsets = arriving.map(offsetOf);
    const { headingWidth = 0, asideWidth = 0, copies } = data.parts[part];
    const title = headingWidth + 2 * framePadding - Math.min(0, ...offsets);
    const aside = Math.max(asideWidth, copies ? 60 : 0) + 2 * framePadding + Math.max(0, ...offsets);
    /** From the middle of the closed box. */
    this.left = Math.max(axis - inset, title, closed[2] / 2);
    this.right = Math.max(scene.size[0] - inset - axis, aside, closed[2] / 2);

    /** The edges that come in from the side, from the top down. They take the first lanes. */
    this.sideways = arriving
      .filter(({ sideways }) => sideways)
      .sort((a, b) => a.at[1] - b.at[1])
      .map(({ edge }) => edge);
    const fromAbove = scene.entries.filter((entry) =>
      arriving.some(({ sideways, links }) => !sideways && portsFor([entry], links)[0]),
    );
    const isStraight = arriving.length <= 1 && scene.entries.length <= 1 && this.sideways.length === 0;
    const lanesIn = isStraight ? 0 : this.sideways.length + fromAbove.length;
    const top = lanesIn > 0 ? frameHeading + lanesIn * laneGap : frameHeading + (scene.entries.length > 0 ? 0 : 4);
    const bottom = scene.exits.length > 0 ? (scene.exits.length + 1) * laneGap : framePadding;
    this.height = Math.max(top + scene.size[1] - 2 * sheetMargin + bottom, closed[3]);
    /** Of the scene, from the frame's corner. @type {Point} */
    this.offset = [this.left - axis, top - sheetMargin];
    /** @type {Rect} */
    this.rect = [0, 0, this.left + this.right, this.height];
  }

  /** @param {Point} topCentre Where that of the closed box has gone. */
  placeAt([x, y]) {
    this.rect = [x - this.left, y, this.rect[2], this.height];
    this.offset = shifted(this.offset, [this.rect[0], this.rect[1]]);
  }

  /** The height of a lane below the heading. @param {number} lane */
  laneAt(lane) {
    return this.rect[1] + frameHeading + lane * laneGap;
  }

  /**
   * The lines between the frame's border and the ports, each port in a lane of its own.
   * @param {Port[]} ports
   * @param {Wire[]} wires Those that end or start at the frame.
   * @returns {Wire[]}
   */
  join(ports, wires) {
    const enters = ports === this.scene.entries;
    const bottom = this.rect[1] + this.height;
    const pairs = wires.flatMap((wire) => {
      const outer = wire.points[enters ? wire.points.length - 1 : 0];
      // A line that runs back, into a loop's next turn, stays at the frame's border.
      if (isNear(outer[1], bottom) === enters) return [];
      return portsFor(ports, wire.links).map((port) => ({ wire, port, outer, inner: shifted(port.at, this.offset) }));
    });
    // Those that reach furthest turn nearest to the border, and so cross the fewest others.
    pairs.sort((a, b) => Math.abs(b.inner[0] - b.outer[0]) - Math.abs(a.inner[0] - a.outer[0]));
    const isSideways = (/** @type {Point} */ outer) => enters && !isNear(outer[1], this.rect[1]);
    const lanes = [...new Set(pairs.filter(({ outer }) => !isSideways(outer)).map(({ port }) => port))];
    return pairs.map(({ wire, port, outer, inner }) => {
      const lane = lanes.indexOf(port);
      const own = enters ? this.laneAt(this.sideways.length + lane) : bottom - (lane + 1) * laneGap;
      const y = isSideways(outer) ? outer[1] : own;
      if (enters) wire.arrow = false;
      /** @type {Point[]} */
      const turns = isNear(outer[0], inner[0]) ? [] : [outer, inner].map(([x]) => [x, y]);
      const links = wire.links.filter((link) => port.links.has(link));
      return { points: [outer, ...turns, inner], links, side: wire.side, arrow: false };
    });
  }
}
