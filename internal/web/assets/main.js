// Shows the page for the folder that the URL names.

/** @import { Move } from "./base/address.js" */
/** @import { Page } from "./pages/page.js" */
import { here, rootName, start } from "./base/address.js";
import { el, fill } from "./base/dom.js";
import { isSelector, namesIn, titleOf } from "./base/path.js";
import { progressPanel } from "./base/progress.js";
import { Left, Reader } from "./base/reader.js";
import { chain } from "./chain/chain.js";
import { brokenPage } from "./pages/broken.js";
import { DirectoryPage } from "./pages/directory.js";
import { MembersPage } from "./pages/members.js";
import { RunPage } from "./pages/run.js";
import { ValuesPage } from "./values/page.js";

const PAGES = {
  directory: DirectoryPage,
  run: RunPage,
  source: MembersPage,
  group: MembersPage,
  other: MembersPage,
  key: ValuesPage,
  dataset: ValuesPage,
};

const main = document.querySelector("main") ?? el("main");
/** @type {Reader | undefined} */
let lastReader;
/** @type {{ page: Page, subject: string } | undefined} */
let shown;

/**
 * A page stays while only selectors change, and with it the focus and the scroll position.
 * @param {Reader} reader
 * @param {Move} move
 */
async function showFolder(reader, move) {
  const { path } = here();
  if (shown?.page instanceof ValuesPage && move.reuse) reader.text([...path, "info.json"]).catch(() => {}); // saves a step one round trip
  const folder = await reader.folder(path, { selectors: true });
  const subject = [folder.role, ...namesIn(path)].join("/");
  if (shown?.subject !== subject) {
    shown = { page: new PAGES[folder.role](), subject };
    fill(main, shown.page.element);
    scrollTo(0, 0);
  }
  await shown.page.show({ reader, path, folder, laidOut: () => move.scroll !== undefined && scrollTo(0, move.scroll) });
}

/** @param {Move} move */
async function show(move) {
  lastReader?.leave();
  const reader = new Reader(move.reuse ? lastReader : undefined);
  lastReader = reader;
  const { path } = here();
  document.title = titleOf(path, rootName);
  chain.show(path);
  main.ariaBusy = "true";
  try {
    await showFolder(reader, move);
  } catch (error) {
    const children = error instanceof Left ? [] : await brokenPage(reader, path, error);
    if (reader === lastReader) {
      shown = undefined;
      fill(main, ...children);
    }
  }
  if (reader === lastReader) main.ariaBusy = "false";
}

document.body.prepend(chain.element);
document.body.append(progressPanel);

// The server sends the viewer for a file that it cannot read too. Its cause then stays, under the chain of its folder.
const isFailedFile = () => !location.pathname.endsWith("/") && !isSelector(here().path.at(-1) ?? "@");
const fileCause = isFailedFile() ? [...main.children] : [];
start(async (move) => {
  if (!isFailedFile()) return show(move);
  if (fileCause.length === 0) return location.reload();
  lastReader?.leave();
  shown = undefined;
  chain.show(here().path.slice(0, -1));
  fill(main, ...fileCause);
  main.ariaBusy = "false";
});
