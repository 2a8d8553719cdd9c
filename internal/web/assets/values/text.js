// Values that are not numbers: text, records and sequences. It reads only the first of them.

/** @import { Child } from "../base/dom.js" */
/** @import { View } from "./view.js" */
import { el, quiet } from "../base/dom.js";
import { bytesOf, countOf } from "../base/numbers.js";
import { Table } from "../base/table.js";
import { counted } from "../base/words.js";
import { fileLink } from "../pages/page.js";
import { entryAxis } from "./axes.js";
import { roiOf } from "./roi.js";

const MOST_ROWS = 200;
const MOST_COLUMNS = 50;
const MOST_TEXT_BYTES = 16e6;
const MOST_JSON_LETTERS = 100_000;

/**
 * @param {string} text
 * @param {string | null | undefined} units
 */
export const singleValue = (text, units) =>
  el("p", { id: "value", className: text.length > 40 ? "long" : "" }, el("b", {}, text || '""'), units && ` ${units}`);

/** @param {string[][]} lines with a header */
function tableOf([header, ...lines]) {
  /** @type {Table<string[]>} */
  const table = new Table(header.slice(0, MOST_COLUMNS).map((title, i) => ({ title, text: (cells) => cells[i] })));
  table.set(lines);
  return table.element;
}

/**
 * @param {number} shown
 * @param {number} count
 */
const partText = (shown, count) => shown < count && quiet(`The first ${shown.toLocaleString("en")} of ${counted(count, "value")}.`);

/**
 * Strings come from data.raw, since a CSV alters some to keep spreadsheets from running them.
 * @param {View} view
 */
async function strings(view) {
  const { reader, path, info } = view;
  const [size, count] = [bytesOf(info.dtype ?? ""), countOf(info.shape ?? [])];
  const shown = Math.min(count, 50 * MOST_ROWS, Math.ceil(MOST_TEXT_BYTES / size));
  const bytes = await reader.range([...path, "data.raw"], 0, shown * size);
  const texts = Array.from({ length: shown }, (_, i) =>
    new TextDecoder().decode(bytes.slice(i * size, (i + 1) * size)).replace(/\0+$/, ""),
  );
  if (shown === count && texts.every((text) => text === texts[0])) {
    return [singleValue(texts[0], info.units), count > 1 && quiet(`All ${counted(count, "value")} are the same.`)];
  }
  const each = countOf(info.entry_shape ?? []);
  const entries = view.isKey ? await entryAxis(view) : undefined;
  const placeOf = (/** @type {number} */ entry) => entries?.coordinates?.text(entry) ?? entries?.detail?.(entry) ?? String(entry);
  const lines = texts.map((text, i) => [placeOf(Math.floor(i / each)), ...(each > 1 ? [String(i % each)] : []), text]);
  return [tableOf([[entries?.name ?? "index", ...(each > 1 ? ["item"] : []), "value"], ...lines]), partText(shown, count)];
}

/**
 * The selectors that keep the start of a view.
 * @param {View} view
 */
function startOf({ info, isKey, shape }) {
  const lengths = shape.map((_, axis) => (axis === 0 && !isKey ? MOST_ROWS : axis === shape.length - 1 ? MOST_COLUMNS : 2));
  const roi = roiOf(shape.map((length, axis) => (length > lengths[axis] ? `0:${lengths[axis]}` : ":")));
  const isLong = isKey && (info.shape?.[0] ?? 0) > MOST_ROWS;
  return [...(isLong ? ["@nonempty", `@index=0:${MOST_ROWS}`, `@entries=0:${MOST_ROWS}`] : []), ...roi];
}

/**
 * @param {View} view
 * @returns {Promise<Child[]>}
 */
export async function asText(view) {
  const { reader, path, info } = view;
  if (view.isGrouped) return [tableOf(await reader.csv([...path, "stats", "groups.csv"]))];
  if (info.dtype?.startsWith("|S")) return strings(view);
  const start = startOf(view);
  const file = [...start, info.formats?.includes("csv") ? "data.csv" : "data.json"];
  const note = start.length > 0 && quiet("This is only the start: ", fileLink(path, file));
  if (file.includes("data.csv")) return [tableOf(await reader.csv([...path, ...file])), note];
  const text = await reader.text([...path, ...file]);
  return [el("pre", { id: "value" }, text.slice(0, MOST_JSON_LETTERS), text.length > MOST_JSON_LETTERS && "…"), note];
}
