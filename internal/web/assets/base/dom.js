// Makes elements. Strings only ever become text.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

/**
 * Replaces an element's children. If one had the focus, its successor with the same ID gets it.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.id;
  parent.replaceChildren(...present(children));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * @param {string} text
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Partial<HTMLButtonElement>} properties
 */
export const button = (text, onclick, properties = {}) => el("button", { type: "button", onclick, ...properties }, text);

/** @param {Child[]} children */
export const quiet = (...children) => el("p", { className: "quiet" }, ...children);

/**
 * A message, with what can be done about it.
 * @param {"problem" | "notice"} kind
 * @param {string} text
 * @param {Child[]} actions
 */
export function message(kind, text, ...actions) {
  const row = present(actions).length > 0 && el("p", { className: "row" }, ...actions);
  return el("div", { className: kind, role: kind === "problem" ? "alert" : "status" }, el("p", {}, text), row);
}

/** @param {[string, Child][]} pairs those without a value are left out */
export function factList(pairs) {
  return el("dl", {}, ...pairs.flatMap(([name, value]) => (value ? [el("dt", {}, name), el("dd", {}, value)] : [])));
}

/** @param {string} title */
export const heading = (title) => el("h2", {}, title);

/** @param {number} milliseconds */
export const delay = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
