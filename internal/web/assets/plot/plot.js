// A canvas that shows a painter's scene, zoomed, with the values under the pointer.

/** @import { Point } from "./gestures.js" */
/** @import { Box, Painter, Scene } from "./painter.js" */
/** @import { Span } from "./span.js" */
import { el, fill } from "../base/dom.js";
import { boxFor, drawScene } from "./frame.js";
import { listen } from "./gestures.js";
import { fromUnit } from "./span.js";

/**
 * @typedef {object} Owner
 * @property {(zoom: string) => void} zoomed
 * @property {(range: Span) => void} drawn
 * @property {(steps: number[][]) => void} boxed gets the first and the last step on each axis of the grid
 * @property {() => boolean} drawsBoxes
 */

const FEWEST_STEPS = 3;

/** @type {Record<string, number>} */
const ZOOM_KEYS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, 0: 0 };

/** @type {(x: number, low: number, high: number) => number} */
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);

/**
 * @param {HTMLElement} element
 * @param {Box | undefined} box
 * @param {(length: number) => string} css
 */
function place(element, box, css = (length) => `${100 * length}%`) {
  element.hidden = !box || !Number.isFinite(box.top);
  if (box) Object.assign(element.style, Object.fromEntries(Object.entries(box).map(([side, length]) => [side, css(length)])));
}

export class Plot {
  #canvas = el("canvas");
  #mark = el("div", { className: "mark", hidden: true });
  #box = el("div", { className: "box", hidden: true });
  #area = el("div", { id: "area" }, this.#mark, this.#box);
  element = el("div", { id: "plot", tabIndex: 0, role: "img" }, this.#canvas, this.#area);
  readout = el("div", { id: "readout" });

  #owner;
  /** @type {Painter | undefined} */
  #painter;
  /** @type {Scene | undefined} */
  #scene;
  /** @type {Span[]} */
  #zoom = [];
  /** @type {Point | undefined} */
  #pointer;
  #isDue = false;

  /** @param {Owner} owner */
  constructor(owner) {
    this.#owner = owner;
    listen(this.#area, {
      hover: (point) => this.#read(point),
      move: (from, to, factor) => this.#move(from, to, factor),
      box: (from, to, isDone) => this.#drag(from, to, isDone),
      drawsBoxes: owner.drawsBoxes,
      reset: () => this.reset(),
    });
    this.element.onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (key in ZOOM_KEYS && !ctrlKey && !metaKey) this.#move([0.5, 0.5], [0.5, 0.5], ZOOM_KEYS[key]);
    };
    new ResizeObserver(() => this.#drawSoon()).observe(this.element);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#drawSoon();
  }

  /**
   * @param {Painter} painter
   * @param {string} zoom the bounds of each axis, as zoomed gave them
   */
  show(painter, zoom = "") {
    const bounds = zoom.split(",").map(Number);
    this.#painter = painter;
    this.#zoom = painter.rulers.map(({ extent }, i) => {
      const [low, high] = [Math.max(extent.low, bounds[2 * i]), Math.min(extent.high, bounds[2 * i + 1])];
      return bounds.length === 2 * painter.rulers.length && high > low ? { low, high } : extent;
    });
    this.#draw();
  }

  get isZoomed() {
    return this.#painter?.rulers.some(({ extent }, i) => this.#zoom[i].low > extent.low || this.#zoom[i].high < extent.high) ?? false;
  }

  reset() {
    this.#move([0.5, 0.5], [0.5, 0.5], 0);
  }

  #drawSoon() {
    if (!this.#isDue) requestAnimationFrame(() => this.#isDue && this.#draw());
    this.#isDue = true;
  }

  #draw() {
    this.#isDue = false;
    const [{ clientWidth: width, clientHeight: height }, context] = [this.element, this.#canvas.getContext("2d")];
    if (!this.#painter || !context || width === 0) return;
    Object.assign(this.#canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${getComputedStyle(this.element).fontFamily}`;
    this.#scene = this.#painter.scene(this.#zoom);
    const box = boxFor(context, this.#scene, width, height, this.#painter.aspect);
    drawScene(context, this.#scene, box, this.#painter.rulers.length === 1);
    place(this.#area, box, (length) => `${length}px`);
    this.#owner.drawn(this.#scene.range);
    this.#read(this.#pointer);
  }

  /** @param {Point | undefined} point */
  #read(point) {
    this.#pointer = point;
    const found = point?.every((unit) => unit >= 0 && unit <= 1) ? this.#scene?.read(...point) : undefined;
    place(this.#mark, found?.mark);
    fill(this.readout, ...(found?.facts ?? []).map(([name, text]) => el("span", {}, el("i", {}, name), " ", el("b", {}, text))));
  }

  /**
   * @param {Point} from
   * @param {Point} to
   * @param {number} factor 0 shows all
   */
  #move(from, to, factor) {
    const [rulers, scene, before] = [this.#painter?.rulers, this.#scene, JSON.stringify(this.#zoom)];
    if (!rulers || !scene || !Number.isFinite(factor)) return false;
    const shares = rulers.map(({ extent }, i) => (this.#zoom[i].high - this.#zoom[i].low) / (extent.high - extent.low));
    const mostFactor = Math.max(1, ...rulers.map(({ axis }, i) => (shares[i] * axis.length) / FEWEST_STEPS));
    this.#zoom = rulers.map(({ extent }, i) => {
      const { reversed } = [scene.x, scene.y][i].span;
      const width = ((extent.high - extent.low) * shares[i]) / Math.min(factor, mostFactor);
      if (width >= (extent.high - extent.low) * (1 - 1e-9)) return extent;
      const held = fromUnit({ ...this.#zoom[i], reversed }, from[i]);
      const low = clamp(held - width * (reversed ? 1 - to[i] : to[i]), extent.low, extent.high - width);
      return { low, high: low + width };
    });
    if (JSON.stringify(this.#zoom) === before) return factor > 1;
    const rounded = this.#zoom.flatMap(({ low, high }) =>
      [low, high].map((x) => Number(x.toPrecision(clamp(Math.ceil(Math.log10(Math.abs(x) / (high - low))) + 4, 4, 17)))),
    );
    this.#owner.zoomed(this.isZoomed ? rounded.join(",") : "");
    this.#drawSoon();
    return true;
  }

  /**
   * @param {Point} from
   * @param {Point | undefined} to
   * @param {boolean} isDone
   */
  #drag(from, to, isDone) {
    const [rulers, scene] = [this.#painter?.rulers, this.#scene];
    if (!to || !rulers || !scene) return place(this.#box, undefined);
    const sides = [0, 1].map((i) => (rulers[i] ? [from[i], clamp(to[i], 0, 1)].sort((a, b) => a - b) : [0, 1]));
    const [[left, right], [top, bottom]] = sides;
    place(this.#box, { left, top, width: right - left, height: bottom - top });
    if (!isDone) return;
    const steps = rulers.map((ruler, i) => {
      const [low, high] = sides[i].map((unit) => fromUnit([scene.x, scene.y][i].span, unit));
      return ruler.within({ low, high });
    });
    this.#owner.boxed(steps.reverse());
  }
}
