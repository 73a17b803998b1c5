/** Tells a course system, through SCORM 1.2, when the pupil has finished. */
/** @import { FaceName, LessonMode } from "../api.js" */

/**
 * @typedef {object} ScormApi
 * @property {(empty: "") => string} LMSInitialize
 * @property {(name: string) => string} LMSGetValue
 * @property {(name: string, value: string) => string} LMSSetValue
 * @property {(empty: "") => string} LMSCommit
 * @property {(empty: "") => string} LMSFinish
 */

const STATUS = "cmi.core.lesson_status";
const PROGRESS = "cmi.suspend_data";

/**
 * The lesson is completed once each of `portraits` is finished, or any one if there are none. No
 * score is sent, since a rank is not a grade.
 * @param {FaceName[]} portraits
 * @param {LessonMode | null | undefined} mode
 * @returns {void}
 */
export function reportToCourse(portraits, mode) {
  const api = apiAbove(window) ?? apiAbove(window.top?.opener);
  if (!api || `${api.LMSInitialize("")}` !== "true") return;
  if (!["completed", "passed"].includes(api.LMSGetValue(STATUS))) api.LMSSetValue(STATUS, "incomplete");
  // Without this, a course system may forget the progress when the pupil leaves.
  api.LMSSetValue("cmi.core.exit", "suspend");
  api.LMSCommit("");
  const complete = () => (api.LMSSetValue(STATUS, "completed"), api.LMSCommit(""));
  const finished = [...api.LMSGetValue(PROGRESS)];
  addEventListener("practised", ({ detail }) => {
    const progress = portraits.map(({ photo, face }, at) => (photo === detail.photo && face === detail.face ? (finished[at] = "1") : (finished[at] ?? "0")));
    api.LMSSetValue(PROGRESS, progress.join(""));
    if (progress.includes("0")) api.LMSCommit("");
    else complete();
  });
  // A lesson with no Practice needs another ending.
  if (mode && mode !== "practice") addEventListener(mode === "map" ? "matches" : "found", complete, { once: true });
  addEventListener("pagehide", () => api.LMSFinish(""), { once: true });
}

/**
 * @param {Window | null | undefined} frame
 * @returns {ScormApi | undefined}
 */
function apiAbove(frame) {
  if (!frame) return undefined;
  try {
    if ("API" in frame && frame.API) return /** @type {ScormApi} */ (frame.API);
  } catch {
    // A frame of another site cannot be read, but one above it may be.
  }
  return frame.parent === frame ? undefined : apiAbove(frame.parent);
}
