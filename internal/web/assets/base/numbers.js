// NumPy's numbers: for drawing as doubles, and as text with every digit.

/**
 * @typedef {object} Numbers
 * @property {ArrayLike<number>} plain of complex numbers, their magnitudes
 * @property {(index: number) => string} text
 */

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayLike<number>>} */
const ARRAYS = {
  b1: Uint8Array,
  u1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  i1: Int8Array,
  i2: Int16Array,
  i4: Int32Array,
  f4: Float32Array,
  f8: Float64Array,
};

/** @param {string} dtype */
export const isReal = (dtype) => /^[<|][biuf]\d$/.test(dtype);

/** @param {string} dtype */
export const isNumber = (dtype) => isReal(dtype) || /^<c\d+$/.test(dtype);

/** @param {string} dtype */
export const bytesOf = (dtype) => Number(dtype.slice(2));

/** @param {readonly number[]} shape */
export const countOf = (shape) => shape.reduce((product, length) => product * length, 1);

/** @param {number} x */
export function doubleText(x) {
  if (!Number.isFinite(x)) return Number.isNaN(x) ? "nan" : x > 0 ? "inf" : "-inf";
  return x !== 0 && (Math.abs(x) >= 1e9 || Math.abs(x) < 1e-4) && !Number.isSafeInteger(x) ? x.toExponential() : String(x);
}

/**
 * The fewest digits that read back as the same float32.
 * @param {number} x
 */
function floatText(x) {
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(x.toPrecision(digits));
    // Zeros in place of an integer's last digits would look exact.
    if (Math.fround(short) === x) return Number.isInteger(short) && short !== x ? short.toExponential() : doubleText(short);
  }
  return doubleText(x);
}

/**
 * A number in about eight letters, with no zeros that stand for other digits.
 * @param {number} x
 */
export function shortText(x) {
  const text = String(Number.isInteger(x) ? x : Number(x.toPrecision(4)));
  return text.length > 8 || (Math.abs(x) >= 1e4 && !Number.isInteger(x)) ? x.toExponential(2) : text;
}

/** @param {number} bits */
function halfOf(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/**
 * @param {string} dtype one that isNumber
 * @param {ArrayBuffer} bytes
 * @returns {Numbers}
 */
export function decode(dtype, bytes) {
  const code = dtype.slice(1);
  if (code === "i8" || code === "u8") {
    const whole = code === "i8" ? new BigInt64Array(bytes) : new BigUint64Array(bytes);
    return { plain: new Float64Array(whole.length).map((_, i) => Number(whole[i])), text: (i) => String(whole[i]) };
  }
  if (code[0] === "c") {
    const { plain, text } = decode(`<f${bytesOf(dtype) / 2}`, bytes);
    return {
      plain: new Float64Array(plain.length / 2).map((_, i) => Math.hypot(plain[2 * i], plain[2 * i + 1])),
      text: (i) => `${text(2 * i)}${plain[2 * i + 1] < 0 ? "" : "+"}${text(2 * i + 1)}j`,
    };
  }
  const plain = code === "f2" ? Float32Array.from(new Uint16Array(bytes), halfOf) : new ARRAYS[code](bytes);
  return { plain, text: (i) => (plain instanceof Float32Array ? floatText : doubleText)(plain[i]) };
}

/**
 * A column of a CSV. What is no number is NaN.
 * @param {string[]} cells
 * @returns {Numbers}
 */
export function fromCells(cells) {
  const number = (/** @type {string} */ cell) => (cell.trim() === "" ? Number.NaN : Number(cell.replace(/^(-?)inf$/, "$1Infinity")));
  return { plain: Float64Array.from(cells, number), text: (i) => cells[i] || "none" };
}

/**
 * The first index below length for which holds is true, given that it stays true from there on.
 * @param {number} length
 * @param {(index: number) => boolean} holds
 */
export function search(length, holds) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
