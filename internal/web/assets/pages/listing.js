// A folder's names. Keys and datasets get their type, shape and units as they scroll into view.

/** @import { Path } from "../base/path.js" */
/** @import { Entry, Reader } from "../base/reader.js" */
/** @import { Column } from "../base/table.js" */
import { el } from "../base/dom.js";
import { decodePath } from "../base/path.js";
import { eachFew, Refusal } from "../base/reader.js";
import { Table } from "../base/table.js";
import { shapeText, sizeText, typeText } from "../base/words.js";
import { fileLink, folderLink } from "./page.js";

/** @typedef {Entry & { type?: string, shape?: string, units?: string }} Row */

/** @param {Entry} entry */
export const stepOf = (entry) => decodePath(entry.href).at(-1) ?? "";

/**
 * @param {Path} path
 * @param {Row} row
 */
function nameCell(path, row) {
  const step = stepOf(row);
  return el(
    "span",
    {},
    row.kind === "file" ? fileLink(path, [step], row.name) : folderLink([...path, step], row.name, "folder"),
    row.target && el("span", { className: "quiet" }, ` → ${row.target}`),
    row.error && el("div", { className: "failed" }, row.error),
  );
}

/**
 * @param {Reader} reader
 * @param {Path} path
 * @param {Row} row
 */
async function describe(reader, path, row) {
  try {
    const { role, xattrs } = await reader.folder([...path, stepOf(row)]);
    const { "user.dtype": dtype, "user.shape": shape } = xattrs;
    row.type = dtype ? typeText(dtype) : (xattrs["user.attr.NX_class"] ?? (role === "other" ? "" : role));
    row.shape = shape && shapeText(shape.match(/\d+/g) ?? []);
    row.units = xattrs["user.units"];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    row.error = error.message;
  }
}

/**
 * @param {Path} path
 * @param {boolean} hasForms
 * @returns {Column<Row>[]}
 */
function columnsOf(path, hasForms) {
  /** @type {Column<Row>[]} */
  const forms = [
    { title: "Type", text: (row) => row.type ?? "", className: "type" },
    { title: "Shape", text: (row) => row.shape ?? "", className: "shape" },
    { title: "Units", text: (row) => row.units ?? "", className: "units" },
  ];
  return [
    { title: "Name", text: (row) => row.name, cell: (row) => nameCell(path, row), className: "name" },
    ...(hasForms ? forms : []),
    { title: "Size", text: (row) => (row.size === undefined ? "" : sizeText(row.size)), className: "number" },
  ];
}

/**
 * @param {Path} path
 * @param {Row[]} entries
 * @param {Reader} [describer] reads the forms; without it there are none
 */
export function listing(path, entries, describer) {
  const rows = entries.toSorted((a, b) => Number(a.kind === "file") - Number(b.kind === "file"));
  const table = new Table(columnsOf(path, Boolean(describer)), { most: Infinity });
  table.set(rows);
  if (!describer) return table.element;
  const rowOf = new Map([...table.element.querySelectorAll("tbody tr")].map((line, i) => [line, rows[i]]));
  /** @param {Element} line */
  const complete = async (line) => {
    const row = rowOf.get(line);
    if (!row || row.kind === "file" || !line.isConnected) return;
    await describe(describer, path, row);
    [...table.line(row).children].forEach((cell, i) => {
      if (i > 0 || row.error) line.children[i].replaceWith(cell); // the name may have the focus
    });
  };
  let queue = Promise.resolve();
  const observer = new IntersectionObserver(
    (changes) => {
      const seen = changes.filter((change) => change.isIntersecting).map((change) => change.target);
      for (const line of seen) observer.unobserve(line);
      queue = queue.then(() => eachFew(seen, complete)).catch(() => observer.disconnect());
    },
    { rootMargin: "50%" },
  );
  for (const line of rowOf.keys()) observer.observe(line);
  return table.element;
}
