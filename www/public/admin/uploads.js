/** Sends photos to a gallery, one at a time. */
/** @import { GalleryState } from "../api.js" */
/** @import { Upload } from "./drop-zone.js" */
import { html, messageOf, setText } from "../canvas/dom.js";
import { counted } from "../canvas/labels.js";
import { dropZone } from "./drop-zone.js";
import { call, pathOf, reportErrors } from "./requests.js";

const MOST_BYTES = 128 << 20;

/**
 * @param {GalleryState} gallery
 * @returns {HTMLElement}
 */
export function uploadZone(gallery) {
  const status = html("p", { id: "uploading", role: "status" }, "Drop photos or folders here.");
  const refusals = html("ul", { id: "refused" });
  let queue = Promise.resolve();
  /** @type {(uploads: Upload[]) => void} */
  const add = (uploads) => void (queue = queue.then(() => sendAll(gallery, uploads, status, refusals)));
  return dropZone(reportErrors(async (uploads) => add(await uploads)), status, refusals);
}

/**
 * @param {GalleryState} gallery
 * @param {Upload[]} uploads
 * @param {HTMLElement} status
 * @param {HTMLElement} refusals
 * @returns {Promise<void>}
 */
async function sendAll(gallery, uploads, status, refusals) {
  const warn = (/** @type {Event} */ leaving) => leaving.preventDefault();
  addEventListener("beforeunload", warn);
  let [added, copies] = [0, 0];
  for (const [at, [photo, file]] of uploads.entries()) {
    setText(status, `Sending ${at + 1} of ${uploads.length}…`);
    try {
      if (file.size > MOST_BYTES) throw new Error("it is over 128 MiB");
      const { duplicate } = await call("POST", pathOf(gallery, "/photos"), { photo }, file);
      if (duplicate) copies++;
      else added++;
    } catch (error) {
      refusals.append(html("li", {}, `${photo}: ${messageOf(error)}`));
    }
  }
  setText(status, `Added ${counted(added, "photo")}${copies ? `; ${copies} had been added before` : ""}.`);
  removeEventListener("beforeunload", warn);
}
