/** Carries Start again to every canvas in the tab, so that nothing is left for the next pupil. */
import { TabStorage, framesIn } from "./storage.js";

const MESSAGE = "sketchless: start again";
const SERVER = new URL(import.meta.url).origin;

/** Fires "reset" when every canvas in this page must start again. */
export const pageEvents = new EventTarget();

/** How many times this page has started again. A detached canvas gets no reset, so it compares this number. */
export let resetCount = 0;

/** @returns {void} */
export function resetPage() {
  resetCount++;
  pageEvents.dispatchEvent(new Event("reset"));
}

/** @returns {void} */
function startAgainHere() {
  resetPage();
  TabStorage.clearAll();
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
  const isTrusted = (origin !== "null" && [SERVER, location.origin].includes(origin)) || source === window.parent || source === window.top;
  if (data === MESSAGE && isTrusted) startAgainHere();
});
