/** Opens a sketch file that is dropped, pasted or chosen. */
/** @import { Backend } from "./backend.js" */
import { html, messageOf } from "./dom.js";

/** The server refuses larger files, and may close the connection before the browser has read the reason. */
const MOST_BYTES = 16 << 20;

/**
 * @param {HTMLElement} area where files are dropped and pasted
 * @param {() => Backend} backend
 * @param {(drawing: string) => void} onDrawing is given JSON, and may throw
 * @param {(problem: string) => void} onProblem
 * @returns {{ chooser: HTMLInputElement, cancel: () => void }} `cancel` drops a file that is being opened
 */
export function acceptSketchFiles(area, backend, onDrawing, onProblem) {
  let latest = 0;
  /** @type {(files: FileList | null | undefined) => Promise<void>} */
  const open = async (files) => {
    const file = files?.[0];
    if (!file) return;
    const request = ++latest;
    area.dataset.opening = "";
    try {
      const drawing = await drawingIn(file, backend());
      if (request === latest) onDrawing(drawing);
    } catch (error) {
      if (request === latest) onProblem(`${file.name}: ${messageOf(error)}`);
    }
    if (request === latest) delete area.dataset.opening;
  };
  area.addEventListener("paste", (paste) => open(paste.clipboardData?.files));
  area.addEventListener("dragover", (drag) => {
    drag.preventDefault();
    if (drag.dataTransfer?.types.includes("Files")) area.dataset.dropping = "";
  });
  area.addEventListener("dragleave", () => delete area.dataset.dropping);
  area.addEventListener("drop", (drop) => {
    // Otherwise the browser would leave the page, and the drawing, to show the file.
    drop.preventDefault();
    delete area.dataset.dropping;
    open(drop.dataTransfer?.files);
  });
  const accept = "image/jpeg,image/png,image/webp,image/gif,image/bmp,image/tiff,.svg,.json";
  const chooser = html("input", { id: "file", type: "file", accept, hidden: true });
  chooser.addEventListener("change", () => open(chooser.files).then(() => (chooser.value = "")));
  return { chooser, cancel: () => void (latest++, delete area.dataset.opening, (chooser.value = "")) };
}

/**
 * @param {File} file
 * @param {Backend} backend
 * @returns {Promise<string>}
 */
async function drawingIn(file, backend) {
  if (file.size > MOST_BYTES) throw new Error("it is over 16 MiB; save a smaller copy");
  // A saved drawing keeps its pressures, which tracing would drop.
  if (/^\s*\{/.test(await file.slice(0, 64).text())) return file.text();
  return JSON.stringify(await backend.trace(file));
}
