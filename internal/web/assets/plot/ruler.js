// Lays the steps of an axis out: at their coordinates where it can, and else evenly.

/** @import { Numbers } from "../base/numbers.js" */
/** @import { Span } from "./span.js" */
import { search } from "../base/numbers.js";
import { withUnits } from "../base/words.js";
import { ticksOf } from "./span.js";

/**
 * @typedef {object} Axis
 * @property {string} name
 * @property {number} length
 * @property {string | null} [units] of the coordinates
 * @property {Numbers} [coordinates]
 * @property {(index: number) => string} [detail] what else to say of a step
 */

const LONGEST_LABEL = 16;

/**
 * 1 if the values rise throughout, -1 if they fall, and else 0.
 * @param {ArrayLike<number>} values
 */
function directionOf(values) {
  const direction = Math.sign(values[1] - values[0]);
  for (let i = 1; i < values.length; i++) if (!(direction * (values[i] - values[i - 1]) > 0)) return 0;
  return direction;
}

export class Ruler {
  /** @type {ArrayLike<number> | undefined} */
  #places;
  #direction = 1;
  #isWhole = true;

  /**
   * @param {Axis} axis of at least two steps
   * @param {boolean} needsOrder as an image does, whose steps cannot overlap
   */
  constructor(axis, needsOrder) {
    this.axis = axis;
    const last = axis.length - 1;
    const plain = axis.coordinates?.plain ?? [];
    let [low, high, isWhole] = [Infinity, -Infinity, true];
    for (let i = 0; i < plain.length; i++) {
      [low, high] = [Math.min(low, plain[i]), Math.max(high, plain[i])];
      isWhole &&= Number.isSafeInteger(plain[i]);
    }
    if (Number.isFinite(high - low) && high > low && (directionOf(plain) !== 0 || !needsOrder)) {
      [this.#places, this.#direction, this.#isWhole] = [plain, directionOf(plain), isWhole];
    }
    this.isOrdered = this.#direction !== 0;
    this.hasPlaces = this.#places !== undefined;
    this.title = withUnits(axis.name, axis.units);
    const ends = this.isOrdered ? [this.edge(0), this.edge(last + 1)] : [low - (high - low) / 50, high + (high - low) / 50];
    /** @type {Span} */
    this.extent = { low: Math.min(...ends), high: Math.max(...ends) };
  }

  /** @param {number} index */
  place(index) {
    return this.#places ? this.#places[index] : index;
  }

  /**
   * Where a step begins, which is halfway from the one before.
   * @param {number} index up to the length
   */
  edge(index) {
    const before = Math.min(Math.max(index - 1, 0), this.axis.length - 2);
    return this.place(before) + (this.place(before + 1) - this.place(before)) * (index - before - 0.5);
  }

  /**
   * The nearest step, if they are ordered.
   * @param {number} place
   */
  indexAt(place) {
    if (!this.#places) return Math.min(Math.max(Math.round(place), 0), this.axis.length - 1);
    return search(this.axis.length - 1, (i) => this.#direction * (this.edge(i + 1) - place) > 0);
  }

  /**
   * The first and the last step in a span.
   * @param {Span} span
   */
  within({ low, high }) {
    return this.isOrdered ? [this.indexAt(low), this.indexAt(high)].sort((a, b) => a - b) : [0, this.axis.length - 1];
  }

  /**
   * @param {Span} span
   * @param {number} most
   */
  ticks(span, most) {
    const { coordinates } = this.axis;
    const ticks = ticksOf(span, most, this.#isWhole);
    if (this.#places || !coordinates) return ticks;
    return ticks.map(({ at }) => ({ at, text: coordinates.text(at).replace(new RegExp(`(?<=^.{${LONGEST_LABEL}}).+`, "su"), "…") }));
  }

  /**
   * @param {number} index
   * @returns {[string, string]}
   */
  describe(index) {
    const { name, units, coordinates, detail } = this.axis;
    const own = coordinates ? [coordinates.text(index), units] : [String(index)];
    return [name, [...own, detail && `(${detail(index)})`].filter(Boolean).join(" ")];
  }
}
