// Makes room in a finished layout. Space is only ever inserted along whole rows and columns, so lines stay straight
// and cross no more than they did.

/** One axis of a layout. */
export class Stretch {
  /** @type {{at: number, by: number}[]} */
  #cuts = [];

  /** Where a coordinate goes. @param {number} position */
  move(position) {
    return this.#cuts.reduce((moved, { at, by }) => (position >= at ? moved + by : moved), position);
  }

  /**
   * Each need asks for a length between a point in a box and its border, which is where the space goes.
   * @param {{inner: number, border: number, length: number}[]} needs
   */
  constructor(needs) {
    // Short spans come first, so that a longer one around them counts what they have inserted.
    needs.sort((a, b) => Math.abs(a.border - a.inner) - Math.abs(b.border - b.inner));
    for (const { inner, border, length } of needs) {
      const outwards = Math.sign(border - inner);
      const by = length - Math.abs(this.move(border + outwards) - outwards - this.move(inner));
      if (by > 0) this.#cuts.push({ at: border + outwards / 2, by });
    }
  }
}

/**
 * @param {Point} point
 * @param {Point} by
 * @returns {Point}
 */
export const shifted = ([x, y], by) => [x + by[0], y + by[1]];
/**
 * @param {Rect} rect
 * @returns {Point}
 */
export const centreOf = ([x, y, width, height]) => [x + width / 2, y + height / 2];
/**
 * @param {number} a
 * @param {number} b
 */
export const isNear = (a, b) => Math.abs(a - b) < 0.3;

/**
 * A line of horizontal and vertical stretches, moved to new ends.
 * @param {Point[]} points
 * @param {Point} start
 * @param {Point} end
 * @returns {Point[]}
 */
export function withEnds(points, start, end) {
  const axisAt = (/** @type {number} */ at) => (isNear(points[at][0], points[at + 1][0]) ? 0 : 1);
  const last = points.length - 2;
  /** @type {Point[]} */
  const corners = points.length > 2 ? points.slice(1, -1).map(([x, y]) => [x, y]) : [];
  if (corners.length === 0 && !isNear(start[axisAt(0)], end[axisAt(0)])) {
    const middle = centreOf([start[0], start[1], end[0] - start[0], end[1] - start[1]]);
    corners.push([...middle], [...middle]);
  }
  if (corners.length > 0) {
    corners[0][axisAt(0)] = start[axisAt(0)];
    corners[corners.length - 1][axisAt(last)] = end[axisAt(last)];
  }
  return [start, ...corners, end];
}
