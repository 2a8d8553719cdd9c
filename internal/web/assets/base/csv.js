// Reads the tree's CSV files.

/** @param {string} text */
export function parseCSV(text) {
  /** @type {string[][]} */
  const lines = [];
  /** @type {string[]} */
  let cells = [];
  for (const [, quoted, bare, end] of text.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^,\n]*))(,|\n)/gy)) {
    cells.push(withoutGuard(quoted?.replaceAll('""', '"') ?? bare));
    if (end === "\n") {
      lines.push(cells);
      cells = [];
    }
  }
  return lines;
}

/**
 * Drops the ' that keeps a spreadsheet from running a cell.
 * @param {string} cell
 */
const withoutGuard = (cell) => (/^' *[=+\-@\t\r\n]/.test(cell) ? cell.slice(1) : cell);

/**
 * Each line's cells, by the names of their columns.
 * @param {string[][]} lines
 * @returns {Record<string, string>[]}
 */
export const records = ([header = [], ...lines]) => lines.map((cells) => Object.fromEntries(header.map((name, i) => [name, cells[i]])));
