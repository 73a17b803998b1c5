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
  /** @type {(files: Iterable<File>) => void} */
  const addFiles = (files) => {
    const uploads = [...files].map((file) => /** @type {Upload} */ ([file.webkitRelativePath || file.name, file]));
    const wanted = uploads.filter(([name]) => !name.split("/").slice(1).some((part) => SYSTEM_FILES.test(part)));
    if (wanted.length) add(Promise.resolve(wanted));
  };
  const choosers = Object.entries({ "Choose photos": false, "Choose a folder": true }).flatMap(([label, webkitdirectory]) => {
    const chooser = html("input", { type: "file", multiple: true, webkitdirectory, hidden: true });
    chooser.addEventListener("change", () => (addFiles(chooser.files ?? []), (chooser.value = "")));
    return [chooser, button("open", label, { onclick: () => chooser.click() })];
  });
  const ondrop = (/** @type {DragEvent} */ { dataTransfer }) => {
    zone.classList.remove("over");
    // Chromium cannot read an entry on a page that was opened from a disk, so only folders go that way.
    const items = [...(dataTransfer?.items ?? [])].map((item) => ({ file: item.getAsFile(), entry: item.webkitGetAsEntry() }));
    addFiles(items.flatMap(({ file, entry }) => (file && !entry?.isDirectory ? [file] : [])));
    const folders = items.flatMap(({ entry }) => (entry?.isDirectory ? [entry] : []));
    if (folders.length) add(Promise.all(folders.map(filesIn)).then((lists) => lists.flat()));
  };
  /** @type {HTMLElement} */
  const zone = html(
    "div",
    { id: "drop", ondrop, ondragover: () => zone.classList.add("over"), ondragleave: () => zone.classList.remove("over") },
    html("footer", {}, status, ...choosers),
    ...below,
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
