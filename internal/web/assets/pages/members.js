// The page of a source, a group, or any folder that only has names.

/** @import { Path } from "../base/path.js" */
/** @import { Folder } from "../base/reader.js" */
/** @import { Visit } from "./page.js" */
import { fileURL, folderURL, here } from "../base/address.js";
import { attempt } from "../base/attempt.js";
import { el, fill, quiet } from "../base/dom.js";
import { containerOf, fileInventory } from "../base/inventory.js";
import { treeName } from "../base/path.js";
import { filterBox } from "../base/table.js";
import { counted, matcher } from "../base/words.js";
import { listing } from "./listing.js";
import { attributesOf, nameOf } from "./page.js";
import { Search } from "./search.js";

const PAGE_LENGTH = 200;
/** A source or group with no more names than this can be filtered. */
const MOST_FILTERED = 20_000;

/**
 * @param {Path} path
 * @param {number} start
 * @param {number} count
 */
function pager(path, start, count) {
  const link = (/** @type {string} */ text, /** @type {number} */ to) => {
    const href = folderURL(path, { ...here().settings, start: to ? String(to) : "" });
    return el("a", { className: "button", id: `page-${text.toLowerCase()}`, ...(to !== start && { href }) }, text);
  };
  const last = Math.floor((count - 1) / PAGE_LENGTH) * PAGE_LENGTH;
  const shown = el("span", {}, `${start + 1} to ${Math.min(count, start + PAGE_LENGTH)} of ${counted(count, "name")}`);
  const [previous, next] = [Math.max(0, start - PAGE_LENGTH), Math.min(last, start + PAGE_LENGTH)];
  return el("nav", { className: "row pager" }, link("First", 0), link("Previous", previous), shown, link("Next", next), link("Last", last));
}

/**
 * One page of a folder's names.
 * @param {Visit} visit
 * @param {string} query
 */
export async function pageOfNames({ reader, path, folder }, query = "") {
  const asked = Math.max(0, Number.parseInt(here().settings.start ?? "", 10) || 0);
  const matches = matcher(query);
  const found = query ? (await reader.folder(path, { limit: MOST_FILTERED })).entries.filter(({ name }) => matches(name)) : undefined;
  const count = found?.length ?? folder.count;
  const start = asked < count ? asked : 0;
  const entries = found?.slice(start, start + PAGE_LENGTH) ?? (await reader.folder(path, { start, limit: PAGE_LENGTH })).entries;
  if (count === 0) return [quiet(query ? "No name in this folder has all of these words." : "This folder is empty.")];
  const hasForms = folder.role === "source" || folder.role === "group" || path.at(-1) === "aliases";
  return [listing(path, entries, hasForms ? reader : undefined), count > PAGE_LENGTH && pager(path, start, count)];
}

/**
 * The plot that a NeXus group names as its own.
 * @param {Path} path
 * @param {Folder} folder
 */
function defaultPlot(path, { xattrs }) {
  const member = xattrs["user.attr.signal"] ?? xattrs["user.attr.default"];
  if (!member) return undefined;
  const picture = el("img", { src: fileURL([...path, "@preview.png"]), alt: `A preview of ${member}`, width: 720, height: 540 });
  const link = el("a", { href: folderURL([...path, treeName(member)]), id: "default-plot" }, picture);
  picture.onerror = () => link.remove();
  return link;
}

export class MembersPage {
  #title = el("h1");
  #filter = filterBox("Filter by name", () => this.#list());
  #search = new Search();
  #plot = el("div");
  #names = el("section", { id: "entries" });
  #attributes = el("section", { id: "attributes" });
  element = el("div", {}, this.#title, this.#filter, this.#search.element, this.#names, this.#plot, this.#attributes);
  /** @type {Visit | undefined} */
  #visit;

  /** @param {Visit} visit */
  async show(visit) {
    const { path, folder } = visit;
    this.#visit = visit;
    fill(this.#title, nameOf(path));
    fill(this.#plot, defaultPlot(path, folder));
    fill(this.#attributes, ...attributesOf(folder));
    this.#filter.value = here().settings.q ?? "";
    this.#filter.placeholder = folder.role === "group" ? "Search this group, and the datasets of its file" : "Filter by name";
    this.#filter.hidden = folder.role !== "group" && (folder.role !== "source" || folder.count > MOST_FILTERED);
    await this.#list();
    visit.laidOut();
  }

  async #list() {
    const [visit, query] = [this.#visit, this.#filter.hidden ? "" : this.#filter.value.trim()];
    if (!visit) return;
    const { reader, path, folder } = visit;
    const inventory = async () => {
      const { path: top = path } = (await containerOf(reader, path)) ?? {};
      return { top, ...(await fileInventory(reader, top)) };
    };
    const isLatest = () => query === this.#filter.value.trim() || this.#filter.hidden;
    await Promise.all([
      attempt(this.#names, () => pageOfNames(visit, query).then((page) => (isLatest() ? page : [...this.#names.children]))),
      folder.role === "group" && this.#search.show(visit, inventory),
    ]);
  }
}
