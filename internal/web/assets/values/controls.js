// A slider, a box and buttons for each stepper. Steps that come faster than pictures are skipped, not queued.

/** @import { Stepper } from "./steppers.js" */
import { go, here } from "../base/address.js";
import { button, delay, el } from "../base/dom.js";
import { samePath } from "../base/path.js";
import { Left } from "../base/reader.js";

/** @typedef {(position: number | null, merge: boolean) => void} Ask */

/** How long a step may take before the next one cuts it short. */
const PATIENCE_MS = 300;

/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

/** @type {Row | undefined} the one that the arrow keys move */
let active;

class Row {
  #label = el("label");
  #slider = el("input", { type: "range", min: "0" });
  #box = el("input", { inputMode: "numeric", autocomplete: "off", spellcheck: false });
  #previous = button("‹", () => this.step(-1), { ariaLabel: "Previous" });
  #next = button("›", () => this.step(1), { ariaLabel: "Next" });
  #all = button("All", () => this.#choose(null));
  #note = el("span", { className: "note" });
  element = el("div", { className: "stepper" }, this.#label, this.#slider, this.#previous, this.#box, this.#next, this.#all, this.#note);
  #stepper;
  #ask;
  /** @type {number | null} runs ahead of the stepper's */
  #position = null;
  #isDragged = false;

  /**
   * @param {Stepper} stepper
   * @param {Ask} ask
   */
  constructor(stepper, ask) {
    this.#stepper = stepper;
    this.#ask = ask;
    const parts = { slide: this.#slider, at: this.#box, previous: this.#previous, next: this.#next, all: this.#all, note: this.#note };
    for (const [name, part] of Object.entries(parts)) part.id = `${name}-${stepper.id}`;
    this.#label.htmlFor = this.#box.id;
    this.#slider.oninput = () => {
      this.#choose(this.#slider.valueAsNumber, this.#isDragged);
      this.#isDragged = true;
    };
    this.#slider.onchange = () => {
      this.#isDragged = false;
    };
    this.#box.onkeydown = (event) => {
      if (event.key === "Enter") this.#typed(this.#box.value.trim());
      if (event.key === "Escape") this.show(this.#stepper);
      if (event.key === "ArrowUp" || event.key === "ArrowDown") this.step(event.key === "ArrowUp" ? 1 : -1, event.repeat);
    };
    // A phone's number pad may have no Enter. And what was typed must not stay, if it is not what is shown.
    this.#box.onblur = () => {
      if (this.#box.value !== this.#box.defaultValue && this.#box.ariaInvalid !== "true") this.#typed(this.#box.value.trim());
      if (this.#box.ariaInvalid === "true") this.#box.value = this.#box.defaultValue;
    };
    this.#box.oninput = () => {
      this.#box.ariaInvalid = "false";
    };
    this.element.addEventListener("focusin", () => this.activate());
  }

  activate() {
    active?.element.classList.remove("active");
    active = this;
    this.element.classList.add("active");
  }

  /**
   * @param {Stepper} stepper
   * @param {boolean} isAhead a later step has been asked for
   */
  show(stepper, isAhead = false) {
    const { label, count, position, text = String(position), all, note = `0 to ${count - 1}` } = stepper;
    this.#stepper = stepper;
    this.#label.textContent = this.#slider.ariaLabel = label;
    this.#slider.max = String(Math.max(0, count - 1));
    this.#box.value = this.#box.defaultValue = position === null ? "" : text;
    this.#box.placeholder = all ?? "";
    this.#all.hidden = all === undefined;
    this.say(count > 0 ? note : "none", false);
    if (!isAhead) this.#place(position);
  }

  /** @param {number | null} position */
  #place(position) {
    this.#position = position;
    this.#slider.valueAsNumber = Math.round(position ?? 0);
    this.#all.ariaPressed = String(position === null);
    // Disabled buttons would lose the focus.
    this.#previous.ariaDisabled = String(position !== null && position <= 0);
    this.#next.ariaDisabled = String((position ?? 0) >= this.#stepper.count - 1);
    this.element.classList.toggle("all", position === null);
  }

  /**
   * @param {string} text
   * @param {boolean} isFault
   */
  say(text, isFault) {
    Object.assign(this.#note, { textContent: text, role: isFault ? "alert" : null });
    this.#box.ariaInvalid = String(isFault);
  }

  /**
   * @param {number | null} position
   * @param {boolean} merge
   */
  #choose(position, merge = false) {
    this.activate();
    if (position === this.#position) return this.show(this.#stepper, true);
    this.#place(position);
    this.#ask(position, merge);
  }

  /**
   * @param {number} by 1 or -1
   * @param {boolean} merge
   */
  step(by, merge = false) {
    const [from, last] = [this.#position ?? 0, this.#stepper.count - 1];
    const to = by > 0 ? Math.floor(from) + 1 : Math.min(Math.ceil(from) - 1, last);
    if (last >= 0 && to <= last && (to >= 0 || this.#position === null)) this.#choose(Math.max(0, to), merge);
  }

  /** @param {string} text */
  #typed(text) {
    const { label, count, all, find = (text) => (/^\d+$/.test(text) && Number(text) < count ? Number(text) : -1) } = this.#stepper;
    if (text === this.#box.defaultValue) this.show(this.#stepper, true);
    else if (all && /^(all)?$/i.test(text)) this.#choose(null);
    else if (find(text) >= 0) this.#choose(find(text));
    else this.say(`This view has no ${label.toLowerCase()} “${text}”, so nothing has changed.`, true);
  }
}

document.addEventListener("keydown", (event) => {
  const { key, target, repeat, altKey, ctrlKey, metaKey, shiftKey } = event;
  const isTyping = target instanceof Element && target.matches("input:not([type=range]), select");
  if (!(key in ARROWS) || isTyping || altKey || ctrlKey || metaKey || shiftKey || !active?.element.isConnected) return;
  event.preventDefault();
  active.step(ARROWS[key], repeat);
});

/**
 * Moves no child that is in its place, since that would end a drag.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.some((wanted) => wanted === child)) child.remove();
  for (const [i, child] of children.entries()) if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
}

export class Controls {
  #rows = el("div");
  #slice = button("Slice along an axis of the picture", () => this.#showDrawn(), { className: "plain", id: "slice", hidden: true });
  element = el("div", { className: "controls" }, this.#rows);
  /** @type {Map<string, Row>} */
  #byID = new Map();
  /** @type {Stepper[]} */
  #steppers = [];
  /** @type {Map<string, { position: number | null, merge: boolean }>} */
  #wanted = new Map();
  #showsDrawn = false;
  #isMoving = false;
  #onSet = () => {};

  /** @param {Stepper[]} steppers */
  set(steppers) {
    this.#steppers = steppers;
    const rows = steppers
      .filter(({ isDrawn, id }) => !isDrawn || this.#showsDrawn || this.#byID.get(id)?.element.contains(document.activeElement))
      .map((stepper) => {
        const row = this.#byID.get(stepper.id) ?? new Row(stepper, (position, merge) => this.#ask(stepper.id, position, merge));
        this.#byID.set(stepper.id, row);
        row.show(stepper, this.#wanted.has(stepper.id));
        return row;
      });
    arrange(
      this.#rows,
      rows.map(({ element }) => element),
    );
    this.#slice.hidden = rows.length === steppers.length;
    if (!this.#slice.hidden && !this.#slice.isConnected) this.element.append(this.#slice);
    if (!active?.element.isConnected) rows[0]?.activate();
    this.#onSet();
  }

  #showDrawn() {
    this.#showsDrawn = true;
    this.set(this.#steppers);
    this.#rows.lastElementChild?.querySelector("input")?.focus({ preventScroll: true });
  }

  /**
   * @param {string} id
   * @param {number | null} position
   * @param {boolean} merge
   */
  async #ask(id, position, merge) {
    this.#wanted.set(id, { position, merge: merge && (this.#wanted.get(id)?.merge ?? true) });
    if (this.#isMoving) return;
    this.#isMoving = true;
    for (const [id, { position, merge }] of this.#wanted) {
      this.#wanted.delete(id);
      await this.#move(id, position, merge);
    }
    this.#isMoving = false;
  }

  /**
   * @param {string} id
   * @param {number | null} position
   * @param {boolean} merge
   */
  async #move(id, position, merge) {
    const stepper = this.#steppers.find((stepper) => stepper.id === id);
    // One that was made for another path would undo what has changed since.
    if (!stepper || !samePath(stepper.path, here().path)) return;
    try {
      const { path, settings } = await stepper.to(position);
      const isSet = new Promise((resolve) => {
        this.#onSet = () => resolve(undefined);
      });
      await Promise.race([go(path, settings, { merge, reuse: true }), Promise.all([isSet, delay(PATIENCE_MS)])]);
    } catch (error) {
      this.#byID.get(id)?.show(stepper);
      if (error instanceof Error && !(error instanceof Left)) this.#byID.get(id)?.say(error.message, true);
    }
  }
}
