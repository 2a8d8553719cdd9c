// Changes one axis in a chain, and leaves the meaning of all else as it is.

/** @import { Path } from "../base/path.js" */
import { parseSelector } from "../base/path.js";

/** @typedef {(path: Path, index: number) => Promise<number[]>} ShapeBefore what `@roi` would index before that step */

const REDUCTIONS = ["sum", "mean", "min", "max"];

/** @param {string} item */
export const isSingle = (item) => /^[+-]?\d+$/.test(item);

/**
 * The argument of a `@roi`, with an item for each axis.
 * @param {string} argument
 * @param {number} rank
 */
export function itemsOf(argument, rank) {
  const items = argument.split(",");
  const rest = items.includes("...") ? items.indexOf("...") : items.push("...") - 1;
  return items.toSpliced(rest, 1, ...Array(Math.max(0, rank - items.length + 1)).fill(":"));
}

/**
 * The steps for those items: one, or none if they keep all.
 * @param {string[]} items
 */
export function roiOf(items) {
  const needed = items.slice(0, items.findLastIndex((item) => item !== ":") + 1);
  return needed.length > 0 ? [`@roi=${needed.join(",")}`] : [];
}

/**
 * Takes one position along an axis of the result. A last `@roi` that keeps all of that axis gets the position.
 * @param {Path} path
 * @param {number} axis
 * @param {number} position
 * @param {ShapeBefore} shapeBefore
 */
export async function pin(path, axis, position, shapeBefore) {
  const last = parseSelector(path.at(-1) ?? "");
  if (last.name === "roi") {
    const items = itemsOf(last.argument, (await shapeBefore(path, path.length - 1)).length);
    const before = items.flatMap((item, i) => (isSingle(item) ? [] : [i]))[axis];
    if (items[before] === ":") return [...path.slice(0, -1), ...roiOf(items.with(before, String(position)))];
  }
  return [...path, ...roiOf([...Array(axis).fill(":"), String(position)])];
}

/**
 * Keeps all of an axis that the `@roi` at an index drops. Later selectors that count axes are given the same axes as before.
 * @param {Path} path
 * @param {number} index
 * @param {number} axis
 * @param {boolean} isKey
 * @param {ShapeBefore} shapeBefore
 */
export async function release(path, index, axis, isKey, shapeBefore) {
  const own = itemsOf(parseSelector(path[index]).argument, (await shapeBefore(path, index)).length);
  const result = [...path.slice(0, index), ...roiOf(own.with(axis, ":"))];
  /** @type {(items: string[], axis: number) => number} */
  const after = (items, axis) => items.slice(0, axis).filter((item) => !isSingle(item)).length;
  let place = after(own, axis); // of the axis that is back
  for (let i = index + 1; i < path.length; i++) {
    if (place < 0) return [...result, ...path.slice(i)];
    const [{ name, argument }, rank] = [parseSelector(path[i]), (await shapeBefore(path, i)).length];
    const written = argument ? argument.split(",").map(Number) : Array.from({ length: isKey ? 0 : rank - 1 }, (_, i) => i + 1);
    if (name === "roi") {
      const items = itemsOf(argument, rank);
      result.push(...roiOf(items.toSpliced(place, 0, ":")));
      place = after(items, place);
    } else if (REDUCTIONS.includes(name) && argument !== "train" && written.length > 0) {
      const axes = written.map((number) => (number < 0 ? number + rank : number));
      result.push(`@${name}=${axes.map((number) => (number < place ? number : number + 1)).join(",")}`);
      place -= axes.filter((number) => number < place).length;
    } else {
      result.push(path[i]);
      const [was, is] = await Promise.all([shapeBefore(path, i + 1), shapeBefore(result, result.length)]);
      place =
        [place, place - 1, place - 2, ...is.keys()].find((k) => k >= 0 && k < is.length && `${is.toSpliced(k, 1)}` === `${was}`) ?? -1;
    }
  }
  return result;
}
