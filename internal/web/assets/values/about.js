// The facts of a view, its downloads, and the lines of code that read it.

/** @import { Path } from "../base/path.js" */
/** @import { View } from "./view.js" */
import { rootName } from "../base/address.js";
import { button, el, factList, heading, quiet } from "../base/dom.js";
import { downloadName, encodePath, isSelector } from "../base/path.js";
import { counted, shapeText, sizeText, typeText, withUnits } from "../base/words.js";
import { fileLink, folderLink } from "../pages/page.js";
import { filesOf } from "./view.js";

/** @type {Record<string, string>} the formats that are one file, then those that are folders */
const FILES = {
  npy: "data.npy",
  csv: "data.csv",
  h5: "data.h5",
  multitiff: "data.tif",
  mat: "data.mat",
  json: "data.json",
  raw: "data.raw",
};
/** @type {Record<string, string>} */
const FOLDERS = { zarr: "data.zarr", tiff: "frames", cbf: "cbf" };

/** @param {View} view */
export function factsOf({ info }) {
  return factList([
    ["Source", info.source],
    ["Key", info.key],
    ["Shape", info.shape && shapeText(info.shape)],
    ["Type", info.dtype && typeText(info.dtype)],
    ["Units", info.units ? withUnits(info.units, info.units_name) : info.units_name],
    ["Size", typeof info.nbytes === "number" && sizeText(info.nbytes)],
    ["Marked", info.marked],
  ]);
}

/**
 * What a dataset takes in its file, which for a sparse one is far less than its size.
 * @param {View} view
 */
export async function storedFact({ reader, path, isKey }) {
  const whole = path.slice(0, path.findLastIndex((step) => !isSelector(step)) + 1);
  /** @type {{ stored_size: number, chunks_stored?: number }[]} */
  const files = isKey ? [] : await reader.json([...whole, "chunks", "stats.json"]).catch(() => []);
  if (files.length !== 1) return [];
  const [{ stored_size: size, chunks_stored: chunks }] = files;
  const text = sizeText(size) + (typeof chunks === "number" ? ` in ${counted(chunks, "chunk")}` : "");
  return [factList([["Stored", whole.length < path.length ? `${text}, without selectors` : text]])];
}

/**
 * @param {View} view
 * @param {string} mode
 */
export function downloadsOf(view, mode) {
  const { path, info } = view;
  const { table, array } = filesOf(view, mode);
  /** @type {(file: Path, text?: string) => HTMLElement} */
  const link = (file, text = file.at(-1)) => Object.assign(fileLink(path, file, text, "button"), { id: `get-${file.at(-1)}` });
  const offered = (/** @type {Record<string, string>} */ names) =>
    Object.keys(names).flatMap((name) => (info.formats?.includes(name) ? [names[name]] : []));
  const values = [
    ...offered(FILES).map((file) => link([file], file.replace("data.", ""))),
    ...offered(FOLDERS).map((name) => folderLink([...path, name], `${name.replace("data.", "")}/`, "button")),
  ];
  if (values.length === 0) return [];
  const statistics = array.length > 1 ? [array, ["stats", `${mode}.h5`]] : [];
  const shown = table && el("p", { className: "row" }, ...[table, ...statistics].map((file) => link(file)));
  return [
    heading("Download"),
    shown && quiet("What is shown"),
    shown,
    shown && quiet(view.isGrouped ? "Every entry, not grouped" : "Every entry"),
    el("p", { className: "row" }, ...values),
  ];
}

/**
 * @param {string} id
 * @param {string} code
 */
function snippet(id, code) {
  const text = el("pre", { id }, code);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(text); // which is all that can be done without HTTPS or loopback
    await navigator.clipboard?.writeText(code);
  });
  return el("div", { className: "snippet" }, text, Object.assign(copy, { id: `copy-${id}` }));
}

/**
 * An encoded path has no quotes. The token is never an argument, since other users see those.
 * @param {View} view
 * @param {string} mode
 */
export function codeOf(view, mode) {
  if (!view.info.formats?.includes("npy")) return [];
  const { array } = filesOf(view, mode);
  const { scriptRoot, needsToken } = document.body.dataset;
  const url = scriptRoot + encodePath([...view.path, ...array]);
  const isOpen = needsToken === undefined;
  const python = [
    `import ${isOpen ? "io" : "getpass, io, os"}, urllib.request as web, numpy as np`,
    `url = "${url}"`,
    ...(isOpen ? [] : ['token = os.environ.get("RUNFS_TOKEN") or getpass.getpass("Token: ")']),
    `data = np.load(io.BytesIO(web.urlopen(${isOpen ? "url" : 'web.Request(url, headers={"Authorization": "Bearer " + token})'}).read()))`,
  ];
  const name = downloadName([...view.path, ...array.slice(0, -1)], rootName, array.at(-1) ?? "");
  const curl = `${isOpen ? "curl" : 'echo "Authorization: Bearer $RUNFS_TOKEN" | curl -H @-'} -f -o '${name}' '${url}'`;
  const token = el(
    "p",
    { className: "quiet", id: "token" },
    "These need the token: what follows ",
    el("code", {}, "?token="),
    " in the URL that runfs printed, or the RUNFS_TOKEN that it was started with. Python asks for it. For curl, first run ",
    el("code", { id: "set-token" }, "read -rs RUNFS_TOKEN; export RUNFS_TOKEN"),
    ", paste it, and press Enter.",
  );
  return [heading("Read it from a program"), !isOpen && token, snippet("python", python.join("\n")), snippet("curl", curl)];
}
