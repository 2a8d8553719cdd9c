// What the viewer knows of a key or a dataset, and the ways in which it can show one.

/** @import { Path } from "../base/path.js" */
/** @import { Reader } from "../base/reader.js" */
/** @import { Visit } from "../pages/page.js" */
import { countOf, isReal } from "../base/numbers.js";
import { isSelector, parseSelector, splitPath } from "../base/path.js";

/**
 * The parts of an info.json that are used.
 * @typedef {object} Info
 * @property {string | null} dtype
 * @property {number[] | null} shape
 * @property {number[] | null} entry_shape
 * @property {number | null} nbytes
 * @property {string | null} units
 * @property {string | null} units_name
 * @property {string[]} [formats]
 * @property {{ name: string | null, units: string | null }[] | null} [axes]
 * @property {{ name: string, units: string | null }[]} [groups]
 * @property {{ pixel_size: number[] }} [geometry]
 * @property {Record<string, number>} [enum]
 * @property {string} [source]
 * @property {string} [key]
 * @property {string | null} [hdf5_path]
 * @property {string | null} [marked]
 * @property {string} [incomplete]
 * @property {string} [error]
 * @property {string} [note]
 */
/**
 * @typedef {object} View
 * @property {Reader} reader
 * @property {Path} path
 * @property {Info} info
 * @property {boolean} isKey
 * @property {number[]} shape that `@roi` indexes: of an entry, or of the dataset
 * @property {{ name: string, argument: string }[]} selectors with those of a named view
 * @property {boolean} isGrouped
 */

export const STATISTICS = ["mean", "std", "sum", "min", "max", "count"];

/**
 * @param {Info} info
 * @param {boolean} isKey
 */
export const indexedShape = (info, isKey) => (isKey ? info.entry_shape : info.shape) ?? [];

/**
 * @param {Visit} visit
 * @returns {Promise<View>}
 */
export async function readView({ reader, path, folder }) {
  /** @type {Info} */
  const info = await reader.json([...path, "info.json"]);
  const isKey = folder.role === "key";
  const selectors = splitPath(folder.path).filter(isSelector).map(parseSelector);
  return { reader, path, info, isKey, shape: indexedShape(info, isKey), selectors, isGrouped: Boolean(info.groups?.length) };
}

/**
 * Whether the last axis is the colour of an image that the axes before it make.
 * @param {View} view
 * @param {number} first the least axis that the array has
 */
export const isColour = ({ selectors, shape }, first = 0) =>
  selectors.some(({ name }) => name === "rgb") && shape.at(-1) === 3 && shape.slice(first, -1).filter((length) => length > 1).length >= 2;

/**
 * What ?show= can be, with the default first.
 * @param {View} view
 */
export function modesOf(view) {
  const { dtype, shape, entry_shape } = view.info;
  if (!dtype || !shape || !isReal(dtype)) return ["values"];
  if (view.isGrouped) return STATISTICS;
  if (shape[0] <= 1 || countOf(entry_shape ?? []) <= 1) return ["values"];
  const isTrace = view.isKey && view.shape.filter((length) => length > 1).length === 1;
  return ["values", ...(isTrace ? ["all"] : []), ...STATISTICS];
}

/**
 * The file that has what a mode shows, as a table and as an array.
 * @param {View} view
 * @param {string} mode
 * @returns {{ table?: Path, array: Path }}
 */
export function filesOf(view, mode) {
  const isStatistic = STATISTICS.includes(mode);
  const array = isStatistic ? ["stats", `${mode}.npy`] : ["data.npy"];
  const inGroupsTable = view.isGrouped && (!isStatistic || (view.info.entry_shape?.length === 0 && mode !== "sum" && mode !== "count"));
  if (inGroupsTable) return { table: ["stats", "groups.csv"], array };
  return { table: isStatistic ? ["stats", `${mode}.csv`] : undefined, array };
}
