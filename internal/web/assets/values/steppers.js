// The choices of one train, one frame or one step of an axis that a path has made, or could make.

/** @import { Place } from "../base/address.js" */
/** @import { Path } from "../base/path.js" */
/** @import { Info, View } from "./view.js" */
import { here } from "../base/address.js";
import { search } from "../base/numbers.js";
import { isSelector, parseSelector, viewBefore } from "../base/path.js";
import { counted } from "../base/words.js";
import { axisName, valueAxis } from "./axes.js";
import { drawnAxes } from "./picture.js";
import { isSingle, itemsOf, pin, release, roiOf } from "./roi.js";
import { trainsOf } from "./trains.js";
import { indexedShape, isColour } from "./view.js";

/**
 * @typedef {object} Stepper
 * @property {string} id the same before and after a step
 * @property {string} label
 * @property {Path} path that it was made for
 * @property {number} count
 * @property {number | null} position null for all; it may lie between or beyond the steps
 * @property {string} [text] of the position, if not its number
 * @property {string} [all] what all is; absent if all cannot be chosen
 * @property {string} [note]
 * @property {boolean} [isDrawn] it is an axis of the picture
 * @property {(text: string) => number} [find] the position that was typed, or -1
 * @property {(position: number | null) => Promise<Place>} to
 */

/**
 * The indexes of the selectors of those names that keep one thing.
 * @param {Path} path
 * @param {string[]} names
 */
const singles = (path, names) =>
  [...path.keys()].filter((i) => names.includes(parseSelector(path[i]).name) && isSingle(parseSelector(path[i]).argument));

/**
 * The view before a step, but in the train that the path chooses, which also makes it quick to read.
 * @param {Path} path
 * @param {number} index
 * @param {bigint | undefined} train
 */
function inTrainBefore(path, index, train) {
  const view = viewBefore(path, index);
  return train === undefined || singles(view, ["id", "index"]).length > 0 ? view : [...view, `@id=${train}`];
}

/**
 * The step that chooses one train, or the end of the path. The first decides: a later one can only keep that train or drop it.
 * @param {Path} path
 */
const trainStep = (path) => singles(path, ["id", "index"])[0] ?? path.length;

/**
 * @param {View} view
 * @returns {Promise<bigint | undefined>}
 */
async function chosenTrain({ reader, path }) {
  const index = trainStep(path);
  const { name, argument } = parseSelector(path[index] ?? "");
  if (name === "index") return (await reader.integers([...viewBefore(path, index + 1), "@partial", "train_ids.raw"]))[0];
  return name === "id" ? BigInt(argument) : undefined;
}

/**
 * @param {Path} path
 * @param {boolean} keepsZoom
 * @returns {Place}
 */
const placeAt = (path, keepsZoom = true) => ({ path, settings: { ...here().settings, ...(!keepsZoom && { zoom: "" }) } });

/**
 * @param {View} view
 * @param {bigint | undefined} id
 * @returns {Promise<Stepper[]>}
 */
async function trainStepper({ reader, path }, id) {
  const index = trainStep(path);
  const { ids } = await trainsOf(reader, viewBefore(path, index));
  const positionOf = (/** @type {bigint} */ id) => {
    const after = search(ids.length, (i) => ids[i] >= id);
    return ids[after] === id ? after : after - 0.5;
  };
  if (id === undefined && ids.length < 2) return [];
  const stepper = {
    id: "train",
    label: "Train",
    path,
    count: ids.length,
    position: id === undefined ? null : positionOf(id),
    text: id?.toString(),
    all: counted(ids.length, "train"),
    note: ids.length > 0 ? `${ids[0]} to ${ids.at(-1)}` : "",
    find: (/** @type {string} */ text) => (/^\d+$/.test(text) ? ids.indexOf(BigInt(text)) : -1),
    to: async (/** @type {number | null} */ position) =>
      placeAt(path.toSpliced(index, 1, ...(position === null ? [] : [`@id=${ids[position]}`])), (position === null) === (id === undefined)),
  };
  return [stepper];
}

/**
 * One for each `@entries` that keeps one frame, and one more if a train still has several.
 * @param {View} view
 * @param {bigint | undefined} train
 * @returns {Promise<Stepper[]>}
 */
async function frameSteppers({ reader, path }, train) {
  const steppers = [...singles(path, ["entries"]), path.length].map(async (index, number) => {
    const { counts } = await trainsOf(reader, inTrainBefore(path, index, train));
    const count = counts.reduce((most, each) => Math.max(most, each), 0);
    const text = index < path.length ? parseSelector(path[index]).argument : undefined;
    if (text === undefined && count < 2) return [];
    const stepper = {
      id: number > 0 ? `frame-${number}` : "frame",
      label: "Frame",
      path,
      count,
      position: text === undefined ? null : Number(text) + (Number(text) < 0 ? count : 0),
      text,
      all: counted(count, "frame"),
      to: async (/** @type {number | null} */ position) =>
        placeAt(path.toSpliced(index, 1, ...(position === null ? [] : [`@entries=${position}`]))),
    };
    return [stepper];
  });
  return (await Promise.all(steppers)).flat();
}

/**
 * One for each axis that a `@roi` drops, and for each that is left.
 * @param {View} view
 * @param {bigint | undefined} train
 * @returns {Promise<Stepper[]>}
 */
async function axisSteppers(view, train) {
  const { reader, path, isKey } = view;
  /** @type {(path: Path, index: number) => Promise<Info>} */
  const infoBefore = (path, index) => reader.json([...inTrainBefore(path, index, train), "info.json"]);
  /** @type {(path: Path, index: number) => Promise<number[]>} */
  const shapeBefore = async (path, index) => indexedShape(await infoBefore(path, index), isKey);
  const lastName = path.findLastIndex((step) => !isSelector(step));
  const indexes = [...[...path.keys()].filter((i) => i > lastName && parseSelector(path[i]).name === "roi"), path.length];
  const infos = await Promise.all(indexes.map((index) => infoBefore(path, index)));
  /** @type {Promise<Stepper & { order: number }>[]} */
  const steppers = [];
  /** @type {{ order: number, label: string }[]} follows each axis through each `@roi`, so that its row stays where it is */
  let axes = [];
  let seen = 0;
  indexes.forEach((index, number) => {
    const [info, isLast] = [infos[number], index === path.length];
    const shape = indexedShape(info, isKey);
    if (axes.length !== shape.length) {
      axes = shape.map((_, axis) => ({ order: seen++, label: axisName(info, axis) }));
    }
    const items = itemsOf(isLast ? "..." : parseSelector(path[index]).argument, shape.length);
    const drawn = drawnAxes(view);
    for (const [axis, count] of shape.entries()) {
      const { order, label } = axes[axis];
      const common = { id: `axis-${order}`, order, label: info.axes?.[axis]?.name ?? label, path, count, all: counted(count, "step") };
      if (isSingle(items[axis])) {
        const position = Number(items[axis]) + (Number(items[axis]) < 0 ? count : 0);
        /** @type {Stepper["to"]} */
        const to = async (chosen) =>
          chosen === null
            ? placeAt(await release(path, index, axis, isKey, shapeBefore), false)
            : placeAt(path.with(index, roiOf(items.with(axis, String(chosen)))[0]));
        const described = valueAxis(reader, inTrainBefore(path, index, train), info, axis, count);
        const noteOf = (/** @type {Awaited<typeof described>} */ { coordinates, units }) =>
          coordinates && `${coordinates.text(position)} ${units ?? ""}`;
        steppers.push(described.then((found) => ({ ...common, position, note: noteOf(found), to })));
      } else if (isLast && count > 1 && !(isColour(view) && axis === shape.length - 1)) {
        const isDrawn = drawn.includes(axis);
        /** @type {Stepper["to"]} */
        const to = async (chosen) => placeAt(chosen === null ? path : await pin(path, axis, chosen, shapeBefore), !isDrawn);
        steppers.push(Promise.resolve({ ...common, position: null, isDrawn, to }));
      }
    }
    axes = axes.filter((_, axis) => !isSingle(items[axis]));
  });
  return (await Promise.all(steppers)).sort((a, b) => a.order - b.order);
}

/** @param {View} view */
export async function steppersOf(view) {
  const train = await chosenTrain(view);
  return (
    await Promise.all([...(view.isKey ? [trainStepper(view, train), frameSteppers(view, train)] : []), axisSteppers(view, train)])
  ).flat();
}
