/** Opens a sketch file that is dropped, pasted or chosen, and saves the drawing. */
/** @import { Sketchpad } from "../client.js" */
/** @import { Server } from "./server.js" */
import { html, messageOf } from "./dom.js";

/** The server refuses more, and may hang up before a browser has read why. */
const MOST_BYTES = 16 << 20;
const PNG_SIDE = 2048;

/**
 * @param {HTMLElement} area where files are dropped and pasted
 * @param {() => Server} server
 * @param {(drawing: string) => void} onDrawing is given JSON, and may throw
 * @param {(problem: string) => void} onProblem
 * @returns {{ chooser: HTMLInputElement, cancel: () => void }} `cancel` drops a file that is being opened
 */
export function takeSketchFiles(area, server, onDrawing, onProblem) {
  let latest = 0;
  /** @type {(files: FileList | null | undefined) => Promise<void>} */
  const open = async (files) => {
    const file = files?.[0];
    if (!file) return;
    const turn = ++latest;
    area.dataset.opening = "";
    try {
      const drawing = await drawingIn(file, server());
      if (turn === latest) onDrawing(drawing);
    } catch (error) {
      if (turn === latest) onProblem(`${file.name}: ${messageOf(error)}`);
    }
    if (turn === latest) delete area.dataset.opening;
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
 * @param {Server} server
 * @returns {Promise<string>}
 */
async function drawingIn(file, server) {
  if (file.size > MOST_BYTES) throw new Error("it is over 16 MiB; save a smaller copy");
  // A saved drawing keeps its pressures, which tracing would drop.
  if (/^\s*\{/.test(await file.slice(0, 64).text())) return file.text();
  return JSON.stringify(await server.ask("api/v1/trace", {}, { method: "POST", body: file }));
}

/**
 * @param {Sketchpad} pad
 * @param {"png" | "svg" | "json"} format
 * @returns {void}
 */
export function saveDrawing(pad, format) {
  if (format === "png") return savePicture(painted(pad, PNG_SIDE), "drawing.png");
  const [text, type] = format === "svg" ? [pad.svg(), "image/svg+xml"] : [pad.drawing(), "application/json"];
  download(new Blob([text], { type }), `drawing.${format}`);
}

/**
 * Dark ink on white, whatever the theme.
 * @param {Sketchpad} pad
 * @param {number} side
 * @returns {HTMLCanvasElement}
 */
export function painted(pad, side) {
  const [canvas] = whiteCanvas(side, side);
  pad.paint(canvas, 0, 1);
  return canvas;
}

/**
 * @param {number} width
 * @param {number} height
 * @returns {[HTMLCanvasElement, CanvasRenderingContext2D]}
 */
export function whiteCanvas(width, height) {
  const canvas = html("canvas", { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, height);
  return [canvas, context];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string} name
 * @returns {void}
 */
export function savePicture(canvas, name) {
  canvas.toBlob((png) => png && download(png, name));
}

/**
 * @param {Blob} file
 * @param {string} name
 * @returns {void}
 */
export function download(file, name) {
  const href = URL.createObjectURL(file);
  html("a", { href, download: name }).click();
  // Safari reads the file only once its question has been answered.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
