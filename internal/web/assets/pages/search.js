// Finds what a run or a file has, by words of its path.

/** @import { Inventory, Item } from "../base/inventory.js" */
/** @import { Path } from "../base/path.js" */
/** @import { Visit } from "./page.js" */
import { here } from "../base/address.js";
import { attempt } from "../base/attempt.js";
import { el, fill, message, quiet } from "../base/dom.js";
import { splitPath } from "../base/path.js";
import { Refusal } from "../base/reader.js";
import { Table } from "../base/table.js";
import { matcher, shapeText, typeText } from "../base/words.js";
import { fileLink, folderLink } from "./page.js";

/** @typedef {Inventory & { top: Path }} Searched top is the folder that its paths start in */

/**
 * The twins of control keys, which keys.csv leaves out.
 * @param {Item[]} items
 * @returns {Item[]}
 */
const timestampsOf = (items) =>
  items
    .filter(({ path, kind }) => kind === "key" && path.at(-1)?.endsWith(".value") && !path.at(-2)?.includes(":"))
    .map(({ path }) => ({ path: splitPath(path.join("/").replace(/value$/, "timestamp")), kind: "key" }));

/**
 * @param {Searched} searched
 * @param {string} query
 */
function find({ items, top }, query) {
  // A pasted path may start above the run, or be that in the HDF5 file.
  const inside = top.length > 0 ? (query.split(`${top.at(-1)}/`).at(-1) ?? "") : query;
  const matches = matcher(inside.replace(/^\/(INSTRUMENT|CONTROL)\//, ""));
  const all = /timestamp/i.test(query) ? [...items, ...timestampsOf(items)] : items;
  return all.filter(({ path }) => matches(path.join("/")));
}

/**
 * A query that is itself a path, such as one with selectors.
 * @param {Visit} visit
 * @param {Path} top
 * @param {string} query
 * @returns {Promise<Item[]>}
 */
async function asPath({ reader }, top, query) {
  const path = splitPath(query);
  if (path.length === 0 || path.some((step) => /^\.\.?$/.test(step))) return [];
  try {
    return [{ path, kind: (await reader.folder([...top, ...path])).role }];
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/**
 * @param {Path} top
 * @param {Item[]} found
 */
function tableOf(top, found) {
  /** @param {Item} item */
  const link = ({ path, kind }) => (kind === "file" ? fileLink(top, path) : folderLink([...top, ...path], path.join("/")));
  /** @type {Table<Item>} */
  const table = new Table([
    { title: "Path", text: ({ path }) => path.join("/"), cell: link, className: "name" },
    { title: "Type", text: ({ dtype, kind }) => (dtype ? typeText(dtype) : kind), className: "type" },
    { title: "Shape", text: ({ shape }) => (shape ? shapeText(shape) : ""), className: "shape" },
    { title: "Units", text: ({ units }) => units ?? "", className: "units" },
  ]);
  table.set(found);
  return table.element;
}

export class Search {
  element = el("section", { id: "found" });
  /** @type {WeakMap<Visit, Promise<Searched>>} */
  #read = new WeakMap();

  /**
   * Shows what the URL's query finds.
   * @param {Visit} visit
   * @param {() => Promise<Searched>} read is called once, and only for a query
   */
  async show(visit, read) {
    const queryNow = () => here().settings.q?.trim() ?? "";
    const query = queryNow();
    if (!query) return fill(this.element);
    const reading = this.#read.get(visit) ?? read();
    this.#read.set(visit, reading);
    await attempt(this.element, async () => {
      const searched = await reading;
      let found = query === queryNow() ? find(searched, query) : [];
      if (query === queryNow() && found.length === 0) found = await asPath(visit, searched.top, query);
      if (query !== queryNow()) return [...this.element.children];
      const missed = searched.problems.length > 0 && message("problem", `Not all could be searched: ${searched.problems[0]}`);
      return [missed, found.length > 0 ? tableOf(searched.top, found) : quiet("No path has all of these words.")];
    });
  }
}
