// The URL, which is the viewer's whole state: a path of the tree, and in the query how it is shown.

/** @import { Path } from "./path.js" */
import { decodePath, encodePath } from "./path.js";

/** @typedef {Readonly<Record<string, string | undefined>>} Settings */
/** @typedef {{ path: Path, settings: Settings }} Place */
/**
 * @typedef {object} Move
 * @property {boolean} [merge] it continues a drag, and so takes no entry in the history
 * @property {boolean} [reuse] what was read for the last place is still good
 * @property {number} [scroll] where the page was when it was left
 */

// Browsers refuse more than about 20 changes of the URL a second.
const WRITE_INTERVAL_MS = 100;

const root = new URL(document.body.dataset.root ?? "./", location.href);
export const rootName = document.body.dataset.title ?? "";

/** @param {Path} path */
export const fileURL = (path) => root.href + encodePath(path);

/**
 * @param {Path} path
 * @param {Settings} settings
 */
export function folderURL(path, settings = {}) {
  const given = Object.entries(settings).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const query = new URLSearchParams(given).toString().replaceAll("%2C", ",");
  return fileURL(path) + (path.length > 0 ? "/" : "") + (query && `?${query}`);
}

/** @param {URL | Location | HTMLAnchorElement} url */
const placeOf = (url) => ({
  path: decodePath(url.pathname.slice(root.pathname.length)),
  settings: Object.fromEntries(new URLSearchParams(url.search)),
});

/** @type {Place} */
let place = placeOf(location);
/** @type {(move: Move) => Promise<void>} */
let show = async () => {};
let pendingWrite = 0;

export const here = () => place;

function write() {
  clearTimeout(pendingWrite);
  pendingWrite = 0;
  history.replaceState({ scroll: scrollY }, "", folderURL(place.path, place.settings));
}

function writeSoon() {
  pendingWrite ||= setTimeout(write, WRITE_INTERVAL_MS);
}

/**
 * Resolves once the place is shown, or left.
 * @param {Path} path
 * @param {Settings} settings
 * @param {Move} move
 */
export function go(path, settings = {}, move = {}) {
  if (move.merge) writeSoon();
  else if (folderURL(path, settings) !== folderURL(place.path, place.settings)) {
    if (pendingWrite) write();
    history.pushState({ scroll: scrollY }, "", folderURL(path, settings));
  }
  place = { path, settings };
  return show(move);
}

/**
 * Goes to other selectors on the same data, where a range or a zoom would no longer fit.
 * @param {Path} path
 */
export function edit(path) {
  const { show, scale, colours, flip, errors, q, sort } = place.settings;
  return go(path, { show, scale, colours, flip, errors, q, sort });
}

/** @param {Settings} changes */
export const change = (changes) => go(place.path, { ...place.settings, ...changes }, { reuse: true });

/**
 * Records changes that the page already shows.
 * @param {Settings} changes
 */
export function record(changes) {
  place = { path: place.path, settings: { ...place.settings, ...changes } };
  writeSoon();
}

export const again = () => show({});

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const isPlain = event.button === 0 && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || event.defaultPrevented);
  if (!isPlain || !link?.href.startsWith(root.href) || !link.pathname.endsWith("/")) return;
  event.preventDefault();
  const { path, settings } = placeOf(link);
  go(path, settings);
}

/** @param {typeof show} showPlace */
export function start(showPlace) {
  show = showPlace;
  history.scrollRestoration = "manual";
  document.addEventListener("click", followLink);
  addEventListener("scroll", () => location.pathname.endsWith("/") && writeSoon(), { passive: true });
  addEventListener("popstate", (event) => {
    clearTimeout(pendingWrite);
    pendingWrite = 0;
    place = placeOf(location);
    show({ scroll: event.state?.scroll ?? 0 });
  });
  show({ scroll: history.state?.scroll });
}
