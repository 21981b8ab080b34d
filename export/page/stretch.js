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
 * A line of horizontal and vertical stretches, with its first point moved. A short first stretch moves along. A long
 * one could run into a box, so it stays, and the line steps over to it.
 * @param {Point[]} points
 * @param {Point} start
 * @param {number} step How far from the start.
 * @returns {Point[]}
 */
function withStart([first, second, ...rest], start, step) {
  const across = isNear(first[0], second[0]) ? 0 : 1;
  if (isNear(start[across], first[across])) return [start, second, ...rest];
  const along = 1 - across;
  const length = second[along] - start[along];
  const at = (/** @type {number} */ offset, /** @type {number} */ distance) =>
    /** @type {Point} */ (across === 0 ? [offset, distance] : [distance, offset]);
  if (rest.length > 0 && (across === 1 || Math.abs(length) < 30))
    return [start, at(start[across], second[along]), ...rest];
  const turn = start[along] + Math.sign(length) * Math.min(step, Math.abs(length) / 2);
  return [start, at(start[across], turn), at(first[across], turn), second, ...rest];
}

/**
 * @param {Point[]} points
 * @param {Point} start
 * @param {Point} end
 */
export function withEnds(points, start, end) {
  const staysShortAndStraight = points.length === 2 && isNear(start[0], end[0]) && Math.abs(end[1] - start[1]) < 30;
  return staysShortAndStraight ? [start, end] : withStart(withStart(points.toReversed(), end, 11).reverse(), start, 5);
}
