// The axes of a view, with what its files say of them.

/** @import { Path } from "../base/path.js" */
/** @import { Reader } from "../base/reader.js" */
/** @import { Axis } from "../plot/ruler.js" */
/** @import { Info, View } from "./view.js" */
import { decode, fromCells, isReal, search } from "../base/numbers.js";
import { treeName } from "../base/path.js";
import { Refusal } from "../base/reader.js";
import { trainsOf } from "./trains.js";

/**
 * @param {Info} info
 * @param {number} index
 */
export const axisName = (info, index) => info.axes?.[index]?.name ?? `axis ${index}`;

/**
 * One of the axes that `@roi` indexes. Where each entry has its own coordinates, they are those of the first.
 * @param {Reader} reader
 * @param {Path} path
 * @param {Info} info
 * @param {number} index
 * @param {number} length
 * @param {boolean} forAllEntries so that it has coordinates only if they all agree
 * @returns {Promise<Axis>}
 */
export async function valueAxis(reader, path, info, index, length, forAllEntries = false) {
  const bare = { name: axisName(info, index), length };
  // An assembled image stays in pixels.
  if (!info.axes?.[index]?.name || (info.geometry && index >= info.axes.length - 2)) return bare;
  try {
    const file = await reader.npy([...path, "axes", `${treeName(bare.name)}.npy`]);
    if (!isReal(file.dtype)) return bare;
    const { plain, text } = await reader.numbers(file, 0, forAllEntries ? undefined : length);
    const first = Float64Array.from({ length }, (_, i) => plain[i]);
    for (let i = length; i < plain.length; i++) if (plain[i] !== first[i % length]) return bare;
    return { ...bare, units: info.axes[index].units, coordinates: { plain: first, text }, detail: (i) => `step ${i}` };
  } catch (error) {
    if (error instanceof Refusal && error.status !== 0) return bare;
    throw error;
  }
}

/**
 * A key's entries: by train if none has several, and else one after another. It also gives the selector for some of them.
 * @param {View} view
 * @returns {Promise<Axis & { selector: (first: number, last: number) => string }>}
 */
export async function entryAxis({ reader, path, info }) {
  const { ids, counts } = await trainsOf(reader, path);
  let length = 0;
  const starts = counts.map((count) => {
    length += count;
    return length - count;
  });
  if (length !== info.shape?.[0]) throw new Refusal("The data changed while it was read.", 503);
  const trainAt = (/** @type {number} */ entry) => search(starts.length, (i) => starts[i] > entry) - 1;
  /** @type {(first: number, last: number) => string} */
  const selector = (first, last) =>
    ids.length > 1 ? `@id=${ids[trainAt(first)]}:${ids[trainAt(last)] + 1n}` : `@entries=${first}:${last + 1}`;
  if (ids.length === length) return { name: "train", length, coordinates: decode("<u8", ids.buffer), selector };
  return { name: "entry", length, detail: (i) => `train ${ids[trainAt(i)]}, frame ${i - starts[trainAt(i)]}`, selector };
}

/**
 * The axes of `@by`, from the first columns of groups.csv.
 * @param {View} view
 * @param {string[][]} lines without the header
 * @param {number[]} shape of a statistic
 * @returns {Axis[]}
 */
export function groupAxes({ info, selectors }, lines, shape) {
  const written = selectors.filter(({ name }) => name === "by").map(({ argument }) => argument.split(",")[0]);
  let stride = lines.length;
  return (info.groups ?? []).map(({ name, units }, column) => {
    const length = shape[column];
    stride /= length;
    const cells = Array.from({ length }, (_, i) => lines[i * stride][column]);
    // A REF's last name says enough, and fits beside an axis.
    const ref = name === "position" ? (written[column] ?? name) : name;
    return { name: ref.includes("@") ? ref : (ref.split("+").at(-1) ?? ref), units, length, coordinates: fromCells(cells) };
  });
}
