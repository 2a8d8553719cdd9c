// What a plot draws, and what it asks of the painters of images and curves.

/** @import { Numbers } from "../base/numbers.js" */
/** @import { Axis, Ruler } from "./ruler.js" */
/** @import { Span, Tick } from "./span.js" */

/**
 * Values along no axis, one or two, in C order.
 * @typedef {object} Grid
 * @property {Axis[]} axes
 * @property {Numbers} values
 * @property {string} name
 * @property {string | null} [units]
 * @property {(index: number) => string} [detail] what else to say of a value
 * @property {{ name: string, values: Numbers }} [errors] half the length of each bar
 * @property {boolean} [isColour] each place has three values
 * @property {number} [white] of colours, if the type says
 * @property {boolean} [isUpward] row 0 is at the bottom
 * @property {number} [pixelAspect] width over height
 */

/** @typedef {{ left: number, top: number, width: number, height: number }} Box */
/** @typedef {{ span: Span, title: string, ticks: (most: number) => Tick[] }} Edge */
/**
 * In the unit square, y runs down from the top.
 * @typedef {object} Scene
 * @property {Edge} x
 * @property {Edge} y
 * @property {Span} range of the values
 * @property {Edge & { colours: Uint8ClampedArray }} [bar]
 * @property {(context: CanvasRenderingContext2D, box: Box, ink: string) => void} paint
 * @property {(x: number, y: number) => { facts: [string, string][], mark: Box }} read at a point of the unit square
 */
/**
 * @typedef {object} Painter
 * @property {Ruler[]} rulers the axes that zoom: x, and perhaps y
 * @property {number} [aspect] width over height, if it must be kept
 * @property {(zoom: Span[]) => Scene} scene
 */

/**
 * @param {Ruler} ruler
 * @param {Span} span
 * @returns {Edge}
 */
export const edgeOf = (ruler, span) => ({ span, title: ruler.title, ticks: (most) => ruler.ticks(span, most) });

/**
 * @param {Grid} grid
 * @param {number} index
 * @returns {[string, string]}
 */
export function valueFact({ name, values, units, isColour, detail }, index) {
  const text = isColour ? [0, 1, 2].map((i) => values.text(3 * index + i)).join(", ") : values.text(index);
  const more = detail?.(index);
  return [isColour ? "red, green, blue" : name, [text, units, more && `(${more})`].filter(Boolean).join(" ")];
}
