// A picture of one of the arrays in stats/: a mean image, a scan's curve, or a map over two @by.

/** @import { Settings } from "../base/address.js" */
/** @import { Numbers } from "../base/numbers.js" */
/** @import { Grid } from "../plot/painter.js" */
/** @import { Axis } from "../plot/ruler.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Stepper } from "./steppers.js" */
/** @import { View } from "./view.js" */
import { here } from "../base/address.js";
import { countOf, decode, fromCells } from "../base/numbers.js";
import { Refusal } from "../base/reader.js";
import { counted } from "../base/words.js";
import { axisName, groupAxes, valueAxis } from "./axes.js";
import { checkSize, drawnAxes, imageForm, restText, roiAlong, sentence } from "./picture.js";
import { filesOf, isColour } from "./view.js";

/** @param {View} view */
export const isWeighted = ({ selectors }) =>
  selectors.findLastIndex(({ name }) => name === "weights") >
  selectors.findLastIndex(({ name, argument }) => ["sum", "mean"].includes(name) && argument === "train");

/**
 * No selector takes one group, so that choice is in the query.
 * @param {View} view
 * @param {Axis} axis
 * @param {number[]} positions along all the axes of groups
 * @param {number} index
 * @returns {Stepper}
 */
function groupStepper({ path }, { name, length, coordinates, units }, positions, index) {
  const position = positions[index];
  return {
    id: `group-${index}`,
    label: `${name} group`,
    path,
    count: length,
    position,
    note: [name, coordinates?.text(position), units].filter(Boolean).join(" "),
    to: async (chosen) => ({ path, settings: { ...here().settings, group: positions.with(index, chosen ?? 0).join(",") } }),
  };
}

/**
 * @param {(name: string) => Promise<Numbers>} read
 * @param {string} kind
 * @returns {Promise<Grid["errors"]>}
 */
async function errorsOf(read, kind) {
  const std = await read("std");
  if (kind !== "sem") return { name: "std", values: std };
  const { plain: counts } = await read("count");
  // The divisor of std is n, so the standard error has n - 1.
  const errors = Float64Array.from(std.plain, (deviation, i) => deviation / Math.sqrt(counts[i] - 1));
  return { name: "standard error", values: decode("<f8", errors.buffer) };
}

/**
 * @param {View} view
 * @param {string} mode one of the statistics
 * @param {Settings} settings
 * @returns {Promise<Picture | undefined>} nothing if there is no group
 */
export async function statisticPicture(view, mode, settings) {
  const { reader, path, info, isKey, isGrouped } = view;
  const fileOf = (/** @type {string} */ name) => reader.npy([...path, "stats", `${name}.npy`]);
  const [header = [], ...lines] = isGrouped ? await reader.csv([...path, "stats", "groups.csv"]) : [];
  if (isGrouped && lines.length === 0) return undefined;
  const { shape } = await fileOf("mean");
  const rank = info.groups?.length ?? 0;
  if (isGrouped && countOf(shape.slice(0, rank)) !== lines.length) throw new Refusal("The data changed while it was read.", 503);
  const groups = groupAxes(view, lines, shape);
  const firstAxis = isKey ? 0 : 1; // a dataset's entries lie along its first
  const own = drawnAxes(view, firstAxis);
  const long = [...groups.keys()].filter((i) => groups[i].length > 1);
  const drawn = long.slice(Math.max(0, long.length + own.length - 2));
  const drawnShape = [...drawn.map((i) => groups[i].length), ...own.map((axis) => view.shape[axis])];
  checkSize(view, drawnShape, own);

  const asked = (settings.group ?? "").split(",").map((text) => Number.parseInt(text, 10) || 0);
  const positions = groups.map(({ length }, i) => (drawn.includes(i) ? 0 : Math.min(Math.max(asked[i] ?? 0, 0), length - 1)));
  const first = positions.reduce((sum, position, i) => sum + position * countOf(shape.slice(i + 1)), 0);
  const count = countOf(drawnShape) * (isColour(view, firstAxis) ? 3 : 1);
  const column = (/** @type {string} */ name) => lines.map((cells) => cells[header.indexOf(name, rank)]);
  const read = async (/** @type {string} */ name) =>
    header.includes(name, rank) ? fromCells(column(name).slice(first, first + count)) : reader.numbers(await fileOf(name), first, count);

  const hasErrors = mode === "mean" && drawnShape.length === 1 && settings.errors !== "none";
  const [values, errors, ...axes] = await Promise.all([
    read(mode),
    hasErrors ? errorsOf(read, isWeighted(view) ? "std" : (settings.errors ?? "")) : undefined,
    ...own.map((axis) => valueAxis(reader, path, info, axis, view.shape[axis], true)),
  ]);
  const sizes = column("entries").map(Number);
  const entries = info.shape?.[0] ?? 0;
  const ungrouped = entries - sizes.reduce((sum, size) => sum + size, 0);
  const groupOf = (/** @type {number} */ index) => Math.floor(((first + index) * lines.length) / countOf(shape));
  const name = isWeighted(view) && ["mean", "std", "sum"].includes(mode) ? `weighted ${mode}` : mode;
  const subject = isKey ? counted(entries, "entry", "entries") : `${counted(entries, "step")} of ${axisName(info, 0)}`;
  return {
    grid: {
      ...imageForm(view, own),
      axes: [...drawn.map((i) => groups[i]), ...axes],
      values,
      name,
      units: mode === "count" || name === "weighted sum" ? null : info.units,
      isColour: isColour(view, firstAxis),
      detail: isGrouped && !isColour(view, firstAxis) ? (index) => counted(sizes[groupOf(index)], "entry", "entries") : undefined,
      errors,
    },
    caption: sentence(
      `${name} of ${subject}${isGrouped ? ` in ${counted(lines.length, "group")}` : ""}`,
      isGrouped && ungrouped > 0 && `less ${ungrouped.toLocaleString("en")} in no group`,
      restText(view, own, firstAxis),
      errors ? `bars are ± ${errors.name}` : "",
    ),
    table: filesOf(view, mode).table,
    crop:
      own.length > 0 ? (steps) => roiAlong(view, own, (i) => `${steps[drawn.length + i][0]}:${steps[drawn.length + i][1] + 1}`) : undefined,
    steppers: long.filter((i) => !drawn.includes(i)).map((i) => groupStepper(view, groups[i], positions, i)),
  };
}
