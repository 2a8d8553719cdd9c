// Shows how far slow reads have come, and lets the user stop them.

import { fileURL } from "./address.js";
import { button, delay, el, fill } from "./dom.js";
import { decodePath } from "./path.js";
import { sizeText } from "./words.js";

/** @typedef {{ url: string, done: number, total: number, stop: () => void }} Transfer */
/** @typedef {{ name: string, done: number, total: number, waiting: boolean }} Pass */

const POLL_MS = 400;
const MOST_SHOWN = 3;

/** @type {Map<Transfer, number>} when each began */
const transfers = new Map();
const lines = el("div");
const stop = () => {
  for (const transfer of transfers.keys()) transfer.stop();
};
export const progressPanel = el("div", { id: "progress", hidden: true }, lines, button("Stop", stop, { id: "stop" }));
let isPolling = false;

/**
 * Watches a transfer until the function that it returns is called.
 * @param {Transfer} transfer
 */
export function watch(transfer) {
  transfers.set(transfer, performance.now());
  if (!isPolling) poll();
  return () => {
    transfers.delete(transfer);
    if (slowTransfers().length === 0) progressPanel.hidden = true;
  };
}

const slowTransfers = () => [...transfers].filter(([, began]) => performance.now() - began >= POLL_MS).map(([transfer]) => transfer);

async function poll() {
  isPolling = true;
  do {
    await delay(POLL_MS);
    const passes = slowTransfers().length > 0 ? await readPasses() : [];
    const slow = slowTransfers();
    progressPanel.hidden = slow.length === 0;
    fill(lines, ...(passes.length > 0 ? passes.map(passLine) : slow.map(transferLine)).slice(0, MOST_SHOWN));
  } while (transfers.size > 0);
  isPolling = false;
}

/** @returns {Promise<Pass[]>} */
async function readPasses() {
  try {
    const response = await fetch(fileURL([".runfs", "status.json"]), { signal: AbortSignal.timeout(5 * POLL_MS) });
    return (await response.json()).passes.filter((/** @type {Pass} */ pass) => pass.total > 0 || pass.waiting);
  } catch {
    return []; // the transfers then speak for themselves
  }
}

/** @param {Pass} pass */
function passLine({ name, done, total, waiting }) {
  return line(name, waiting ? "waits for memory" : `${Math.floor((100 * done) / total)}%`, waiting ? 0 : done / total);
}

/** @param {Transfer} transfer */
function transferLine({ url, done, total }) {
  const name = decodePath(new URL(url).pathname).at(-1) ?? "";
  return line(`Reading ${name}`, done ? `${sizeText(done)} of ${sizeText(total)}` : "", done ? done / total : undefined);
}

/**
 * @param {string} name
 * @param {string} state
 * @param {number | undefined} value
 */
const line = (name, state, value) =>
  el("label", {}, el("span", {}, name), el("b", {}, state), el("progress", value === undefined ? {} : { value }));
