// What is known of the runs in a folder. The tab keeps it, since reading it opens every run.

/** @import { Path } from "../base/path.js" */
/** @import { Reader } from "../base/reader.js" */
import { folderURL } from "../base/address.js";
import { records } from "../base/csv.js";
import { Refusal } from "../base/reader.js";

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {number} [readAt] in milliseconds since 1970; absent until it is read
 * @property {boolean} [isOther] it is no run
 * @property {boolean} [isChecked] its problems.txt has been read
 * @property {string} [start]
 * @property {string} [trains]
 * @property {string} [sample]
 * @property {string} [type]
 * @property {string} [problem]
 */

const DAY_MS = 24 * 3600 * 1000;

/**
 * After a restart, the same URL may show other data.
 * @param {Path} folder
 */
const keyOf = (folder) => `${document.body.dataset.instance} ${folderURL(folder)}`;

/**
 * @param {Path} folder
 * @param {string[]} names
 * @returns {Run[]}
 */
export function recall(folder, names) {
  /** @type {Run[]} */
  let kept = [];
  try {
    kept = JSON.parse(sessionStorage.getItem(keyOf(folder)) ?? "[]");
  } catch {
    // Storage is switched off.
  }
  const byName = new Map(kept.map((run) => [run.name, run]));
  return names.map((name) => byName.get(name) ?? { name });
}

/**
 * @param {Path} folder
 * @param {Run[]} runs
 */
export function keep(folder, runs) {
  try {
    sessionStorage.setItem(keyOf(folder), JSON.stringify(runs));
  } catch {
    // Storage is switched off or full, and the runs are read again next time.
  }
}

/**
 * Those never read, those that failed, and those that may have grown since: young ones, and the last.
 * @param {Run[]} runs
 */
export const outdated = (runs) =>
  runs.filter(
    ({ readAt = 0, start, trains, isOther }, i) =>
      !(trains || isOther) || i === runs.length - 1 || readAt - Date.parse(`${start}Z`) < DAY_MS,
  );

/**
 * @param {Reader} reader
 * @param {Path} folder
 * @param {Run} run
 */
export async function read(reader, folder, run) {
  try {
    const [{ start, trains, sample, run_type, problem }] = records(await reader.csv([...folder, run.name, "run.csv"]));
    if (trains !== run.trains || !run.isChecked) Object.assign(run, { problem, isChecked: false });
    Object.assign(run, { start: start.split(".")[0], trains, sample, type: run_type, isOther: false });
  } catch (error) {
    if (!(error instanceof Refusal) || error.status === 0) throw error;
    Object.assign(run, { isOther: error.status === 404 || error.status === 501, problem: error.message });
  }
  run.readAt = Date.now();
}

/**
 * @param {Reader} reader
 * @param {Path} folder
 * @param {Run} run
 */
export async function check(reader, folder, run) {
  try {
    const [first = "", ...others] = (await reader.text([...folder, run.name, "problems.txt"])).split("\n").filter(Boolean);
    run.problem = others.length > 0 ? `${first} (and ${others.length} more)` : first;
  } catch (error) {
    if (!(error instanceof Refusal) || error.status === 0) throw error;
    run.problem = error.message;
  }
  run.isChecked = true;
}
