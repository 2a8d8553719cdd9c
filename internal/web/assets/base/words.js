// Sizes, shapes and types, as people write them.

/** @param {number} bytes */
export function sizeText(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
  const power = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log10(bytes / 0.9995) / 3)));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

/** @param {readonly (number | string)[]} shape */
export const shapeText = (shape) => shape.join(" × ") || "scalar";

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @type {Record<string, string>} */
const KINDS = { i: "int", u: "uint", f: "float", c: "complex" };

/** @param {string} dtype */
export function typeText(dtype) {
  const [, kind = "", bytes] = /^[<|]([a-zA-Z])(\d+)$/.exec(dtype) ?? [];
  if (kind in KINDS) return `${KINDS[kind]}${8 * Number(bytes)}`;
  return kind === "b" ? "bool" : kind === "S" ? `text (${bytes} B)` : dtype;
}

/**
 * @param {string} name
 * @param {string | null | undefined} units
 */
export const withUnits = (name, units) => (units ? `${name} (${units})` : name);

/**
 * Whether a text has every word of a query, in any case. Names are written with /, . or +, which count as one.
 * @param {string} query
 */
export function matcher(query) {
  const plain = (/** @type {string} */ text) => text.toLowerCase().replace(/[.+]/g, "/");
  const words = plain(query)
    .split(/\s+/)
    .map((word) => word.replace(/^\/+|\/+$/g, ""));
  return (/** @type {string} */ text) => {
    const searched = plain(text);
    return words.every((word) => searched.includes(word));
  };
}
