// All that a run or a plain file has, by name: for the search, and for a selector's REF.

/** @import { Path } from "./path.js" */
/** @import { Reader } from "./reader.js" */
import { records } from "./csv.js";
import { decodePath, namesIn, splitPath } from "./path.js";
import { ifPresent, Refusal } from "./reader.js";

/**
 * @typedef {object} Item
 * @property {Path} path from the run's or the file's folder
 * @property {string} kind
 * @property {string} [ref] how a selector names it
 * @property {string} [target] of an alias
 * @property {string} [dtype]
 * @property {string[]} [shape] of an entry, or of a dataset
 * @property {string} [units]
 */
/** @typedef {{ items: Item[], problems: string[] }} Inventory */

const MOST_NAMES = 10_000;

/** @param {Path} names */
const refOf = (names) => names.map((name) => name.replace(/[+,]/g, encodeURIComponent).replaceAll("/", "+")).join("+");

/** @param {string} text such as 512x128 */
const shapeOf = (text) => text.split("x").filter(Boolean);

/**
 * @param {Reader} reader
 * @param {Path} folder
 */
export async function entriesIn(reader, folder) {
  const entries = (await ifPresent(reader.folder(folder, { limit: MOST_NAMES })))?.entries ?? [];
  return entries.map((entry) => ({ ...entry, name: decodePath(entry.href).at(-1) ?? "" }));
}

/**
 * @param {Reader} reader
 * @param {Path} run
 * @returns {Promise<Item[]>}
 */
async function storedKeys(reader, run) {
  // Names are wanted of whatever is left. The run's page tells of what is lost.
  const rows = records(await reader.csv([...run, "@partial", "keys.csv"]));
  return rows.map(({ source, key, dtype, entry_shape, units, path }) => ({
    path: splitPath(path),
    kind: "key",
    ref: refOf([source, key]),
    dtype,
    shape: dtype ? shapeOf(entry_shape) : undefined,
    units,
  }));
}

/**
 * The members of detectors/ or pulses/, and their keys.
 * @param {Reader} reader
 * @param {Path} run
 * @param {string} folder
 * @param {string} kind
 */
async function madeSources(reader, run, folder, kind) {
  /** @type {Item[]} */
  const items = [];
  for (const { name } of await entriesIn(reader, [...run, folder])) {
    const { keys } = await reader.json([...run, folder, name, "@info.json"]);
    items.push({ path: [folder, name], kind });
    for (const key of keys) items.push({ path: [folder, name, key], kind: "key", ref: refOf([folder, name, key]) });
  }
  return items;
}

/**
 * @param {Reader} reader
 * @param {Path} run
 * @returns {Promise<Item[]>}
 */
async function sources(reader, run) {
  const info = await reader.json([...run, "info.json"]);
  const under = (/** @type {string} */ folder, /** @type {string[]} */ names) =>
    names.map((name) => ({ path: splitPath(`${folder}/${name}`), kind: "source" }));
  return [...under("sources", info.sources), ...under("auxiliary", info.auxiliary_sources)];
}

/**
 * @param {Reader} reader
 * @param {Path} run
 * @returns {Promise<Inventory>}
 */
export async function runInventory(reader, run) {
  /** @type {Inventory} */
  const all = { items: [], problems: [] };
  /** @param {Promise<Item[]>} part */
  const orNone = (part) =>
    part.catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      all.problems.push(error.message);
      return [];
    });
  const listed = async (/** @type {Path} */ folder, /** @type {string} */ kind) =>
    (await entriesIn(reader, [...run, ...folder])).map((entry) => ({ ...entry, path: [...folder, entry.name], kind: kind || entry.kind }));
  const [aliases, keys, ...others] = await Promise.all([
    orNone(listed(["aliases"], "alias")),
    orNone(storedKeys(reader, run)),
    orNone(madeSources(reader, run, "detectors", "detector")),
    orNone(madeSources(reader, run, "pulses", "source")),
    orNone(sources(reader, run)),
    orNone(listed(["files"], "HDF5 file")),
    orNone(listed([], "")),
  ]);
  const byPath = new Map(keys.map((key) => [`../${key.path.join("/")}`, key]));
  const named = aliases.map((alias) => ({ ...byPath.get(alias.target ?? ""), ...alias, ref: alias.path[1] }));
  all.items = [...named, ...others[0], ...keys, ...others.slice(1).flat()];
  return all;
}

/**
 * @param {Reader} reader
 * @param {Path} file
 * @returns {Promise<Inventory>}
 */
export async function fileInventory(reader, file) {
  const rows = records(await reader.csv([...file, "@datasets.csv"]));
  const items = rows
    .filter(({ path }) => path)
    .map(({ path, dtype, shape, units }) => ({
      path: splitPath(path),
      kind: "dataset",
      ref: refOf(splitPath(path)),
      dtype,
      shape: dtype ? shapeOf(shape) : undefined,
      units,
    }));
  return { items, problems: rows.filter(({ path }) => !path).map(({ problem }) => problem) };
}

/**
 * The run or plain file that a path is in, without selectors.
 * @param {Reader} reader
 * @param {Path} path
 */
export async function containerOf(reader, path) {
  /** @type {{ path: Path, role: string } | undefined} */
  let found;
  const plain = path.filter((step) => namesIn([step]).length > 0 || step.startsWith("@join="));
  for (let length = 0; length <= plain.length; length++) {
    const { role } = await reader.folder(plain.slice(0, length));
    if (role === "run" || role === "group") found = { path: plain.slice(0, length), role };
    if (role === "group" || role === "source" || role === "key") break;
  }
  return found;
}
