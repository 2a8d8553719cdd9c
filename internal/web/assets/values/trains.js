// The trains of a key.

/** @import { Path } from "../base/path.js" */
/** @import { Reader } from "../base/reader.js" */
import { parseSelector } from "../base/path.js";

/**
 * With `@partial` before the first selector that may read another key.
 * @param {Path} path
 */
export function withPartial(path) {
  const first = path.findIndex((step) => !["", "join", "format", "stack"].includes(parseSelector(step).name));
  return path.toSpliced(first < 0 ? path.length : first, 0, "@partial");
}

/**
 * Those that have entries, and how many. Of a key that has lost data, they are those that are left.
 * @param {Reader} reader
 * @param {Path} key
 */
export async function trainsOf(reader, key) {
  const read = (/** @type {Path} */ path) => Promise.all(["train_ids.raw", "counts.raw"].map((name) => reader.integers([...path, name])));
  const [ids, counts] = await read(key).catch((error) => (error.status === 500 ? read(withPartial(key)) : Promise.reject(error)));
  const kept = Float64Array.from(counts, Number);
  return { ids: ids.filter((_, i) => kept[i] > 0), counts: kept.filter((count) => count > 0) };
}

/**
 * @param {Reader} reader
 * @param {Path} key one with entries
 */
export async function firstTrain(reader, key) {
  return new BigUint64Array(await reader.range([...key, "entry_train_ids.raw"], 0, 8))[0];
}
