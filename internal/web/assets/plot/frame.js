// Draws the axes and the colour bar around a scene.

/** @import { Box, Edge, Scene } from "./painter.js" */
import { LEVELS } from "./colours.js";
import { toUnit } from "./span.js";

const [LINE_PX, TICK_PX, BAR_PX, GAP_PX] = [16, 4, 12, 10];
const TICK_SPACE_PX = 56;
const BOTTOM_AXIS_PX = 2 * LINE_PX + 2 * TICK_PX;
/** On a narrower canvas, the colour bar lies under the picture. */
const NARROW_PX = 480;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{ text: string }[]} ticks
 */
const widest = (context, ticks) => Math.ceil(Math.max(0, ...ticks.map(({ text }) => context.measureText(text).width)));

/**
 * Where the values go on a canvas of that size. Margins grow in steps, so that the picture stays put from frame to frame.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {number} width
 * @param {number} height
 * @param {number | undefined} aspect
 * @returns {Box}
 */
export function boxFor(context, { y, bar }, width, height, aspect) {
  const labels = (/** @type {Edge} */ edge, least = 0) =>
    Math.max(least, 8 * Math.ceil(widest(context, edge.ticks(height / TICK_SPACE_PX)) / 8));
  const left = LINE_PX + labels(y, 24) + 2 * TICK_PX + 2;
  const right = bar && width >= NARROW_PX ? GAP_PX + BAR_PX + 2 * TICK_PX + labels(bar, 40) + LINE_PX : GAP_PX;
  const bottom = BOTTOM_AXIS_PX + (bar && width < NARROW_PX ? BAR_PX + BOTTOM_AXIS_PX : 0);
  const [roomX, roomY] = [Math.max(1, width - left - right), Math.max(1, height - GAP_PX - bottom)];
  const [across, down] = (aspect ? [Math.min(roomX, roomY * aspect), Math.min(roomY, roomX / aspect)] : [roomX, roomY]).map(Math.ceil);
  return { left: left + Math.floor((roomX - across) / 2), top: GAP_PX + Math.floor((roomY - down) / 2), width: across, height: down };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Edge} edge
 * @param {Box} box
 * @param {number} x of the line that the ticks stand on
 * @param {number} side -1 for labels on its left, 1 for its right
 * @param {string} [gridColour]
 */
function drawUpright(context, { span, title, ticks }, box, x, side, gridColour) {
  const all = ticks(Math.max(2, box.height / TICK_SPACE_PX));
  Object.assign(context, { textAlign: side < 0 ? "right" : "left", textBaseline: "middle" });
  for (const { at, text } of all) {
    const y = Math.round(box.top + box.height * toUnit(span)(at));
    context.fillRect(x, y, side * TICK_PX, 1);
    context.fillText(text, x + side * (TICK_PX + 3), y);
    if (gridColour) drawGridLine(context, gridColour, [box.left, y, box.width, 1]);
  }
  context.save();
  context.translate(x + side * (2 * TICK_PX + widest(context, all) + LINE_PX / 2 + 1), box.top + box.height / 2);
  context.rotate(-Math.PI / 2);
  context.textAlign = "center";
  context.fillText(title, 0, 0, Math.max(box.height, 200));
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} colour
 * @param {[number, number, number, number]} line
 */
function drawGridLine(context, colour, line) {
  context.save();
  context.fillStyle = colour;
  context.fillRect(...line);
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Edge} edge
 * @param {Box} box
 * @param {string} [gridColour]
 */
function drawBottom(context, { span, title, ticks }, box, gridColour) {
  const bottom = box.top + box.height;
  const space = Math.max(TICK_SPACE_PX, widest(context, ticks(box.width / TICK_SPACE_PX)) + LINE_PX);
  Object.assign(context, { textAlign: "center", textBaseline: "top" });
  for (const { at, text } of ticks(Math.max(2, box.width / space))) {
    const x = Math.round(box.left + box.width * toUnit(span)(at));
    context.fillRect(x, bottom, 1, TICK_PX);
    const fits = x + context.measureText(text).width / 2 <= context.canvas.clientWidth;
    if (fits) context.fillText(text, x, bottom + TICK_PX + 3);
    if (gridColour) drawGridLine(context, gridColour, [x, box.top, 1, box.height]);
  }
  context.fillText(title, box.left + box.width / 2, bottom + 2 * TICK_PX + LINE_PX, Math.max(box.width, 200));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {NonNullable<Scene["bar"]>} bar
 * @param {Box} box of the picture
 */
function drawBar(context, bar, box) {
  const isUnder = context.canvas.clientWidth < NARROW_PX;
  const [right, bottom] = [box.left + box.width, box.top + box.height];
  const own = isUnder ? { ...box, top: bottom + BOTTOM_AXIS_PX, height: BAR_PX } : { ...box, left: right + GAP_PX, width: BAR_PX };
  if (isUnder) drawBottom(context, bar, own);
  else drawUpright(context, { ...bar, span: { ...bar.span, reversed: true } }, box, own.left + BAR_PX, 1);
  const gradient = context.createLinearGradient(box.left, bottom, isUnder ? right : box.left, isUnder ? bottom : box.top);
  for (let level = 0; level < LEVELS; level += 5) {
    gradient.addColorStop(level / (LEVELS - 1), `rgb(${bar.colours.slice(4 * level, 4 * level + 3).join(" ")})`);
  }
  context.fillStyle = gradient;
  context.fillRect(own.left, own.top, own.width, own.height);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Box} box
 * @param {boolean} hasGrid
 */
export function drawScene(context, { x, y, bar, paint }, box, hasGrid) {
  const style = getComputedStyle(context.canvas);
  const [text, line, ink] = ["--quiet", "--line", "--link"].map((name) => style.getPropertyValue(name));
  const grid = hasGrid ? style.getPropertyValue("--panel") : undefined;
  context.fillStyle = text;
  drawBottom(context, x, box, grid);
  drawUpright(context, y, box, box.left, -1, grid);
  if (bar) drawBar(context, bar, box);
  context.strokeStyle = line;
  context.strokeRect(box.left - 0.5, box.top - 0.5, box.width + 1, box.height + 1);
  context.save();
  context.beginPath();
  context.rect(box.left, box.top, box.width, box.height);
  context.clip();
  paint(context, box, ink);
  Object.assign(context, { globalCompositeOperation: "destination-over", fillStyle: line });
  if (!hasGrid) context.fillRect(box.left, box.top, box.width, box.height); // which shows where an image has NaN
  context.restore();
}
