// Paints values on one axis, with their error bars. The range follows what is in view.

/** @import { Settings } from "../base/address.js" */
/** @import { Box, Grid, Painter } from "./painter.js" */
/** @import { Span } from "./span.js" */
import { withUnits } from "../base/words.js";
import { edgeOf, valueFact } from "./painter.js";
import { Ruler } from "./ruler.js";
import { fromUnit, spanOf, ticksOf, toUnit } from "./span.js";

const MARGIN = 0.05;
/** Points that are closer than this get no dots, and their error bars become a band. */
const SPACE_FOR_DOTS_PX = 5;
/** A canvas drops lines that go very far beyond it. */
const FAR_PX = 1e5;

/**
 * @param {Grid} grid
 * @param {number[]} steps the first and the last
 * @param {Settings} settings
 */
function rangeOf({ values: { plain }, errors }, [first, last], settings) {
  const log = settings.scale === "log";
  let [low, high] = [Infinity, -Infinity];
  for (let i = first; i <= last; i++) {
    if (!Number.isFinite(plain[i]) || (log && plain[i] <= 0)) continue;
    const error = errors?.values.plain[i] || 0;
    low = Math.min(low, log && error >= plain[i] ? plain[i] : plain[i] - error);
    high = Math.max(high, plain[i] + error);
  }
  const margin = log ? (high / low) ** MARGIN : (high - low) * MARGIN;
  return log ? spanOf(low / margin, high * margin, settings) : spanOf(low - margin, high + margin, settings);
}

/**
 * Joins the points. Those in one column of pixels become a stroke from their least to their greatest, so no spike is lost.
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} steps
 * @param {(index: number) => number} xOf
 * @param {(index: number) => number} yOf
 */
function traceLine(context, [first, last], xOf, yOf) {
  context.beginPath();
  for (let i = first, isJoined = false; i <= last; i++) {
    const [x, start] = [xOf(i), yOf(i)];
    if (Number.isNaN(start)) {
      isJoined = false;
      continue;
    }
    let [top, bottom, end] = [start, start, start];
    while (i < last && Math.abs(xOf(i + 1) - x) < 0.5) {
      const y = yOf(++i);
      if (!Number.isNaN(y)) [top, bottom, end] = [Math.min(top, y), Math.max(bottom, y), y];
    }
    if (!isJoined) context.moveTo(x - 0.5, start); // so that a lone point shows
    for (const y of top < bottom ? [start, top, bottom, end] : [start]) context.lineTo(x, y);
    isJoined = true;
  }
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Grid} grid
 * @param {Ruler} ruler
 * @param {Span[]} spans
 */
function paintCurve(context, box, { values: { plain }, errors }, ruler, [x, y]) {
  const [unitX, unitY, [firstSeen, lastSeen]] = [toUnit(x), toUnit(y), ruler.within(x)];
  const [first, last] = [Math.max(0, firstSeen - 1), Math.min(plain.length - 1, lastSeen + 1)];
  const xOf = (/** @type {number} */ i) => box.left + box.width * unitX(ruler.place(i));
  const height = (/** @type {number} */ value) => Math.min(FAR_PX, Math.max(-FAR_PX, box.top + box.height * unitY(value)));
  const yOf = (/** @type {number} */ i) => (Number.isFinite(plain[i]) && (!y.log || plain[i] > 0) ? height(plain[i]) : Number.NaN);
  const space = box.width / (last - first + 1);
  const isSparse = space >= SPACE_FOR_DOTS_PX;
  if (errors) {
    Object.assign(context, { globalAlpha: isSparse ? 0.7 : 0.25, lineWidth: isSparse ? 1 : Math.max(1, space) });
    context.beginPath();
    for (let i = first; i <= last; i += Math.ceil(0.25 / space)) {
      const ends = [-1, 1].map((sign) => height(plain[i] + sign * errors.values.plain[i]));
      context.moveTo(xOf(i), ends[0]);
      context.lineTo(xOf(i), ends[1]);
      for (const end of isSparse ? ends : []) context.rect(xOf(i) - 3, end, 6, 0);
    }
    context.stroke();
  }
  Object.assign(context, { globalAlpha: 1, lineWidth: space >= 1 ? 1.5 : 1, lineJoin: "round" });
  traceLine(context, [first, last], xOf, yOf);
  for (let i = first; isSparse && i <= last; i++) {
    context.beginPath();
    context.arc(xOf(i), yOf(i), space > 20 ? 3.5 : 2.2, 0, 2 * Math.PI);
    context.fill();
  }
}

/**
 * The point nearest to the pointer, among those that lie under it if they are ordered.
 * @param {ArrayLike<number>} values
 * @param {Ruler} ruler
 * @param {Span[]} spans
 * @param {number[]} point in the unit square
 */
function nearest(values, ruler, [x, y], [pointX, pointY]) {
  const [unitX, unitY] = [toUnit(x), toUnit(y)];
  const [first, last] = ruler.within({ low: fromUnit(x, pointX - 0.002), high: fromUnit(x, pointX + 0.002) });
  let [best, least] = [first, Infinity];
  for (let i = first; i <= last; i++) {
    const distance = Math.hypot(unitX(ruler.place(i)) - pointX, unitY(values[i]) - pointY);
    if (distance < least) [best, least] = [i, distance];
  }
  return best;
}

/**
 * @param {Grid} grid
 * @param {Settings} settings
 * @returns {Painter}
 */
export function curvePainter(grid, settings) {
  const ruler = new Ruler(grid.axes[0], false);
  const { values, errors } = grid;
  return {
    rulers: [ruler],
    scene([x]) {
      const range = rangeOf(grid, ruler.within(x), settings);
      const y = { ...range, reversed: true };
      return {
        x: edgeOf(ruler, x),
        y: { span: y, title: withUnits(grid.name, grid.units), ticks: (most) => ticksOf(range, most) },
        range,
        paint(context, box, ink) {
          Object.assign(context, { strokeStyle: ink, fillStyle: ink });
          paintCurve(context, box, grid, ruler, [x, y]);
        },
        read(...point) {
          const i = nearest(values.plain, ruler, [x, y], point);
          const facts = [ruler.describe(i), valueFact(grid, i)];
          if (errors) facts.push([errors.name, errors.values.text(i)]);
          return { facts, mark: { left: toUnit(x)(ruler.place(i)), top: toUnit(y)(values.plain[i]), width: 0, height: 0 } };
        },
      };
    },
  };
}
