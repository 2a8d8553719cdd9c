// The page of a key or a dataset.

/** @import { Visit } from "../pages/page.js" */
/** @import { View } from "./view.js" */
import { here } from "../base/address.js";
import { attempt, failureOf } from "../base/attempt.js";
import { el, fill, message } from "../base/dom.js";
import { countOf, isNumber } from "../base/numbers.js";
import { Left } from "../base/reader.js";
import { pageOfNames } from "../pages/members.js";
import { attributesOf, nameOf } from "../pages/page.js";
import { codeOf, downloadsOf, factsOf, storedFact } from "./about.js";
import { Controls } from "./controls.js";
import { explain, whyEmpty } from "./failure.js";
import { Figure } from "./figure.js";
import { noticesOf, shortcutsOf } from "./notices.js";
import { drawnAxes } from "./picture.js";
import { statisticPicture } from "./statistic.js";
import { steppersOf } from "./steppers.js";
import { storedPicture } from "./stored.js";
import { asText } from "./text.js";
import { modesOf, readView, STATISTICS } from "./view.js";

export class ValuesPage {
  #title = el("h1");
  #notices = el("div", { id: "notices" });
  #figure = new Figure();
  #controls = new Controls();
  #groupControls = new Controls();
  #controlsFailure = el("div");
  #facts = el("div");
  #stored = el("div");
  #shortcuts = el("div");
  #downloads = el("section", { id: "downloads" });
  #attributes = el("section", { id: "attributes" });
  #code = el("section", { id: "code" });
  #names = el("div", { id: "entries" });
  #files = el("details", { id: "files" }, el("summary", {}, "Files in this folder"), this.#names);
  #shown = el("div", {}, this.#notices, this.#figure.element, this.#groupControls.element, this.#controls.element, this.#controlsFailure);
  #about = el("aside", {}, el("section", { id: "facts" }, this.#facts, this.#stored, this.#shortcuts), this.#downloads, this.#attributes);
  element = el("div", {}, this.#title, el("div", { className: "columns" }, this.#shown, this.#about), this.#code, this.#files);

  /** @param {Visit} visit */
  async show(visit) {
    const { reader, path, folder } = visit;
    // What belongs to a path that has been left must not pass for the next one's.
    const ofOnePath = [this.#figure.element, this.#about, this.#code, this.#files];
    reader.signal.addEventListener("abort", () => {
      for (const part of ofOnePath) part.classList.add("stale");
    });
    fill(this.#title, nameOf(path));
    const view = await readView(visit).catch((error) => this.#showNothing(error));
    const modes = view ? modesOf(view) : [];
    const mode = modes.find((mode) => mode === here().settings.show) ?? modes[0];
    const values = view && this.#showValues(view, mode); // first, since it takes longest
    this.#figure.toolbar.offerModes(modes, folder.role === "key");
    fill(this.#notices, ...(view ? noticesOf(view) : []));
    fill(this.#facts, view && factsOf(view));
    fill(this.#downloads, ...(view ? downloadsOf(view, mode) : []));
    fill(this.#code, ...(view ? codeOf(view, mode) : []));
    fill(this.#attributes, ...attributesOf(folder));
    for (const part of [this.#about, this.#code]) part.classList.remove("stale");
    const listFiles = async () => {
      if (this.#files.open) await attempt(this.#names, () => pageOfNames(visit));
      else fill(this.#names);
      if (!reader.signal.aborted) this.#files.classList.remove("stale");
    };
    this.#files.ontoggle = listFiles;
    if (!view) return listFiles();
    await Promise.all([
      values,
      attempt(this.#controlsFailure, () => this.#showControls(view)),
      attempt(this.#stored, () => storedFact(view)),
      attempt(this.#shortcuts, () => shortcutsOf(view)),
      listFiles(),
    ]);
    if (!reader.signal.aborted) visit.laidOut();
  }

  /** @param {unknown} error */
  #showNothing(error) {
    if (error instanceof Left) throw error;
    this.#figure.show([failureOf(error)], true);
    for (const controls of [this.#controls, this.#groupControls]) controls.set([]);
    fill(this.#shortcuts);
    return undefined;
  }

  /** @param {View} view */
  async #showControls(view) {
    try {
      this.#controls.set(view.info.error ? [] : await steppersOf(view));
    } catch (error) {
      if (!(error instanceof Left)) this.#controls.set([]);
      throw error;
    }
    return [];
  }

  /**
   * @param {View} view
   * @param {string} mode
   */
  async #showValues(view, mode) {
    try {
      this.#groupControls.set((await this.#draw(view, mode))?.steppers ?? []);
    } catch (error) {
      if (error instanceof Left) return;
      const place = el("div");
      this.#figure.show([place], true);
      this.#groupControls.set([]);
      await explain(place, view, error, mode !== "values" || drawnAxes(view).length === 0);
    }
  }

  /**
   * @param {View} view
   * @param {string} mode
   */
  async #draw(view, mode) {
    const { dtype, shape, error, incomplete } = view.info;
    const { settings } = here();
    if (error) this.#figure.show([message("problem", error)], false);
    else if (!dtype || !shape) {
      const text = view.isKey
        ? "Its trains differ in shape, type or units. Choose one below."
        : "This dataset has a null dataspace, so no values.";
      this.#figure.show([message("notice", text)], view.isKey);
    } else if (countOf(shape) === 0) {
      // What is lost must not pass for empty, and reading it gives the cause.
      if (incomplete) await view.reader.range([...view.path, "data.npy"], 0, 1);
      this.#figure.show([await whyEmpty(view)], true);
    } else if (!isNumber(dtype) || (view.isGrouped && mode === "values")) this.#figure.show(await asText(view), false);
    else {
      const picture = await (STATISTICS.includes(mode) ? statisticPicture(view, mode, settings) : storedPicture(view, mode === "all"));
      if (picture) this.#figure.draw(view, picture, mode);
      else this.#figure.show([message("notice", "@by finds no group among these entries.")], true);
      return picture;
    }
    return undefined;
  }
}
