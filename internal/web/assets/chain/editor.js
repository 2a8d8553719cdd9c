// Edits, moves, removes or inserts one selector. What the tree refuses changes nothing.

/** @import { Path } from "../base/path.js" */
/** @import { Suggestion } from "./suggestions.js" */
import { edit } from "../base/address.js";
import { causeAt } from "../base/cause.js";
import { button, el, fill, message, quiet } from "../base/dom.js";
import { samePath, splitPath } from "../base/path.js";
import { Left, Reader } from "../base/reader.js";
import { suggest } from "./suggestions.js";

export class Editor {
  #input = el("input", {
    id: "selector",
    role: "combobox",
    ariaLabel: "Selector",
    ariaExpanded: "true",
    placeholder: "@name=argument, or a word to search for",
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off",
  });
  #actions = el("span", { className: "row" });
  #cause = el("div");
  #help = el("div", { id: "selector-help" });
  #list = el("ul", { id: "suggestions", role: "listbox", tabIndex: -1 });
  #form = el("form", { className: "row" }, this.#input, el("button", { id: "apply", className: "primary" }, "Apply"), this.#actions);
  element = el("div", { id: "editor", hidden: true }, this.#form, this.#cause, this.#help, this.#list);

  /** @type {Path} */
  #path = [];
  #index = 0;
  #inserts = false;
  #reader = new Reader();
  #checker = new Reader();
  /** @type {Suggestion[]} */
  #suggestions = [];
  #chosen = -1;

  constructor() {
    this.#input.setAttribute("aria-controls", this.#list.id);
    this.#input.oninput = () => this.#suggest();
    this.#input.onkeydown = (event) => this.#pressed(event);
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#apply();
    };
    document.addEventListener("keydown", (event) => event.key === "Escape" && !this.element.hidden && this.#close(true));
    document.addEventListener(
      "pointerdown",
      ({ target }) => target instanceof Element && !target.closest("header, #progress") && this.#close(),
    );
  }

  /**
   * @param {Path} path
   * @param {number} index
   * @param {boolean} inserts before that step, rather than edits it
   */
  open(path, index, inserts) {
    this.#close();
    [this.#path, this.#index, this.#inserts, this.#reader] = [path, index, inserts, new Reader()];
    this.#input.value = inserts ? "" : path[index];
    const moving = [
      button("←", () => this.#move(-1), { id: "move-left", title: "Move left", ariaLabel: "Move left", disabled: index === 0 }),
      button("→", () => this.#move(1), {
        id: "move-right",
        title: "Move right",
        ariaLabel: "Move right",
        disabled: index + 1 === path.length,
      }),
      button("Remove", () => this.remove(this.#path, this.#index)),
    ];
    fill(
      this.#actions,
      ...(inserts ? [] : moving),
      button("Close", () => this.#close(true)),
    );
    this.element.hidden = false;
    if (!this.element.contains(document.activeElement)) this.#input.focus({ preventScroll: true });
    document.getElementById(this.#openerID())?.classList.add("open");
    this.#suggest();
  }

  #openerID() {
    if (!this.#inserts) return `step-${this.#index}`;
    return this.#index < this.#path.length ? `insert-${this.#index}` : "add-selector";
  }

  #close(refocus = false) {
    this.#reader.leave();
    this.#checker.leave();
    this.element.hidden = true;
    const opener = document.getElementById(this.#openerID());
    opener?.classList.remove("open");
    if (refocus) opener?.focus({ preventScroll: true });
  }

  /** @param {Path} path */
  closeUnlessAt(path) {
    if (!samePath(path, this.#path)) this.#close();
  }

  /**
   * @param {Path} path
   * @param {number} index
   */
  remove(path, index) {
    edit(path.toSpliced(index, 1));
    document.getElementById("add-selector")?.focus({ preventScroll: true });
  }

  /** @param {number} by */
  #move(by) {
    const [path, index] = [this.#path.toSpliced(this.#index, 1).toSpliced(this.#index + by, 0, this.#path[this.#index]), this.#index + by];
    this.#path = path;
    edit(path);
    this.open(path, index, false);
  }

  async #apply() {
    const typed = splitPath(this.#input.value.trim().replace(/^(?=[^@])/, "@"));
    if (typed.length === 0) return;
    const path = this.#path.toSpliced(this.#index, this.#inserts ? 0 : 1, ...typed);
    const last = this.#index + typed.length - 1;
    this.#checker.leave();
    this.#checker = new Reader();
    try {
      await this.#checker.folder(path.slice(0, last + 1));
    } catch (error) {
      if (!(error instanceof Left)) fill(this.#cause, message("problem", causeAt(error, typed[0])));
      return;
    }
    this.#close();
    edit(path);
    document.getElementById(`step-${last}`)?.focus({ preventScroll: true });
  }

  async #suggest() {
    const [text, reader] = [this.#input.value, this.#reader];
    this.#suggestions = [];
    this.#choose(-1);
    fill(this.#cause);
    try {
      const { help, suggestions } = await suggest(reader, this.#path.slice(0, this.#index), text);
      if (text !== this.#input.value) return;
      this.#suggestions = suggestions;
      fill(this.#help, ...help);
    } catch (error) {
      if (error instanceof Left) return;
      fill(this.#help, quiet(`Nothing can be offered here: ${causeAt(error, "")}`));
    }
    const option = (/** @type {Suggestion} */ suggestion, /** @type {number} */ i) =>
      el(
        "li",
        { role: "option", id: `suggestion-${i}`, onclick: () => this.#take(suggestion) },
        el("code", {}, suggestion.label),
        el("span", {}, suggestion.note),
      );
    fill(this.#list, ...this.#suggestions.map(option));
  }

  /** @param {Suggestion} suggestion */
  #take({ text, caret = text.length }) {
    this.#input.value = text;
    this.#input.focus({ preventScroll: true });
    this.#input.setSelectionRange(caret, caret);
    this.#suggest();
  }

  /** @param {number} chosen */
  #choose(chosen) {
    this.#chosen = chosen;
    for (const [i, option] of [...this.#list.children].entries()) option.ariaSelected = String(i === chosen);
    this.#list.children[chosen]?.scrollIntoView({ block: "nearest" });
    this.#input.setAttribute("aria-activedescendant", chosen < 0 ? "" : `suggestion-${chosen}`);
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    const count = this.#suggestions.length;
    if (event.key === "ArrowDown") this.#choose(Math.min(this.#chosen + 1, count - 1));
    else if (event.key === "ArrowUp") this.#choose(Math.max(this.#chosen - 1, -1));
    else if (event.key === "Enter" && this.#chosen >= 0) this.#take(this.#suggestions[this.#chosen]);
    else return;
    event.preventDefault();
  }
}
