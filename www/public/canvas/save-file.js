/** Paints pictures, and saves files as downloads. */
/** @import { Sketchpad } from "../client.js" */
import { html } from "./dom.js";

/**
 * Dark ink on white, whatever the theme.
 * @param {Sketchpad} pad
 * @param {number} side
 * @returns {HTMLCanvasElement}
 */
export function paintDrawing(pad, side) {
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
  // Safari reads the file only after the person has allowed the download.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
