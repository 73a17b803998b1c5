/** Saves the drawing in a file that carries its strokes. */
/** @import { Sketchpad } from "../client.js" */
import { pngWithStrokes } from "../client.js";
import { download, paintDrawing } from "./save-file.js";

const PNG_SIDE = 2048;

/**
 * @param {Sketchpad} pad
 * @param {"png" | "svg" | "json"} format
 * @returns {void}
 */
export function saveDrawing(pad, format) {
  if (format === "png") return savePng(pad);
  const [text, type] = format === "svg" ? [pad.svg(), "image/svg+xml"] : [pad.drawing(), "application/json"];
  download(new Blob([text], { type }), `drawing.${format}`);
}

/**
 * @param {Sketchpad} pad
 * @returns {void}
 */
function savePng(pad) {
  const drawing = pad.drawing();
  paintDrawing(pad, PNG_SIDE).toBlob(async (picture) => {
    const png = picture && pngWithStrokes(new Uint8Array(await picture.arrayBuffer()), drawing);
    if (png) download(new Blob([png.slice()], { type: "image/png" }), "drawing.png");
  });
}
