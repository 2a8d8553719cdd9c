// The page of a folder on disk: a table of its runs, which fills as they are read, and its other names.

/** @import { Path } from "../base/path.js" */
/** @import { Entry } from "../base/reader.js" */
/** @import { Column } from "../base/table.js" */
/** @import { Visit } from "./page.js" */
/** @import { Run } from "./runs.js" */
import { here } from "../base/address.js";
import { attempt, failureOf } from "../base/attempt.js";
import { button, el, fill, quiet } from "../base/dom.js";
import { eachFew, Left, Reader } from "../base/reader.js";
import { filterBox, Table } from "../base/table.js";
import { counted, matcher } from "../base/words.js";
import { listing, stepOf } from "./listing.js";
import { pageOfNames } from "./members.js";
import { fileLink, folderLink, nameOf } from "./page.js";
import { check, keep, outdated, read, recall } from "./runs.js";

/** A folder with more names only lists them. */
const MOST_RUNS = 10_000;
const REDRAW_MS = 300;

/** @param {Run} run */
const stateOf = ({ readAt, problem, isChecked }) =>
  problem || (!readAt ? "" : isChecked ? "indexes sound, values not yet checked" : "not yet checked");

/**
 * @param {Path} path
 * @returns {Column<Run>[]}
 */
const columnsOf = (path) => [
  {
    title: "Run",
    text: ({ name }) => name,
    cell: ({ name }) => Object.assign(folderLink([...path, name], name), { id: `run-${name}` }),
    className: "name",
  },
  { title: "Start (UTC)", text: ({ start = "" }) => start.replace("T", " "), className: "time" },
  { title: "Trains", text: ({ trains = "" }) => trains, className: "number" },
  { title: "Sample", text: ({ sample = "" }) => sample },
  { title: "Type", text: ({ type = "" }) => type },
  {
    title: "State",
    text: stateOf,
    cell: (run) => el("span", { className: run.problem ? "failed" : "quiet" }, stateOf(run)),
    className: "state",
  },
];

export class DirectoryPage {
  #title = el("h1");
  #filter = filterBox("Filter by any column", () => this.#draw());
  #status = el("div", { className: "row", id: "runs-status" });
  #runsPart = el("section", { id: "runs" });
  #others = el("section", { id: "entries" });
  element = el("div", {}, this.#title, this.#filter, this.#status, this.#runsPart, this.#others);

  /** @type {Path} */
  #path = [];
  /** @type {Entry[]} */
  #entries = [];
  /** @type {Run[]} */
  #runs = [];
  #table = new Table(columnsOf([]));
  #pageReader = new Reader();
  #isPressed = false;

  /** @param {Visit} visit */
  async show(visit) {
    const { reader, path, folder } = visit;
    fill(this.#title, nameOf(path));
    this.#filter.value = here().settings.q ?? "";
    this.#filter.hidden = folder.count > MOST_RUNS || folder.count === 0;
    if (this.#filter.hidden) return attempt(this.#others, () => pageOfNames(visit));
    this.#entries = (await reader.folder(path, { limit: MOST_RUNS })).entries;
    [this.#path, this.#pageReader, this.#runs] = [path, reader, recall(path, this.#entries.map(stepOf))];
    this.#table = new Table(columnsOf(path), { sorts: true });
    // A row that is drawn anew between press and release would lose its click.
    for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
      addEventListener(type, () => this.#notePress(type === "pointerdown"), { signal: reader.signal });
    }
    fill(this.#runsPart, this.#table.element);
    this.#draw();
    visit.laidOut();
    await this.#workThrough("Reading", outdated(this.#runs), read);
  }

  /** @param {boolean} isPressed */
  #notePress(isPressed) {
    this.#isPressed = isPressed;
  }

  #draw() {
    const matches = matcher(this.#filter.value);
    const columns = columnsOf(this.#path);
    const found = (/** @type {Run} */ run) => matches(run.isOther ? run.name : columns.map(({ text }) => text(run)).join(" "));
    this.#table.set(this.#runs.filter((run) => !run.isOther && found(run)));
    const others = this.#entries.filter((_, i) => this.#runs[i].isOther && found(this.#runs[i]));
    fill(this.#others, listing(this.#path, others), !this.#runs.some(found) && quiet("Nothing here has all of these words."));
  }

  /**
   * @param {string} verb
   * @param {Run[]} runs
   * @param {typeof read} work
   */
  async #workThrough(verb, runs, work) {
    const [reader, path, all, pageReader] = [new Reader(), this.#path, this.#runs, this.#pageReader];
    pageReader.signal.addEventListener("abort", () => reader.leave());
    const [bar, count] = [el("progress", { max: runs.length || 1, value: 0 }), el("span", { className: "quiet" })];
    const stop = button("Stop", () => reader.leave(), { id: "runs-action" });
    fill(this.#status, bar, count, stop);
    const update = () => {
      count.textContent = `${verb} ${bar.value} of ${runs.length}`;
      keep(path, all);
      if (!this.#isPressed && !pageReader.signal.aborted) this.#draw();
    };
    const timer = setInterval(update, REDRAW_MS);
    const failure = await eachFew(runs, (run) => work(reader, path, run).then(() => bar.value++)).catch((error) => error);
    clearInterval(timer);
    update();
    if (!pageReader.signal.aborted) fill(this.#status, ...this.#actions(), failure && !(failure instanceof Left) && failureOf(failure));
  }

  #actions() {
    const runs = this.#runs.filter(({ isOther }) => !isOther);
    if (runs.length === 0) return [];
    const [unread, unchecked] = [runs.filter(({ readAt }) => !readAt), runs.filter(({ readAt, isChecked }) => readAt && !isChecked)];
    const readAgain = () => {
      for (const run of runs) run.isChecked = false;
      this.#workThrough("Reading", this.#runs, read);
    };
    return [
      el("span", { className: "quiet" }, counted(runs.length - unread.length, "run")),
      unread.length > 0
        ? button(`Read the other ${unread.length}`, () => this.#workThrough("Reading", unread, read), { id: "runs-action" })
        : button("Read again", readAgain, { id: "runs-action" }),
      unchecked.length > 0 && button("Check their indexes", () => this.#workThrough("Checking", unchecked, check), { id: "check" }),
      fileLink(this.#path, ["@runs.csv"], undefined, "button"),
    ];
  }
}
