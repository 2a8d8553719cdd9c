// A table that sorts, and turns into cards on a phone.

/** @import { Child } from "./dom.js" */
import { here, record } from "./address.js";
import { button, el, fill, quiet } from "./dom.js";
import { counted } from "./words.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string} text by which it sorts
 * @property {(row: Row) => Child} [cell] in place of the text
 * @property {string} [className]
 */

const collator = new Intl.Collator("en", { numeric: true });

/** @template Row */
export class Table {
  element = el("div", { className: "table" });
  #columns;
  #most;
  #sorts;
  /** @type {Row[]} */
  #rows = [];

  /**
   * @param {Column<Row>[]} columns
   * @param {{ most?: number, sorts?: boolean }} options most is the rows shown at first
   */
  constructor(columns, { most = 200, sorts = false } = {}) {
    this.#columns = columns;
    this.#most = most;
    this.#sorts = sorts;
  }

  /** @param {Row[]} rows */
  set(rows) {
    this.#rows = rows;
    const shown = this.#sorted().slice(0, this.#most);
    const head = el("thead", {}, el("tr", {}, ...this.#columns.map((column) => this.#header(column))));
    const table = el("table", { className: this.#sorts ? "sorts" : "" }, head, el("tbody", {}, ...shown.map((row) => this.line(row))));
    const showMore = () => {
      this.#most *= 4;
      this.set(rows);
    };
    const more = quiet(`${shown.length} of ${counted(rows.length, "row")} `, button("Show more", showMore, { id: "more-rows" }));
    fill(this.element, rows.length > 0 && table, rows.length > shown.length && more);
  }

  /** @param {Row} row */
  line(row) {
    const cells = this.#columns.map(({ title, text, cell = text, className = "" }) => {
      const element = el("td", { className }, cell(row));
      element.dataset.title = title;
      return element;
    });
    return el("tr", {}, ...cells);
  }

  #sorted() {
    const { sort = "" } = here().settings;
    const column = this.#sorts && this.#columns.find(({ title }) => title === sort.replace(/^-/, ""));
    if (!column) return this.#rows;
    const sign = sort.startsWith("-") ? -1 : 1;
    const isEmpty = (/** @type {Row} */ row) => Number(column.text(row) === "");
    return this.#rows.toSorted((a, b) => isEmpty(a) - isEmpty(b) || sign * collator.compare(column.text(a), column.text(b)));
  }

  /** @param {Column<Row>} column */
  #header({ title, className = "" }) {
    if (!this.#sorts) return el("th", { className }, title);
    const { sort } = here().settings;
    const ariaSort = sort === title ? "ascending" : sort === `-${title}` ? "descending" : null;
    const sortBy = () => {
      record({ sort: sort === title ? `-${title}` : title });
      this.set(this.#rows);
    };
    return el("th", { className, ariaSort }, button(title, sortBy, { id: `sort-${title.split(" ")[0].toLowerCase()}` }));
  }
}

/**
 * A box whose words the URL keeps.
 * @param {string} placeholder
 * @param {() => unknown} onChange
 */
export function filterBox(placeholder, onChange) {
  const box = el("input", { type: "search", id: "filter", placeholder, ariaLabel: placeholder, spellcheck: false, autocomplete: "off" });
  box.oninput = () => {
    record({ q: box.value });
    onChange();
  };
  return box;
}
