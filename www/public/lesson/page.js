/** Starts the canvas of a lesson that stands alone. */
/** @import { FaceName, LessonSettings } from "../api.js" */
import { messageOf } from "../canvas/dom.js";
import { defineCanvas } from "../canvas/element.js";
import init from "../client.js";
import { lessonBackend } from "./backend.js";
import { embeddedBytes, embeddedJson, embeddedText } from "./embedded.js";
import { reportToCourse } from "./scorm.js";

/**
 * @param {LessonSettings & { portraits: FaceName[], isScorm: boolean }} settings
 * @returns {Promise<void>}
 */
async function start({ mode, memory, portraits, isScorm }) {
  const only = portraits.length === 1 ? portraits[0] : undefined;
  const attributes = { mode, memory, portrait: only?.photo, face: only?.face };
  const canvas = document.querySelector("sketchless-canvas");
  for (const [name, value] of Object.entries(attributes)) if (value) canvas?.setAttribute(name, `${value}`);
  if (window.top !== window.self) canvas?.removeAttribute("autofocus");
  const [backend] = await Promise.all([lessonBackend(portraits), init({ module_or_path: embeddedBytes("client_bg.wasm") })]);
  await defineCanvas(Promise.resolve(), embeddedText, () => backend);
  if (isScorm) reportToCourse(portraits, mode);
}

const starting = /** @type {HTMLElement} */ (document.getElementById("starting"));
try {
  await start(JSON.parse(embeddedJson("settings")));
  starting.remove();
} catch (error) {
  starting.textContent = `This lesson could not start: ${messageOf(error)}. The file may be cut short, or the browser too old.`;
}
