/** Takes photos and folders that are dropped or chosen. */
import { button } from "../canvas/controls.js";
import { html } from "../canvas/dom.js";

const SYSTEM_FILES = /^(\..*|thumbs\.db|desktop\.ini|__macosx|@eadir)$/i;

/** @typedef {[name: string, file: File]} Upload */

/**
 * @param {(uploads: Promise<Upload[]>) => unknown} add
 * @param {HTMLElement} status
 * @param {...HTMLElement} below
 * @returns {HTMLElement}
 */
export function dropZone(add, status, ...below) {
  /** @type {(files: FileList | null | undefined) => Promise<Upload[]>} */
  const named = async (files) => [...(files ?? [])].map((file) => [file.name, file]);
  const chooser = html("input", { type: "file", multiple: true, hidden: true });
  chooser.addEventListener("change", () => (add(named(chooser.files)), (chooser.value = "")));
  const ondrop = (/** @type {DragEvent} */ { dataTransfer }) => {
    zone.classList.remove("over");
    const entries = [...(dataTransfer?.items ?? [])].flatMap((item) => item.webkitGetAsEntry() ?? []);
    // Chromium cannot read an entry on a page that was opened from a disk, so only folders go that way.
    add(entries.some((entry) => entry.isDirectory) ? Promise.all(entries.map(filesIn)).then((lists) => lists.flat()) : named(dataTransfer?.files));
  };
  /** @type {HTMLElement} */
  const zone = html(
    "div",
    { id: "drop", ondrop, ondragover: () => zone.classList.add("over"), ondragleave: () => zone.classList.remove("over") },
    html("footer", {}, status, button("open", "Choose photos", { onclick: () => chooser.click() })),
    ...below,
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
