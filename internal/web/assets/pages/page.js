// What every page is, and the parts that several have.

/** @import { Path } from "../base/path.js" */
/** @import { Folder, Reader } from "../base/reader.js" */
import { fileURL, folderURL, rootName } from "../base/address.js";
import { el, factList, heading } from "../base/dom.js";
import { downloadName, namesIn } from "../base/path.js";

/**
 * @typedef {object} Visit
 * @property {Reader} reader
 * @property {Path} path
 * @property {Folder} folder without its entries
 * @property {() => unknown} laidOut to be called once the page has its height
 */
/** @typedef {{ element: HTMLElement, show: (visit: Visit) => Promise<void> }} Page */

/** @param {Path} path */
export const nameOf = (path) => namesIn(path).at(-1) ?? rootName;

/**
 * @param {Path} path
 * @param {string} text
 */
export const folderLink = (path, text, className = "") => el("a", { href: folderURL(path), className }, text);

/**
 * A link to a file of a view. What a browser cannot show is saved under the view's name.
 * @param {Path} view
 * @param {Path} file
 */
export function fileLink(view, file, text = file.join("/"), className = "") {
  const name = file.at(-1) ?? "";
  const link = el("a", { href: fileURL([...view, ...file]), className }, text);
  if (!/\.(txt|log|json|png)$/.test(name)) link.download = downloadName([...view, ...file.slice(0, -1)], rootName, name);
  return link;
}

/** @param {Folder} folder */
export function attributesOf({ xattrs }) {
  const prefix = "user.attr.";
  const pairs = Object.entries(xattrs)
    .filter(([name]) => name.startsWith(prefix))
    .map(([name, value]) => /** @type {[string, string]} */ ([name.slice(prefix.length), value || '""']));
  return pairs.length > 0 ? [heading("Attributes"), factList(pairs)] : [];
}
