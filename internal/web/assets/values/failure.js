// Why a view has no picture, and the paths that would have one.

/** @import { Child } from "../base/dom.js" */
/** @import { View } from "./view.js" */
import { edit } from "../base/address.js";
import { attempt, failureOf } from "../base/attempt.js";
import { records } from "../base/csv.js";
import { button, el, fill, message, quiet } from "../base/dom.js";
import { countOf } from "../base/numbers.js";
import { isSelector, viewBefore } from "../base/path.js";
import { ifPresent, Refusal } from "../base/reader.js";
import { counted } from "../base/words.js";
import { chain } from "../chain/chain.js";
import { TooLarge } from "./picture.js";
import { withPartial } from "./trains.js";

/** Up to this size, a view is searched for its bad trains without being asked. */
const SEARCHED_BYTES = 256e6;
const MOST_NAMED = 20;
const LONGEST_NAME = 255;
const MOST_SELECTORS = 50;

/**
 * Finds the selector after which nothing is left.
 * @param {View} view
 */
export async function whyEmpty({ reader, path, isKey, info }) {
  const isEmpty = async (/** @type {number} */ index) => {
    // Before a `@stack` or a `@join`, there is no such view.
    const { shape } = (await ifPresent(reader.json([...viewBefore(path, index), "info.json"]))) ?? { shape: [0] };
    return shape !== null && countOf(shape) === 0;
  };
  for (const index of [...path.keys()].filter((i) => isSelector(path[i])).reverse()) {
    if (await isEmpty(index)) continue;
    chain.blame(index);
    const change = button(`Edit ${path[index]}`, () => chain.edit(index), { id: "edit-blamed" });
    const remove = button("Remove it", () => edit(path.toSpliced(index, 1)), { id: "remove-blamed" });
    return message("notice", `This view is empty: ${path[index]} leaves nothing.`, change, remove);
  }
  if (info.incomplete) return message("notice", "Nothing of this key is left.");
  return message("notice", isKey ? "This key has no values in any train." : "This dataset has no values: an axis has the length 0.");
}

/**
 * As many `@without` as the length of a name calls for.
 * @param {Record<string, string>[]} stretches
 */
function withoutSelectors(stretches) {
  /** @type {string[]} */
  const selectors = [];
  for (const { first_train_id: first, last_train_id: last } of stretches) {
    const item = first === last ? first : `${first}:${BigInt(last) + 1n}`;
    if (selectors.length > 0 && `${selectors.at(-1)},${item}`.length <= LONGEST_NAME) selectors[selectors.length - 1] += `,${item}`;
    else selectors.push(`@without=${item}`);
  }
  return selectors;
}

/**
 * @param {View} view
 * @param {HTMLElement | undefined} superseded a message on only the first of them
 * @returns {Promise<Child[]>}
 */
async function badTrains({ reader, path }, superseded) {
  const stretches = records(await reader.csv([...path, "unreadable.csv"]));
  if (stretches.length === 0) return [quiet("Each train of this key reads on its own.")];
  superseded?.remove();
  const count = stretches.reduce((sum, { trains }) => sum + Number(trains), 0);
  const lines = stretches.slice(0, MOST_NAMED).map(({ first_train_id: first, last_train_id: last, cause }, i) => {
    const trains = first === last ? `Train ${first}` : `Trains ${first} to ${last}`;
    return i === 0 || cause !== stretches[i - 1].cause ? `${trains}: ${cause}` : trains;
  });
  const selectors = withoutSelectors(stretches);
  const without = button(`Show it without ${count > 1 ? "them" : "that train"}`, () => edit([...path, ...selectors]), { id: "without" });
  const text = [`${counted(count, "train")} cannot be read.`, ...lines, ...(stretches.length > MOST_NAMED ? ["…"] : [])].join("\n");
  return [message("problem", text, selectors.length <= MOST_SELECTORS && without)];
}

/**
 * Fills an element with the cause of a failure and, for damage in a key, with the trains that have it.
 * @param {HTMLElement} place
 * @param {View} view
 * @param {unknown} error
 * @param {boolean} readsAll the picture needs every train, so that it costs no more to search them
 */
export async function explain(place, view, error, readsAll) {
  const { path, info, isKey } = view;
  if (error instanceof TooLarge) {
    const ways = error.ways.map(([label, selectors]) => button(label, () => edit([...path, ...selectors])));
    return fill(place, message("notice", error.message, ...ways));
  }
  const isDamage = error instanceof Refusal && error.status === 500;
  const isLoss = isDamage && error.message.includes("@partial") && !path.includes("@partial");
  const partial = isLoss && button("Show what is left, with @partial", () => edit(withPartial(path)), { id: "partial" });
  const trains = el("div", { id: "bad-trains" });
  const failure = failureOf(error, partial);
  fill(place, failure, trains);
  if (!isDamage || !isKey) return;
  const search = () => attempt(trains, () => badTrains(view, isLoss ? undefined : failure));
  if (readsAll || (info.nbytes ?? 0) <= SEARCHED_BYTES) return search();
  const [selector] = /@without=[\d:,]+/.exec(error.message) ?? [];
  const without = selector && button(`Show it with ${selector}`, () => edit([...path, selector]), { id: "without" });
  const find = button("Find all trains that cannot be read", search, { id: "find-bad" });
  fill(trains, message("notice", "The other trains are not yet checked.", without, find));
}
