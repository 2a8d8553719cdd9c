// Colour maps, each from a few of its colours at even distances.

/** @type {Record<string, string>} */
const STOPS = {
  viridis: "440154 482878 3e4989 31688e 26828e 1f9e89 35b779 6ece58 b5de2b fde725",
  inferno: "000004 1b0c41 4a0c6b 781c6d a52c60 cf4446 ed6925 fb9b06 f7d13d fcffa4",
  grey: "000000 ffffff",
  "blue-red": "053061 2166ac 4393c3 92c5de d1e5f0 f7f7f7 fddbc7 f4a582 d6604d b2182b 67001f",
};

export const COLOUR_MAPS = Object.keys(STOPS);
export const LEVELS = 256;

/**
 * The red, green, blue and alpha bytes of each level.
 * @param {string | undefined} name
 */
export function colourMap(name = "") {
  const stops = STOPS[COLOUR_MAPS.includes(name) ? name : COLOUR_MAPS[0]].split(" ");
  const channel = (/** @type {number} */ stop, /** @type {number} */ i) => Number.parseInt(stops[stop].slice(2 * i, 2 * i + 2), 16);
  const bytes = new Uint8ClampedArray(4 * LEVELS).fill(255);
  for (let level = 0; level < LEVELS; level++) {
    const position = (level / (LEVELS - 1)) * (stops.length - 1);
    const stop = Math.min(Math.floor(position), stops.length - 2);
    for (const i of [0, 1, 2]) bytes[4 * level + i] = channel(stop, i) + (position - stop) * (channel(stop + 1, i) - channel(stop, i));
  }
  return bytes;
}
