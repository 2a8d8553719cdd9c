// Chooses the part of an array that is drawn: its last two axes that have a length, at the start of all others.

/** @import { Path } from "../base/path.js" */
/** @import { Grid } from "../plot/painter.js" */
/** @import { Stepper } from "./steppers.js" */
/** @import { View } from "./view.js" */
import { countOf } from "../base/numbers.js";
import { counted } from "../base/words.js";
import { axisName } from "./axes.js";
import { roiOf } from "./roi.js";
import { isColour } from "./view.js";

/**
 * @typedef {object} Picture
 * @property {Grid} grid
 * @property {string} caption
 * @property {Path} [table] that has the values of a curve, from the view's folder
 * @property {(steps: number[][]) => string[]} [crop] the selectors that keep a box
 * @property {Stepper[]} [steppers] through groups
 */

/** The most values in a curve and in an image. */
const MOST_DRAWN = [1, 2 ** 23, 2 ** 25];

/** More values than a browser should be given, with the selectors that would leave few enough. */
export class TooLarge extends Error {
  /**
   * @param {number} count
   * @param {[string, string[]][]} ways each with its label
   */
  constructor(count, ways) {
    super(`This is ${counted(count, "value")}, too many to draw.`);
    this.ways = ways.filter(([, selectors]) => selectors.length > 0);
  }
}

/**
 * Which of the axes that `@roi` indexes are drawn.
 * @param {View} view
 * @param {number} first the least that may be
 */
export function drawnAxes(view, first = 0) {
  const candidates = [...view.shape.keys()].slice(first, isColour(view, first) ? -1 : undefined);
  return candidates.filter((axis) => view.shape[axis] > 1).slice(-2);
}

/**
 * The `@roi` with an item for each of some axes.
 * @param {View} view
 * @param {number[]} axes
 * @param {(index: number) => string} item
 */
export const roiAlong = (view, axes, item) => roiOf(view.shape.map((_, axis) => (axes.includes(axis) ? item(axes.indexOf(axis)) : ":")));

/**
 * Throws TooLarge unless a picture of that shape can be drawn.
 * @param {View} view
 * @param {number[]} shape
 * @param {number[]} axes those of the picture that `@roi` indexes, which are its last
 * @param {[string, string[]][]} otherWays
 */
export function checkSize(view, shape, axes, otherWays = []) {
  const [count, most] = [countOf(shape), MOST_DRAWN[shape.length]];
  if (count <= most) return;
  // A quarter of the limit keeps the page quick.
  const factor = Math.ceil(((4 * count) / most) ** (1 / Math.max(1, axes.length)));
  throw new TooLarge(count, [
    ...otherWays,
    ["Show the start", roiAlong(view, axes, (i) => `0:${Math.ceil(view.shape[axes[i]] / factor)}`)],
    [`Show one in ${factor} along each axis`, roiAlong(view, axes, () => `0:end:${factor}`)],
  ]);
}

/**
 * Says which axes are left at their start.
 * @param {View} view
 * @param {number[]} drawn
 * @param {number} first the least axis that the array has
 */
export function restText(view, drawn, first = 0) {
  const rest = [...view.shape.keys()].filter((axis) => axis >= first && axis < drawn[0] && view.shape[axis] > 1);
  return rest.length > 0 ? `at the first step of ${rest.map((axis) => axisName(view.info, axis)).join(" and ")}` : "";
}

/**
 * How an image of the view's own axes lies.
 * @param {View} view
 * @param {number[]} drawn
 */
export function imageForm(view, drawn) {
  const [height, width] = view.info.geometry?.pixel_size ?? [1, 1];
  if (drawn.length < 2) return {};
  return { isUpward: Boolean(view.info.geometry), pixelAspect: width / height };
}

/** @param {(string | false)[]} parts */
export function sentence(...parts) {
  const text = parts.filter(Boolean).join(", ");
  return text && `${text[0].toUpperCase()}${text.slice(1)}.`;
}
