// Paths of the tree, as lists of steps. A step is a name, or a selector with all that belongs to it.

/** @typedef {readonly string[]} Path */

const NOT_SELECTORS = /^@(runs|geometry|help|[\w.]+\.\w+)$/;
const SPLITS = /^@(parts|trains_per_part)=[^/]*$/;

/** @param {string} step */
export const isSelector = (step) => step.startsWith("@") && !NOT_SELECTORS.test(step);

/** @param {string} step */
export function parseSelector(step) {
  const [, name = "", argument = ""] = (isSelector(step) && /^@([^=]*)=?(.*)$/s.exec(step)) || [];
  return { name: name.trim(), argument: argument.trim().replace(/\s*,\s*/g, ",") };
}

/**
 * @param {string} text
 * @returns {Path}
 */
export function splitPath(text) {
  /** @type {string[]} */
  const steps = [];
  for (const name of text.split("/").filter(Boolean)) {
    if (/^\d+$/.test(name) && SPLITS.test(steps.at(-1) ?? "")) steps[steps.length - 1] += `/${name}`;
    else steps.push(name);
  }
  return steps;
}

/** @param {Path} path */
export const namesIn = (path) => path.filter((step) => !isSelector(step));

/**
 * The key or dataset of a path, with only the selectors before a step.
 * @param {Path} path
 * @param {number} index
 */
export const viewBefore = (path, index) => [...path.slice(0, index), ...namesIn(path.slice(index))];

/**
 * @param {Path} a
 * @param {Path} b
 */
export const samePath = (a, b) => a.join("/") === b.join("/");

/** @param {Path} path */
export const encodePath = (path) =>
  encodeURIComponent(path.join("/"))
    .replace(/%(2F|40|3D|3A|2C|2B)/g, decodeURIComponent)
    .replaceAll("'", "%27");

/**
 * Bytes that are not UTF-8 stay percent-encoded, a spelling that the tree opens too.
 * @param {string} encoded
 */
export function decodePath(encoded) {
  const decode = (/** @type {string} */ name) => {
    try {
      return decodeURIComponent(name);
    } catch {
      return name.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent);
    }
  };
  return splitPath(encoded.split("/").map(decode).join("/"));
}

/**
 * The tree's spelling of one of the data's own names.
 * @param {string} name
 */
export const treeName = (name) => name.replace(/^@|%(?=[0-9a-f]{2})|\p{Cc}/giu, encodeURIComponent);

/**
 * A view's name in a tab: its own name first, since the end is cut off.
 * @param {Path} path
 * @param {string} rootName
 */
export function titleOf(path, rootName) {
  const names = namesIn(path);
  const own = [names.at(-1) ?? rootName, ...path.filter(isSelector)].join(" ");
  return [own, names.length > 1 ? names[0] : names.length === 1 && rootName, "runfs"].filter(Boolean).join(" · ");
}

const FOLDERS_OF_A_RUN = ["sources", "aliases", "detectors", "@runs"];
const LONGEST_STEM = 180;

/**
 * The name under which a file of a view is saved.
 * @param {Path} path
 * @param {string} rootName
 * @param {string} file
 */
export function downloadName(path, rootName, file) {
  const steps = [rootName, ...path.filter((step) => !FOLDERS_OF_A_RUN.includes(step))];
  const words = steps.map((step) => step.replace(/^@/, "").replaceAll(":", "~"));
  const stem = words.join("_").replace(/[^\w.,=+~-]+/g, "-");
  const short = stem.length > LONGEST_STEM ? `${stem.slice(0, LONGEST_STEM / 2)}--${stem.slice(-LONGEST_STEM / 2)}` : stem;
  return short.replace(/^[.-]+/, "") + (file.startsWith("data.") ? file.slice("data".length) : `_${file}`);
}
