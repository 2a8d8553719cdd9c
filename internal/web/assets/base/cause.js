/**
 * An error's message from where it names a step. What comes before only repeats the path.
 * @param {unknown} error
 * @param {string} step
 */
export function causeAt(error, step) {
  const text = error instanceof Error ? error.message : String(error);
  const [own, repeated] = [text.indexOf(`${step}: `), text.indexOf(`${step}: ${step}`)];
  return !step || own < 0 ? text : text.slice(repeated < 0 ? own : repeated + step.length + 2);
}
