// Puts a failure in the place of what failed, so that it spoils nothing else.

/** @import { Child } from "./dom.js" */
import { again } from "./address.js";
import { button, fill, message } from "./dom.js";
import { Left, Refusal, Stopped } from "./reader.js";

/**
 * @param {unknown} error
 * @param {Child[]} actions
 */
export function failureOf(error, ...actions) {
  if (error instanceof Stopped) return message("notice", error.message, button("Go on", again, { id: "resume" }));
  if (!(error instanceof Refusal)) reportError(error);
  const mayPass = error instanceof Refusal && (error.status === 0 || error.status === 503);
  return message("problem", error instanceof Error ? error.message : String(error), ...actions, mayPass && button("Try again", again));
}

/**
 * Fills an element with what make gives, or with why it failed.
 * @param {Element} parent
 * @param {() => Promise<Child[]>} make
 */
export async function attempt(parent, make) {
  try {
    fill(parent, ...(await make()));
  } catch (error) {
    if (!(error instanceof Left)) fill(parent, failureOf(error));
  }
}
