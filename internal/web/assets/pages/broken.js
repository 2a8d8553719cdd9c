// The page of a path that does not open: the cause, at the step that it is due to.

/** @import { Path } from "../base/path.js" */
/** @import { Reader } from "../base/reader.js" */
import { edit } from "../base/address.js";
import { failureOf } from "../base/attempt.js";
import { causeAt } from "../base/cause.js";
import { button, el, message } from "../base/dom.js";
import { isSelector } from "../base/path.js";
import { Refusal } from "../base/reader.js";
import { chain } from "../chain/chain.js";
import { fileLink, folderLink, nameOf } from "./page.js";

/**
 * The index of the first step that does not open, which is -1 for the root.
 * @param {Reader} reader
 * @param {Path} path
 */
async function firstBadStep(reader, path) {
  let index = path.length - 1;
  while (index >= 0 && !(await reader.folder(path.slice(0, index)).catch(() => false))) index--;
  return index;
}

/**
 * @param {Reader} reader
 * @param {Path} path
 * @param {unknown} error
 */
export async function brokenPage(reader, path, error) {
  const title = el("h1", {}, nameOf(path));
  const index = error instanceof Refusal && ![0, 401, 503].includes(error.status) ? await firstBadStep(reader, path) : -1;
  if (index < 0 || reader.signal.aborted) return [title, failureOf(error)];
  chain.blame(index);
  const step = path[index];
  if (isSelector(step)) {
    const remove = button("Remove it", () => edit(path.toSpliced(index, 1)), { id: "remove-blamed" });
    const change = button(`Edit ${step}`, () => chain.edit(index), { id: "edit-blamed" });
    return [title, message("problem", causeAt(error, step), change, remove)];
  }
  const above = path.slice(0, index);
  const log = error instanceof Refusal && error.status === 500 && fileLink([], [".runfs", "errors.log"], "The error log", "button");
  return [title, message("problem", causeAt(error, step), folderLink(above, `Go to ${nameOf(above)}`, "button"), log)];
}
