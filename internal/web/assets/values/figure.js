// The main part of a key's or a dataset's page: its picture, its value, or why there is neither.

/** @import { Child } from "../base/dom.js" */
/** @import { Grid } from "../plot/painter.js" */
/** @import { Picture } from "./picture.js" */
/** @import { View } from "./view.js" */
import { go, here, record } from "../base/address.js";
import { el, fill } from "../base/dom.js";
import { samePath } from "../base/path.js";
import { fileLink } from "../pages/page.js";
import { curvePainter } from "../plot/curve.js";
import { imagePainter } from "../plot/image.js";
import { valueFact } from "../plot/painter.js";
import { Plot } from "../plot/plot.js";
import { isWeighted } from "./statistic.js";
import { singleValue } from "./text.js";
import { Toolbar } from "./toolbar.js";

/**
 * The value of a curve that has only one, as a setting that did not change has.
 * @param {Grid} grid
 */
function constantOf({ values: { plain, text }, units }) {
  for (let i = 1; i < plain.length; i++) if (plain[i] !== plain[0]) return "";
  // Large integers and complex numbers can differ where their doubles do not.
  for (let i = 1; i < plain.length; i++) if (text(i) !== text(0)) return "";
  return [text(0), units].filter(Boolean).join(" ");
}

export class Figure {
  /** @type {Plot} */
  #plot = new Plot({
    zoomed: (zoom) => record({ zoom }),
    drawn: (range) => this.#drawn(range),
    boxed: (steps) => this.#crop(steps),
    drawsBoxes: () => this.toolbar.isCropping,
  });
  toolbar = new Toolbar(() => this.#plot.reset());
  #instead = el("div", { id: "instead" });
  #caption = el("figcaption", { id: "caption" });
  #stage = el("div", { id: "stage" }, this.#plot.element, this.#instead);
  element = el(
    "figure",
    { className: "roomy" },
    this.toolbar.element,
    this.#stage,
    el("div", { id: "under" }, this.#caption, this.#plot.readout),
  );
  /** @type {{ view: View, picture: Picture } | undefined} */
  #shown;

  /**
   * @param {View} view
   * @param {Picture} picture
   * @param {string} mode
   */
  draw(view, picture, mode) {
    const [{ grid, caption, table, crop }, { settings }] = [picture, here()];
    if (grid.axes.length === 0) {
      this.show([singleValue(valueFact({ ...grid, units: null }, 0)[1], grid.units)], false);
      return fill(this.#caption, caption);
    }
    const isCurve = grid.axes.length === 1;
    const kinds = isCurve && mode === "mean" ? ["std", ...(isWeighted(view) ? [] : ["sem"]), "none"] : [];
    const painter = (isCurve ? curvePainter : imagePainter)(grid, settings);
    // Along coordinates that go there and back, a box is no range of steps.
    const canCrop = Boolean(crop) && painter.rulers.every(({ isOrdered }) => isOrdered);
    this.#shown = { view, picture: canCrop ? picture : { ...picture, crop: undefined } };
    this.toolbar.show(grid, canCrop, kinds);
    this.element.className = "drawn";
    this.#plot.element.ariaLabel = `${isCurve ? "A curve" : "An image"} of ${grid.name}`;
    fill(this.#instead);
    const constant = isCurve && !grid.isColour && constantOf(grid);
    const link = table && Object.assign(fileLink(view.path, table, table.at(-1)), { id: "table" });
    fill(
      this.#caption,
      caption,
      constant && " All are ",
      constant && el("b", { id: "value" }, constant),
      constant && ".",
      link && " Table: ",
      link,
    );
    this.#plot.show(painter, settings.zoom);
  }

  /**
   * Shows something in place of a picture.
   * @param {Child[]} children
   * @param {boolean} keepsRoom so that the controls stay put, if a picture may come back with the next step
   */
  show(children, keepsRoom) {
    if (!keepsRoom || !this.#shown) this.toolbar.show(undefined);
    if (!keepsRoom) this.#shown = undefined;
    this.element.className = this.#shown ? "roomy" : "";
    fill(this.#instead, ...children);
    fill(this.#caption);
    fill(this.#plot.readout);
  }

  /** @param {import("../plot/span.js").Span} range */
  #drawn(range) {
    this.toolbar.showDrawn(range, this.#plot.isZoomed);
    this.#stage.classList.toggle("zoomed", this.#plot.isZoomed);
  }

  /** @param {number[][]} steps */
  #crop(steps) {
    const { view, picture } = this.#shown ?? {};
    if (!view || !picture?.crop || !samePath(view.path, here().path)) return;
    this.toolbar.setCropping(false);
    go([...view.path, ...picture.crop(steps)], { ...here().settings, zoom: "" });
  }
}
