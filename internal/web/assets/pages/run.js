// The page of a run.

/** @import { Child } from "../base/dom.js" */
/** @import { Visit } from "./page.js" */
import { change, edit, here } from "../base/address.js";
import { attempt } from "../base/attempt.js";
import { button, el, fill, heading, message, quiet } from "../base/dom.js";
import { entriesIn, runInventory } from "../base/inventory.js";
import { filterBox } from "../base/table.js";
import { counted } from "../base/words.js";
import { assembling } from "../values/notices.js";
import { listing } from "./listing.js";
import { fileLink, folderLink, nameOf } from "./page.js";
import { Search } from "./search.js";

const VALUES_UNCHECKED = "Values are not yet checked: a bad chunk shows when it is read, and “runfs check --data” reads them all.";
const MOST_PROBLEMS = 200;

/**
 * A large run does not list its problems, because finding them takes long.
 * @param {Visit} visit
 */
async function health({ reader, path }) {
  const isListed = (await entriesIn(reader, path)).some(({ name }) => name === "problems.txt");
  const { lost_files: lost = 0 } = await reader.json([...path, "info.json"]).catch(() => ({}));
  const rest =
    !path.includes("@partial") && button("Open what is left, with @partial", () => edit([...path, "@partial"]), { id: "partial" });
  if (!isListed && !here().settings.check) {
    const check = button("Check now", () => change({ check: "1" }), { id: "check" });
    const text = "This run is large, so its indexes and values are not yet checked.";
    return [lost ? message("problem", `This run has lost ${counted(lost, "file")}. ${text}`, check, rest) : message("notice", text, check)];
  }
  const lines = (await reader.text([...path, "problems.txt"])).split("\n").filter(Boolean);
  if (lines.length === 0) return [quiet(`Its files and indexes are sound. ${VALUES_UNCHECKED}`)];
  const text = [`This run has ${counted(lines.length, "problem")}.`, ...lines.slice(0, MOST_PROBLEMS)].join("\n");
  return [message("problem", text, rest, fileLink(path, ["problems.txt"], undefined, "button")), quiet(VALUES_UNCHECKED)];
}

/**
 * @param {Visit} visit
 * @param {string} name
 */
async function detectorItem({ reader, path }, name) {
  const folder = [...path, "detectors", name];
  const { kind, corrected, modules, module_count, keys } = await reader.json([...folder, "@info.json"]);
  const key = ["image.data", "data.adc"].find((key) => keys.includes(key));
  const selector = key && (await assembling(reader, [...folder, key]));
  return el(
    "li",
    {},
    folderLink(folder, name),
    quiet(
      `${kind}, ${corrected ? "corrected" : "raw"}, ${Object.keys(modules).length} of ${counted(module_count, "module")}`,
      key && ": ",
      key && selector && folderLink([...folder, key, selector], "images"),
    ),
  );
}

/**
 * @param {string} title
 * @param {Child[]} items
 * @param {string} className
 */
const titled = (title, items, className = "") => (items.length > 0 ? [heading(title), el("ul", { className }, ...items)] : []);

export class RunPage {
  #title = el("h1");
  #health = el("section", { id: "health" });
  #filter = filterBox("Search keys, sources, aliases and detectors", () => this.#find());
  #search = new Search();
  #summary = el("section", { id: "summary" });
  #detectors = el("section", { id: "detectors" });
  #aliases = el("section", { id: "aliases" });
  #names = el("section", { id: "entries" });
  #columns = el("div", { className: "columns" }, this.#summary, el("aside", {}, this.#detectors, this.#aliases, this.#names));
  element = el("div", {}, this.#title, this.#health, this.#filter, this.#search.element, this.#columns);
  /** @type {Visit | undefined} */
  #visit;

  /** @param {Visit} visit */
  async show(visit) {
    const { reader, path } = visit;
    this.#visit = visit;
    fill(this.#title, nameOf(path));
    this.#filter.value = here().settings.q ?? "";
    const namesIn = async (/** @type {string} */ folder) => (await entriesIn(reader, [...path, folder])).map(({ name }) => name);
    const alias = (/** @type {string} */ name) => el("li", {}, folderLink([...path, "aliases", name], name, "button"));
    await Promise.all([
      attempt(this.#health, () => health(visit)),
      attempt(this.#summary, async () => [heading("Summary"), el("pre", {}, await reader.text([...path, "info.txt"]))]),
      attempt(this.#aliases, async () => titled("Aliases", (await namesIn("aliases")).map(alias), "row")),
      attempt(this.#detectors, async () => {
        const names = await namesIn("detectors");
        return titled("Detectors", await Promise.all(names.map((name) => detectorItem(visit, name))));
      }),
      attempt(this.#names, async () => [heading("In this folder"), listing(path, await entriesIn(reader, path))]),
      this.#find(),
    ]);
    visit.laidOut();
  }

  async #find() {
    const visit = this.#visit;
    if (visit) await this.#search.show(visit, async () => ({ top: visit.path, ...(await runInventory(visit.reader, visit.path)) }));
  }
}
