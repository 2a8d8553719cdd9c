// Paints values on two axes. Each pixel of the screen has the colour of the one value under it.

/** @import { Settings } from "../base/address.js" */
/** @import { Box, Grid, Painter } from "./painter.js" */
/** @import { Span } from "./span.js" */
import { shortText } from "../base/numbers.js";
import { withUnits } from "../base/words.js";
import { colourMap, LEVELS } from "./colours.js";
import { edgeOf, valueFact } from "./painter.js";
import { Ruler } from "./ruler.js";
import { fromUnit, spanOf, ticksOf, toUnit } from "./span.js";

const SAMPLES = 20_000;
/** The share of values at either end that the automatic range leaves out, so that hot pixels do not hide the rest. */
const CLIPPED = 0.005;
/** A flatter or taller image is stretched. */
const MOST_ASPECT = 8;
const CELL_FOR_TEXT_PX = 56;

/**
 * @param {ArrayLike<number>} values
 * @param {number} above the least value that counts is greater
 */
function usualRange(values, above) {
  const sample = [];
  // An irrational stride cannot fall into step with rows or modules.
  const stride = values.length > SAMPLES ? (values.length / SAMPLES) * Math.SQRT1_2 + 0.318 : 1;
  for (let i = 0; i < values.length; i += stride) {
    const value = values[Math.floor(i)];
    if (value > above && value < Infinity) sample.push(value);
  }
  const sorted = Float64Array.from(sample).sort();
  const clipped = Math.floor(sorted.length * CLIPPED);
  let [low, high] = [sorted[clipped], sorted[sorted.length - 1 - clipped]];
  if (high > low) return [low, high];
  [low, high] = [Infinity, -Infinity]; // of a sparse image
  for (let i = 0; i < values.length; i++) {
    if (values[i] > above && values[i] < low) low = values[i];
    if (values[i] < Infinity && values[i] > high) high = values[i];
  }
  return [low, high];
}

/**
 * @param {Grid} grid
 * @param {Settings} settings
 * @param {Span} range
 * @returns {(index: number) => number} a pixel's four bytes, which are transparent for NaN
 */
function colouring({ values: { plain }, isColour }, settings, range) {
  const [unit, colours] = [toUnit(range), new Uint32Array(colourMap(settings.colours).buffer)];
  const level = (/** @type {number} */ value) => Math.min(LEVELS - 1, Math.max(0, unit(value) * LEVELS)) | 0;
  if (!isColour) return (i) => (Number.isNaN(plain[i]) ? 0 : colours[level(plain[i])]);
  return (i) => level(plain[3 * i]) | (level(plain[3 * i + 1]) << 8) | (level(plain[3 * i + 2]) << 16) | (255 << 24);
}

/**
 * @param {Ruler} ruler
 * @param {Span} span
 * @param {number} pixels
 */
const stepsUnder = (ruler, span, pixels) =>
  Int32Array.from({ length: pixels }, (_, i) => ruler.indexAt(fromUnit(span, (i + 0.5) / pixels)));

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Ruler[]} rulers
 * @param {Span[]} spans
 * @param {(index: number) => number} colourOf
 */
function paintPixels(context, box, [across, down], [x, y], colourOf) {
  const ratio = context.getTransform().a;
  const [width, height] = [Math.round(box.width * ratio), Math.round(box.height * ratio)];
  const [columns, rows] = [stepsUnder(across, x, width), stepsUnder(down, y, height)];
  const image = context.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let row = 0, at = 0; row < height; row++, at += width) {
    const first = rows[row] * across.axis.length;
    if (rows[row] === rows[row - 1]) pixels.copyWithin(at, at - width, at);
    else for (let i = 0; i < width; i++) pixels[at + i] = columns[i] === columns[i - 1] ? pixels[at + i - 1] : colourOf(first + columns[i]);
  }
  context.putImageData(image, Math.round(box.left * ratio), Math.round(box.top * ratio));
}

/**
 * Writes each value in its cell, once the cells are large enough.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Ruler[]} rulers
 * @param {Span[]} spans
 * @param {Grid} grid
 * @param {(index: number) => number} colourOf
 */
function paintValues(context, box, [across, down], [x, y], grid, colourOf) {
  const [[left, right], [top, bottom]] = [across.within(x), down.within(y)];
  if (grid.isColour || box.width / (right - left + 1) < CELL_FOR_TEXT_PX || box.height / (bottom - top + 1) < 20) return;
  Object.assign(context, { textAlign: "center", textBaseline: "middle" });
  for (let row = top; row <= bottom; row++) {
    for (let column = left; column <= right; column++) {
      const index = row * across.axis.length + column;
      const [value, colour] = [grid.values.plain[index], colourOf(index)];
      if (!Number.isFinite(value)) continue;
      const text = shortText(value);
      context.fillStyle = 0.3 * (colour & 255) + 0.6 * ((colour >> 8) & 255) + 0.1 * ((colour >> 16) & 255) > 130 ? "#000" : "#fff";
      context.fillText(text, box.left + box.width * toUnit(x)(across.place(column)), box.top + box.height * toUnit(y)(down.place(row)));
    }
  }
}

/**
 * Pixels are square, and so are metres, unless that leaves a sliver.
 * @param {Grid} grid
 * @param {Ruler[]} rulers
 */
function aspectOf({ pixelAspect }, [across, down]) {
  const isAlike = across.hasPlaces ? down.hasPlaces && across.axis.units && across.axis.units === down.axis.units : !down.hasPlaces;
  const aspect = ((across.extent.high - across.extent.low) / (down.extent.high - down.extent.low)) * (pixelAspect ?? 1);
  return isAlike && pixelAspect && Math.max(aspect, 1 / aspect) <= MOST_ASPECT ? aspect : undefined;
}

/**
 * @param {Grid} grid
 * @param {Settings} settings
 * @returns {Painter}
 */
export function imagePainter(grid, settings) {
  const rulers = grid.axes.map((axis) => new Ruler(axis, true)).reverse();
  const [across, down] = rulers;
  const [low, high] = grid.white ? [0, grid.white] : usualRange(grid.values.plain, settings.scale === "log" ? 0 : -Infinity);
  const range = spanOf(low, high, settings);
  const colourOf = colouring(grid, settings, range);
  const reversed = (grid.isUpward || down.hasPlaces) !== Boolean(settings.flip);
  const bar = {
    span: range,
    title: withUnits(grid.name, grid.units),
    ticks: (/** @type {number} */ most) => ticksOf(range, most),
    colours: colourMap(settings.colours),
  };
  return {
    rulers,
    aspect: aspectOf(grid, rulers),
    scene([x, rows]) {
      const y = { ...rows, reversed };
      return {
        x: edgeOf(across, x),
        y: edgeOf(down, y),
        range,
        bar: grid.isColour ? undefined : bar,
        paint(context, box) {
          paintPixels(context, box, rulers, [x, y], colourOf);
          paintValues(context, box, rulers, [x, y], grid, colourOf);
        },
        read(unitX, unitY) {
          const [column, row] = [across.indexAt(fromUnit(x, unitX)), down.indexAt(fromUnit(y, unitY))];
          const [left, right] = [column, column + 1].map((i) => toUnit(x)(across.edge(i))).sort((a, b) => a - b);
          const [top, bottom] = [row, row + 1].map((i) => toUnit(y)(down.edge(i))).sort((a, b) => a - b);
          return {
            facts: [down.describe(row), across.describe(column), valueFact(grid, row * across.axis.length + column)],
            mark: { left, top, width: right - left, height: bottom - top },
          };
        },
      };
    },
  };
}
