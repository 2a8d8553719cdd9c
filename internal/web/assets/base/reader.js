// Reads the tree's files and folders. There is no other API.

/** @import { Path } from "./path.js" */
/** @import { Transfer } from "./progress.js" */
import { fileURL, folderURL } from "./address.js";
import { parseCSV } from "./csv.js";
import { bytesOf, countOf, decode } from "./numbers.js";
import { decodePath } from "./path.js";
import { watch } from "./progress.js";

/** @typedef {{ name: string, kind: string, href: string, size?: number, target?: string, error?: string }} Entry */
/** @typedef {{ name: string, needs_argument: boolean, form: string, help: string }} SelectorHelp */
/**
 * @typedef {object} Folder
 * @property {string} path through no symlink
 * @property {"directory" | "run" | "source" | "key" | "group" | "dataset" | "other"} role
 * @property {number} count
 * @property {Record<string, string>} xattrs
 * @property {Entry[]} entries
 * @property {SelectorHelp[]} [selectors]
 */
/** @typedef {{ path: Path, dtype: string, shape: number[], offset: number }} ArrayFile */

/** A larger body is read in pieces, which is slower but shows its progress. */
const SMALL_BYTES = 16e6;

/** The server's refusal, with its cause. The status is 0 if there was no answer. */
export class Refusal extends Error {
  /**
   * @param {string} cause
   * @param {number} status
   */
  constructor(cause, status) {
    super(cause);
    this.status = status;
  }
}

/** The user has pressed Stop. */
export class Stopped extends Error {}

/** Nobody wants the answer any more. */
export class Left extends Error {}

/**
 * What a promise gives, or undefined if the tree has no such thing.
 * @template T
 * @param {Promise<T>} promise
 */
export const ifPresent = (promise) => promise.catch((error) => (error.status === 404 ? undefined : Promise.reject(error)));

/**
 * @param {Response} response
 * @param {Transfer} transfer
 */
async function readBody(response, transfer) {
  transfer.total = Number(response.headers.get("Content-Length"));
  if (transfer.total <= SMALL_BYTES) return response.arrayBuffer();
  const pieces = [];
  const body = response.body?.getReader();
  for (let piece = await body?.read(); piece?.value; piece = await body?.read()) {
    pieces.push(piece.value);
    transfer.done += piece.value.length;
  }
  const bytes = new Uint8Array(transfer.done);
  let offset = 0;
  for (const piece of pieces) {
    bytes.set(piece, offset);
    offset += piece.length;
  }
  return bytes.buffer;
}

/**
 * Once a body has begun, the server can report damage only by breaking off, and in its log.
 * @param {string} url
 */
async function loggedCause(url) {
  const path = ` ${decodePath(url.slice(fileURL([]).length)).join("/")}: `;
  const log = await (await fetch(fileURL([".runfs", "errors.log"]))).text();
  const line = log.split("\n").findLast((line) => line.includes(path));
  return line?.slice(line.indexOf(path) + path.length) ?? "";
}

/** @param {ArrayBuffer} bytes */
const textOf = (bytes) => new TextDecoder().decode(bytes);

/** The reads for one showing of a place, which end together. It asks for nothing twice. */
export class Reader {
  #controller = new AbortController();
  /** @type {Map<string, Promise<ArrayBuffer>>} */
  #asked = new Map();
  /** @type {Map<string, ArrayBuffer>} */
  #answers = new Map();
  #earlier;

  /** @param {Reader} [earlier] one whose answers are still good */
  constructor(earlier) {
    this.#earlier = earlier ? earlier.#answers : undefined;
  }

  get signal() {
    return this.#controller.signal;
  }

  leave() {
    this.#controller.abort(new Left());
  }

  /**
   * @param {string} url
   * @param {string} range
   */
  async #fetch(url, range) {
    this.signal.throwIfAborted();
    const own = new AbortController();
    const leave = () => own.abort(this.signal.reason);
    this.signal.addEventListener("abort", leave);
    const transfer = { url, done: 0, total: 0, stop: () => own.abort(new Stopped("Stopped.")) };
    const unwatch = watch(transfer);
    try {
      const headers = { Accept: "application/json", ...(range && { Range: `bytes=${range}` }) };
      const response = await fetch(url, { headers, signal: own.signal, cache: "no-store" });
      const bytes = await readBody(response, transfer);
      if (response.ok) return bytes;
      const isOurs = response.headers.get("Content-Type") === "application/json";
      throw new Refusal(isOurs ? JSON.parse(textOf(bytes)).error : `${response.status} ${response.statusText}`, response.status);
    } catch (error) {
      own.signal.throwIfAborted();
      if (error instanceof Refusal) throw error;
      const cause = await loggedCause(url).catch(() => undefined);
      this.signal.throwIfAborted();
      if (cause !== undefined) throw new Refusal(cause || "The server broke off, and its log has no cause.", 500);
      throw new Refusal("The server does not answer. Are runfs and your tunnel still running?", 0);
    } finally {
      unwatch();
      this.signal.removeEventListener("abort", leave);
    }
  }

  /**
   * @param {string} url
   * @param {string} range
   */
  async #get(url, range = "") {
    const key = `${range} ${url}`;
    const earlier = this.#answers.get(key) ?? this.#earlier?.get(key);
    const asked = this.#asked.get(key) ?? (earlier ? Promise.resolve(earlier) : this.#fetch(url, range));
    this.#asked.set(key, asked);
    const bytes = await asked.finally(() => this.#asked.delete(key));
    this.#answers.set(key, bytes);
    this.signal.throwIfAborted();
    return bytes;
  }

  /** @param {Path} path */
  text = async (path) => textOf(await this.#get(fileURL(path)));

  /** @param {Path} path */
  json = async (path) => JSON.parse(await this.text(path));

  /** @param {Path} path */
  csv = async (path) => parseCSV(await this.text(path));

  /**
   * @param {Path} path
   * @param {number} start
   * @param {number} length
   */
  range = async (path, start, length) => (length > 0 ? this.#get(fileURL(path), `${start}-${start + length - 1}`) : new ArrayBuffer(0));

  /**
   * @param {Path} path
   * @param {{ start?: number, limit?: number, selectors?: boolean }} options
   * @returns {Promise<Folder>}
   */
  async folder(path, { start = 0, limit = 0, selectors = false } = {}) {
    return JSON.parse(textOf(await this.#get(`${folderURL(path)}?start=${start}&limit=${limit}${selectors ? "&selectors" : ""}`)));
  }

  /**
   * The header of a .npy file of numbers or text.
   * @param {Path} path
   * @returns {Promise<ArrayFile>}
   */
  async npy(path) {
    const usual = await this.range(path, 0, 128);
    const offset = 10 + new DataView(usual).getUint16(8, true);
    const header = textOf(offset > usual.byteLength ? await this.range(path, 0, offset) : usual.slice(0, offset));
    const lengths = /'shape': \((.*?)\)/.exec(header)?.[1].match(/\d+/g) ?? [];
    return { path, dtype: /'descr': '(.*?)'/.exec(header)?.[1] ?? "", shape: lengths.map(Number), offset };
  }

  /**
   * Some values of an array, in C order.
   * @param {ArrayFile} file
   */
  async numbers(file, first = 0, count = countOf(file.shape)) {
    const size = bytesOf(file.dtype);
    const bytes = await this.range(file.path, file.offset + first * size, count * size);
    if (bytes.byteLength !== count * size) throw new Refusal("The data changed while it was read.", 503);
    return decode(file.dtype, bytes);
  }

  /**
   * A .raw file of train IDs or of counts.
   * @param {Path} path
   */
  integers = async (path) => new BigUint64Array(await this.#get(fileURL(path)));
}

/**
 * Works through items a few at a time, which leaves the browser connections for what else it needs.
 * @template T
 * @param {readonly T[]} items
 * @param {(item: T) => Promise<unknown>} work
 */
export async function eachFew(items, work) {
  const left = items.values();
  const worker = async () => {
    for (const item of left) await work(item);
  };
  await Promise.all([worker(), worker(), worker()]);
}
