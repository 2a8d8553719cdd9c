// Turns a mouse or fingers on an element into zooming, panning and boxes. Points are in its unit square.

/** @typedef {[number, number]} Point */
/**
 * @typedef {object} Gestures
 * @property {(point: Point | undefined) => void} hover
 * @property {(from: Point, to: Point, factor: number) => boolean} move takes one point to another and magnifies; false if nothing changed
 * @property {(from: Point, to: Point | undefined, isDone: boolean) => void} box which has no second corner once it is given up
 * @property {() => boolean} drawsBoxes
 * @property {() => void} reset
 */

/** A shorter drag is a click. */
const LEAST_DRAG_PX = 4;

/**
 * @param {HTMLElement} area
 * @param {Gestures} on
 */
export function listen(area, on) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {Point | undefined} */
  let corner;

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = area.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  /** @type {(a: Point, b: Point) => number} */
  const distance = (a, b) => Math.hypot((a[0] - b[0]) * area.clientWidth, (a[1] - b[1]) * area.clientHeight);
  /** @type {(a: Point, b: Point) => Point} */
  const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

  function giveUpBox() {
    if (corner) on.box(corner, undefined, false);
    corner = undefined;
  }

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    area.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    giveUpBox();
    if (pointers.size === 1 && on.drawsBoxes() !== event.shiftKey) corner = pointOf(event);
    on.hover(pointOf(event));
  });
  area.addEventListener("pointermove", (event) => {
    const [before, now] = [pointers.get(event.pointerId), pointOf(event)];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (before) pointers.set(event.pointerId, now);
    if (corner) on.box(corner, now, false);
    else if (before && other) on.move(middle(before, other), middle(now, other), distance(now, other) / distance(before, other));
    else if (before) on.move(before, now, 1);
    on.hover(now);
  });
  area.addEventListener("pointerup", (event) => {
    pointers.delete(event.pointerId);
    if (corner && distance(corner, pointOf(event)) >= LEAST_DRAG_PX) on.box(corner, pointOf(event), true);
    giveUpBox();
  });
  area.addEventListener("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    giveUpBox();
  });
  // A finger leaves as it lifts, and its value should stay.
  area.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && on.hover(undefined));
  area.addEventListener("dblclick", on.reset);
  document.addEventListener("keydown", (event) => event.key === "Escape" && giveUpBox());
  area.addEventListener(
    "wheel",
    (event) => {
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      // With nothing left to zoom out of, the page scrolls.
      if (on.move(pointOf(event), pointOf(event), Math.exp(-pixels / (event.ctrlKey ? 100 : 400)))) event.preventDefault();
    },
    { passive: false },
  );
}
