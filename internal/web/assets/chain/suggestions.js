// What the editor offers: the selectors that fit at a place, their forms, and keys for a REF.

/** @import { Child } from "../base/dom.js" */
/** @import { Inventory, Item } from "../base/inventory.js" */
/** @import { Path } from "../base/path.js" */
/** @import { Reader, SelectorHelp } from "../base/reader.js" */
import { el, quiet } from "../base/dom.js";
import { containerOf, fileInventory, runInventory } from "../base/inventory.js";
import { parseSelector } from "../base/path.js";
import { matcher, shapeText, typeText } from "../base/words.js";

/** @typedef {{ label: string, note: string, text: string, caret?: number }} Suggestion */

const MOST_KEYS = 50;

/**
 * @param {Reader} reader
 * @param {Path} folder in which the selector stands
 * @param {string} typed
 * @returns {Promise<{ help: Child[], suggestions: Suggestion[] }>}
 */
export async function suggest(reader, folder, typed) {
  const { selectors = [] } = await reader.folder(folder, { selectors: true });
  const { name, argument } = parseSelector(typed.trim().replace(/^@?/, "@"));
  const known = selectors.find((selector) => selector.name === name);
  const help = known ? [el("p", {}, `${known.help}.`), quiet("Write ", el("code", {}, known.form))] : [];
  if (known && typed.includes("=")) {
    return { help, suggestions: /REF|ALIAS/.test(known.form) ? await keysFor(reader, folder, name, argument) : [] };
  }
  const suggestions = selectorsLike(selectors, name).filter(({ text }) => text !== typed);
  if (!known && suggestions.length === 0) {
    help.push(quiet(selectors.length > 0 ? "No selector that fits here has that name." : "No selector fits at this place in the path."));
  }
  return { help, suggestions };
}

/**
 * @param {SelectorHelp[]} selectors
 * @param {string} word
 * @returns {Suggestion[]}
 */
function selectorsLike(selectors, word) {
  const matches = matcher(word);
  return selectors
    .filter(({ name, help }) => matches(`${name} ${help}`))
    .sort((a, b) => Number(b.name.startsWith(word)) - Number(a.name.startsWith(word)))
    .map(({ name, needs_argument, help }) => ({ label: `@${name}`, note: help, text: `@${name}${needs_argument ? "=" : ""}` }));
}

/** @type {WeakMap<Reader, Promise<Inventory | undefined>>} */
const inventories = new WeakMap();

/**
 * @param {Reader} reader
 * @param {Path} folder
 */
async function inventoryAround(reader, folder) {
  const container = await containerOf(reader, folder);
  return container && (container.role === "run" ? runInventory : fileInventory)(reader, container.path);
}

/**
 * The keys that have the words typed so far. Most selectors want scalars, so those come first.
 * @param {Reader} reader
 * @param {Path} folder
 * @param {string} name
 * @param {string} argument
 * @returns {Promise<Suggestion[]>}
 */
async function keysFor(reader, folder, name, argument) {
  const fields = argument.split(",");
  const at = name === "columns" ? fields.length - 1 : 0;
  const matches = matcher(fields[at]);
  if (!inventories.has(reader)) inventories.set(reader, inventoryAround(reader, folder));
  const { items = [] } = (await inventories.get(reader)) ?? {};
  const rank = (/** @type {Item} */ item) => Number(item.kind !== "alias") + 2 * Number(item.shape?.length !== 0);
  const found = items.filter(({ ref }) => ref && matches(ref));
  if (found.some(({ ref }) => ref === fields[at])) return [];
  return found
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_KEYS)
    .map(({ ref = "", dtype, shape, units }) => ({
      label: ref,
      note: [dtype && typeText(dtype), shape && shapeText(shape), units].filter(Boolean).join(", "),
      text: `@${name}=${fields.with(at, ref).join(",")}`,
      caret: `@${name}=${[...fields.slice(0, at), ref].join(",")}`.length,
    }));
}
