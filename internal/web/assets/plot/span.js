// A span maps values onto the unit interval, and has ticks at round values.

/** @typedef {{ low: number, high: number, log?: boolean, reversed?: boolean }} Span */
/** @typedef {{ at: number, text: string }} Tick */

/**
 * On a log scale, a value that is not positive is infinitely far below.
 * @param {Span} span
 * @returns {(value: number) => number}
 */
export function toUnit({ low, high, log, reversed }) {
  const [start, end] = (reversed ? [high, low] : [low, high]).map((x) => (log ? Math.log(x) : x));
  const factor = 1 / (end - start);
  return log ? (value) => (Math.log(Math.max(value, 0)) - start) * factor : (value) => (value - start) * factor;
}

/**
 * @param {Span} span linear
 * @param {number} unit
 */
export const fromUnit = ({ low, high, reversed }, unit) => low + (reversed ? 1 - unit : unit) * (high - low);

/**
 * The span that a user's bounds leave of the automatic one. It is never empty.
 * @param {number} low not finite if there are no values
 * @param {number} high
 * @param {{ min?: string, max?: string, scale?: string }} settings
 * @returns {Span}
 */
export function spanOf(low, high, { min, max, scale }) {
  const log = scale === "log";
  const usable = (/** @type {number} */ x) => Number.isFinite(x) && (!log || x > 0);
  const [least, most] = [Number(min || Number.NaN), Number(max || Number.NaN)];
  let start = [least, low, 1].find(usable) ?? 1;
  let end = [most, high, start].find(usable) ?? start;
  if (end - start <= Math.abs(start) * 1e-14) {
    const around = usable(least) ? start : end;
    const margin = log ? around / 2 : Math.abs(around) / 20 || 1;
    [start, end] = [usable(least) ? around : around - margin, usable(most) && !usable(least) ? around : around + margin];
  }
  return { low: start, high: end, log };
}

/**
 * @param {number} x
 * @param {number} step to the next tick
 * @param {number} largest of the ticks
 */
function tickText(x, step, largest) {
  const power = (/** @type {number} */ y) => Math.floor(Math.log10(Math.abs(y)) + 1e-9);
  if (x === 0 || (largest < 1e6 && largest >= 1e-3)) return x.toFixed(x === 0 ? 0 : Math.min(20, Math.max(0, -power(step))));
  return x.toExponential(Math.min(16, Math.max(0, power(x) - power(step)))).replace("e+", "e");
}

/**
 * @param {Span} span
 * @param {number} most
 * @param {boolean} whole only at integers, with all their digits
 * @returns {Tick[]}
 */
export function ticksOf({ low, high, log }, most, whole = false) {
  if (log && high / low >= 10) return logTicks(low, high, most);
  const rough = Math.max((high - low) / Math.max(1, most), whole ? 1 : 0);
  const step = [1, 2, 5, 10].map((m) => m * 10 ** Math.floor(Math.log10(rough))).find((step) => step >= rough * (1 - 1e-9));
  if (!step || !Number.isFinite(step)) return [];
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.max(0, Math.floor(high / step) - first + 1) }, (_, i) => {
    const at = (first + i) * step;
    return { at, text: whole ? String(at) : tickText(at, step, Math.max(-low, high)) };
  });
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} most
 */
function logTicks(low, high, most) {
  const decades = Math.log10(high) - Math.log10(low);
  const [every, multiples] = [Math.ceil(decades / Math.max(1, most)), 3 * decades <= most ? [1, 2, 5] : [1]];
  /** @type {Tick[]} */
  const ticks = [];
  for (let power = Math.floor(Math.log10(low) / every) * every; power <= Math.log10(high); power += every) {
    for (const text of multiples.map((multiple) => `${multiple}e${power}`)) {
      const at = Number(text);
      if (at >= low && at <= high) ticks.push({ at, text: power >= -3 && power < 5 ? String(at) : text });
    }
  }
  return ticks;
}
