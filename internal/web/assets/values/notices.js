// What a reader of a view should know, and the selectors that usually come next.

/** @import { Path } from "../base/path.js" */
/** @import { Reader } from "../base/reader.js" */
/** @import { View } from "./view.js" */
import { edit } from "../base/address.js";
import { button, el, message } from "../base/dom.js";
import { Refusal } from "../base/reader.js";

/**
 * The selector that assembles a detector: nominally only if it has no geometry, so that a faulty one shows its cause.
 * @param {Reader} reader
 * @param {Path} key
 */
export async function assembling(reader, key) {
  try {
    await reader.folder([...key, "@assembled"]);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.status === 404) return "@assembled=nominal";
  }
  return "@assembled";
}

/** @param {View} view */
export function noticesOf({ path, info }) {
  // Without @partial, the failure that stands for the picture says so.
  const loss = info.incomplete && path.includes("@partial") && `This is what is left, and data is missing: ${info.incomplete}`;
  return [loss, info.note].map((text) => text && message("notice", text));
}

/**
 * Buttons for the selectors that fit, of those that most views of this kind want.
 * @param {View} view
 */
export async function shortcutsOf({ reader, path, info, selectors }) {
  const { selectors: fitting = [] } = await reader.folder(path, { selectors: true });
  const fits = (/** @type {string} */ wanted) =>
    fitting.some(({ name }) => name === wanted) && !selectors.some(({ name }) => name === wanted);
  /** @type {(name: string, title: string, steps: () => Promise<string[]>) => HTMLElement | false} */
  const offer = (name, title, steps) => {
    const add = async () => edit([...path, ...(await steps())]);
    return fits(name) && button(`+ @${name}`, add, { id: `add-${name}`, title });
  };
  const asFloats = info.dtype?.includes("f") ? [] : ["@dtype=f8"];
  const buttons = [
    offer("masked", "Put NaN where values are masked or marked", async () => [...asFloats, "@masked"]),
    offer("assembled", "Put the modules in their places", async () => [await assembling(reader, path)]),
    offer("rgb", "Take the last axis for colour", async () => ["@rgb"]),
    offer("si", "Give the values in SI units", async () => ["@si"]),
  ];
  return buttons.some(Boolean) ? [el("p", { className: "row" }, ...buttons)] : [];
}
