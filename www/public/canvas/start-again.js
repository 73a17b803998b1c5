/** Carries Start again to every canvas in the tab, so that nothing is left for the next pupil. */
import { Memory, framesIn } from "./memory.js";

const MESSAGE = "sketchless: start again";
const SERVER = new URL(import.meta.url).origin;

/** @type {Set<() => void>} */
const resets = new Set();

/** How many times this page has started again. A canvas that is out of the page checks this. */
export let starts = 0;

/**
 * @param {() => void} reset
 * @param {AbortSignal} signal
 * @returns {void}
 */
export function onStartAgain(reset, signal) {
  resets.add(reset);
  signal.addEventListener("abort", () => resets.delete(reset));
}

/** @returns {void} */
export function resetPage() {
  starts++;
  for (const reset of resets) reset();
}

/** @returns {void} */
function startAgainHere() {
  resetPage();
  Memory.forgetAll();
}

/** @returns {void} */
export function startAgainEverywhere() {
  startAgainHere();
  /** @type {(frame: Window) => void} */
  const tell = (frame) => {
    if (frame !== window) frame.postMessage(MESSAGE, "*");
    framesIn(frame).forEach(tell);
  };
  tell(window.top ?? window);
}

addEventListener("message", ({ data, origin, source }) => {
  // Another site's frame, such as an advertisement, must not wipe a drawing.
  const isTrusted = [SERVER, location.origin].includes(origin) || source === window.parent || source === window.top;
  if (data === MESSAGE && isTrusted) startAgainHere();
});
