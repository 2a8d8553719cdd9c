// A picture of the values themselves. It reads only the range of data.raw that it draws.

/** @import { Grid } from "../plot/painter.js" */
/** @import { Picture } from "./picture.js" */
/** @import { View } from "./view.js" */
import { countOf, isReal } from "../base/numbers.js";
import { isSelector, namesIn } from "../base/path.js";
import { ifPresent } from "../base/reader.js";
import { counted } from "../base/words.js";
import { entryAxis, valueAxis } from "./axes.js";
import { checkSize, drawnAxes, imageForm, restText, roiAlong, sentence } from "./picture.js";
import { firstTrain } from "./trains.js";
import { isColour } from "./view.js";

/**
 * The errors that NeXus keeps beside a field. They no longer apply once a selector has changed its values.
 * @param {View} view
 * @returns {Promise<Grid["errors"]>}
 */
async function nexusErrors({ reader, path, selectors }) {
  const index = path.findLastIndex((step) => !isSelector(step));
  if (index < 0 || selectors.some(({ name }) => name !== "roi")) return undefined;
  const group = path.slice(0, index);
  const { xattrs } = await reader.folder(group);
  if (xattrs["user.attr.NX_class"] !== "NXdata") return undefined;
  for (const name of [`${path[index]}_errors`, ...(xattrs["user.attr.signal"] === path[index] ? ["errors"] : [])]) {
    const whole = await ifPresent(reader.folder([...group, name]));
    if (whole?.xattrs["user.shape"] !== (await reader.folder(path.slice(0, index + 1))).xattrs["user.shape"]) continue;
    const file = await reader.npy([...group, name, ...path.slice(index + 1), "data.npy"]);
    if (isReal(file.dtype)) return { name, values: await reader.numbers(file) };
  }
  return undefined;
}

/**
 * The name of an enum's value.
 * @param {View} view
 * @param {Grid["values"]} values
 */
function enumNames({ info }, values) {
  const names = new Map(Object.entries(info.enum ?? {}).map(([name, number]) => [String(number), name]));
  return (/** @type {number} */ index) => names.get(values.text(index)) ?? "";
}

/**
 * @param {View} view one with numbers
 * @param {boolean} allEntries of a key of traces, as an image
 * @returns {Promise<Picture>}
 */
export async function storedPicture(view, allEntries) {
  const { reader, path, info, isKey } = view;
  const file = { path: [...path, "data.raw"], dtype: info.dtype ?? "", shape: info.shape ?? [], offset: 0 };
  const [own, entries] = [drawnAxes(view), isKey ? file.shape[0] : 1];
  const hasEntryAxis = entries > 1 && (allEntries || own.length === 0);
  const shape = [...(hasEntryAxis ? [entries] : []), ...own.map((axis) => view.shape[axis])];
  const thinning = Math.ceil(countOf(shape) / 2e6);
  /** @type {[string, string[]][]} */
  const fewerEntries = [
    [`Show one entry in ${thinning} of each train`, [`@entries=0:end:${thinning}`]],
    [`Show one train in ${thinning}`, [`@index=0:end:${thinning}`]],
  ];
  checkSize(view, shape, own, hasEntryAxis ? fewerEntries : []);

  const form = imageForm(view, own);
  const [values, byEntry, train, errors, ...axes] = await Promise.all([
    reader.numbers(file, 0, countOf(shape) * (isColour(view) ? 3 : 1)),
    hasEntryAxis && entryAxis(view),
    isKey && !hasEntryAxis && firstTrain(reader, path),
    !isKey && shape.length === 1 ? nexusErrors(view) : undefined,
    ...own.map((axis) => valueAxis(reader, path, info, axis, view.shape[axis], hasEntryAxis)),
  ]);
  const isFirst = train !== false && entries > 1;
  const name = info.key ?? namesIn(path).at(-1) ?? "value";
  const isPlain = !view.selectors.some(({ name }) => name === "histogram");
  return {
    grid: {
      ...form,
      axes: byEntry ? [byEntry, ...axes] : axes,
      values,
      name: file.dtype.includes("c") ? `|${name}|` : isPlain ? name : "count",
      units: info.units,
      isColour: isColour(view),
      white: isColour(view) && file.dtype === "|u1" ? 255 : undefined,
      detail: enumNames(view, values),
      errors,
    },
    caption: sentence(
      train !== false && (isFirst ? `the first of ${counted(entries, "entry", "entries")}, in train ${train}` : `train ${train}`),
      hasEntryAxis && counted(entries, "entry", "entries"),
      restText(view, own),
      errors ? `bars are ± ${errors.name}` : "",
    ),
    table: shape.length === 1 ? [...(isFirst ? [`@id=${train}`, "@entries=0"] : []), "data.csv"] : undefined,
    crop(steps) {
      const ofOwn = steps.slice(byEntry ? 1 : 0);
      const roi = roiAlong(view, own, (i) => `${ofOwn[i][0]}:${ofOwn[i][1] + 1}`);
      return byEntry ? [byEntry.selector(steps[0][0], steps[0][1]), ...roi] : roi;
    },
  };
}
