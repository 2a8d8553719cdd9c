// The path at the top of every page, in which each selector opens the editor.

/** @import { Path } from "../base/path.js" */
import { fileURL, folderURL, rootName } from "../base/address.js";
import { button, el, fill } from "../base/dom.js";
import { isSelector, samePath } from "../base/path.js";
import { Editor } from "./editor.js";

class Chain {
  #steps = el("nav", { id: "chain", ariaLabel: "Path" });
  #icon = el("img", { src: fileURL([".runfs", "icon.svg"]), alt: "", width: 20, height: 20 });
  #editor = new Editor();
  element = el("header", {}, this.#steps, this.#editor.element);
  /** @type {Path} */
  #path = [];

  /** @param {Path} path */
  show(path) {
    if (!samePath(path, this.#path)) this.#editor.closeUnlessAt(path);
    this.#path = path;
    const root = el("a", { href: folderURL([]), id: "step-root" }, this.#icon, rootName);
    const add = button("+ selector", () => this.#editor.open(path, path.length, true), { id: "add-selector" });
    fill(this.#steps, root, ...path.map((_, index) => el("span", {}, this.#slash(index), this.#step(index))), add);
  }

  /** @param {number} index */
  #slash(index) {
    const title = `Insert a selector before ${this.#path[index]}`;
    return button("", () => this.#editor.open(this.#path, index, true), {
      className: "slash",
      id: `insert-${index}`,
      title,
      ariaLabel: title,
    });
  }

  /** @param {number} index */
  #step(index) {
    const [path, id] = [this.#path, `step-${index}`];
    if (!isSelector(path[index])) return el("a", { href: folderURL(path.slice(0, index + 1)), id }, path[index]);
    const title = `Remove ${path[index]}`;
    const remove = button("×", () => this.#editor.remove(path, index), { title, ariaLabel: title, id: `remove-${index}` });
    return el(
      "span",
      { className: "selector" },
      button(path[index], () => this.edit(index), { id, title: "Edit or move" }),
      remove,
    );
  }

  /** @param {number} index */
  edit(index) {
    this.#editor.open(this.#path, index, false);
  }

  /**
   * Marks the step that a failure is due to.
   * @param {number} index
   */
  blame(index) {
    document.getElementById(`step-${index}`)?.closest("a, .selector")?.classList.add("blamed");
  }
}

export const chain = new Chain();
