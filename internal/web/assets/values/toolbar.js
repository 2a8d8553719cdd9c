// The settings above a picture. They change how values look, never which they are, and the URL keeps them.

/** @import { Grid } from "../plot/painter.js" */
/** @import { Span } from "../plot/span.js" */
import { change, here } from "../base/address.js";
import { button, el, fill } from "../base/dom.js";
import { shortText } from "../base/numbers.js";
import { COLOUR_MAPS } from "../plot/colours.js";

const ERROR_LABELS = { std: "± std", sem: "± standard error", none: "No bars" };

/**
 * @param {string} name of the setting, which its first choice leaves out
 * @param {string} title
 * @param {Record<string, string>} others what else a change sets
 */
function choice(name, title, others = {}) {
  const select = el("select", { id: `set-${name}`, title, ariaLabel: title, hidden: true });
  select.onchange = () => change({ ...others, [name]: select.selectedIndex > 0 ? select.value : "" });
  return {
    select,
    /**
     * @param {string[]} choices
     * @param {Record<string, string>} labels
     */
    offer(choices, labels = {}) {
      const option = (/** @type {string} */ value) => el("option", { value }, labels[value] ?? value[0].toUpperCase() + value.slice(1));
      if (`${choices}` !== `${[...select.options].map(({ value }) => value)}`) fill(select, ...choices.map(option));
      select.selectedIndex = Math.max(0, choices.indexOf(here().settings[name] ?? ""));
      select.hidden = choices.length < 2;
    },
  };
}

/** @param {"min" | "max"} name */
function bound(name) {
  const title = `${name === "min" ? "Lower" : "Upper"} end of the range; empty for automatic`;
  const input = el("input", { id: `set-${name}`, title, ariaLabel: title, autocomplete: "off", spellcheck: false });
  input.onchange = () => {
    const text = input.value.trim();
    input.ariaInvalid = String(!Number.isFinite(Number(text)) || (text !== "" && here().settings.scale === "log" && Number(text) <= 0));
    if (input.ariaInvalid === "false") change({ [name]: text });
  };
  return input;
}

/**
 * @param {string} text
 * @param {string} name
 * @param {string} value
 * @param {string} title
 */
const toggle = (text, name, value, title) =>
  button(text, () => change({ [name]: here().settings[name] === value ? "" : value }), { id: `set-${name}`, title });

export class Toolbar {
  #mode = choice("show", "What to show", { min: "", max: "", zoom: "" });
  #colours = choice("colours", "Colour map");
  #errors = choice("errors", "Error bars");
  #log = toggle("Log", "scale", "log", "Logarithmic scale");
  #flip = toggle("Flip", "flip", "1", "Turn the rows upside down");
  #min = bound("min");
  #max = bound("max");
  #crop = button("Crop", () => this.setCropping(!this.isCropping), {
    id: "crop",
    title: "Drag a box to select it, or drag with Shift. Along trains, it keeps whole ones",
  });
  #reset;
  #looks;
  element;

  /** @param {() => void} resetZoom */
  constructor(resetZoom) {
    this.#reset = button("Fit", resetZoom, { id: "fit", title: "Zoom out fully, as a double click does" });
    const range = el("span", { className: "range" }, this.#min, "to", this.#max);
    const tools = el("span", { className: "tools" }, this.#crop, this.#reset);
    this.#looks = el(
      "div",
      { className: "looks", hidden: true },
      this.#log,
      range,
      this.#colours.select,
      this.#errors.select,
      this.#flip,
      tools,
    );
    this.element = el("div", { id: "toolbar" }, this.#mode.select, this.#looks);
  }

  get isCropping() {
    return this.#crop.ariaPressed === "true" && !this.#crop.hidden;
  }

  /** @param {boolean} isOn */
  setCropping(isOn) {
    this.#crop.ariaPressed = String(isOn);
  }

  /**
   * @param {string[]} modes
   * @param {boolean} isKey
   */
  offerModes(modes, isKey) {
    this.#mode.offer(modes, { values: isKey ? "First entry" : "Values", all: "All entries" });
  }

  /**
   * @param {Grid | undefined} grid
   * @param {boolean} canCrop
   * @param {string[]} errorKinds
   */
  show(grid, canCrop = false, errorKinds = []) {
    const [{ scale, flip, min = "", max = "" }, rank] = [here().settings, grid?.axes.length ?? 0];
    this.#looks.hidden = rank === 0;
    this.#colours.offer(rank === 2 && !grid?.isColour ? COLOUR_MAPS : []);
    this.#errors.offer(errorKinds, ERROR_LABELS);
    Object.assign(this.#flip, { hidden: rank !== 2, ariaPressed: String(Boolean(flip)) });
    this.#log.ariaPressed = String(scale === "log");
    this.#crop.hidden = !canCrop;
    Object.assign(this.#min, { value: min, ariaInvalid: "false" });
    Object.assign(this.#max, { value: max, ariaInvalid: "false" });
  }

  /**
   * @param {Span} range
   * @param {boolean} isZoomed
   */
  showDrawn({ low, high }, isZoomed) {
    [this.#min.placeholder, this.#max.placeholder] = [shortText(low), shortText(high)];
    this.#reset.ariaDisabled = String(!isZoomed);
  }
}
