/** Takes photos and folders that are dropped or chosen, and sends them one at a time. */
/** @import { GalleryState } from "../api.js" */
import { button } from "../canvas/controls.js";
import { html, messageOf, setText } from "../canvas/dom.js";
import { call, pathOf, reportErrors } from "./requests.js";
import { pluralize } from "./forms.js";

const MOST_BYTES = 128 << 20;
const SYSTEM_FILES = /^(\..*|thumbs\.db|desktop\.ini|__macosx|@eadir)$/i;

/** @typedef {[name: string, file: File]} Upload */

/**
 * @param {GalleryState} gallery
 * @returns {HTMLElement}
 */
export function dropZone(gallery) {
  const status = html("p", { id: "uploading", role: "status" }, "Drop photos or folders here.");
  const refusals = html("ul", { id: "refused" });
  let queue = Promise.resolve();
  /** @type {(uploads: Upload[]) => void} */
  const add = (uploads) => void (queue = queue.then(() => sendAll(gallery, uploads, status, refusals)));
  /** @type {(files: FileList | null | undefined) => Upload[]} */
  const named = (files) => [...(files ?? [])].map((file) => [file.name, file]);
  const chooser = html("input", { type: "file", multiple: true, hidden: true });
  chooser.addEventListener("change", () => (add(named(chooser.files)), (chooser.value = "")));
  const ondrop = reportErrors(async (/** @type {DragEvent} */ { dataTransfer }) => {
    zone.classList.remove("over");
    const entries = [...(dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
    add(entries.length ? (await Promise.all(entries.map(filesIn))).flat() : named(dataTransfer?.files));
  });
  /** @type {HTMLElement} */
  const zone = html(
    "div",
    { id: "drop", ondrop, ondragover: () => zone.classList.add("over"), ondragleave: () => zone.classList.remove("over") },
    html("footer", {}, status, button("open", "Choose photos", { onclick: () => chooser.click() })),
    refusals,
    chooser,
  );
  return zone;
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Upload[]>}
 */
async function filesIn(entry) {
  if (SYSTEM_FILES.test(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Upload[]} */
  const uploads = [];
  for (;;) {
    /** @type {FileSystemEntry[]} A folder gives its entries a hundred at a time. */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return uploads;
    for (const inner of entries) uploads.push(...(await filesIn(inner)));
  }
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
  setText(status, `Added ${pluralize(added, "photo")}${copies ? `; ${copies} had been added before` : ""}.`);
  removeEventListener("beforeunload", warn);
}
