/** "That's the one": the photo beside the drawing, and what it took to find it. */
/** @import { Sketchpad } from "../client.js" */
/** @import { Backend } from "./backend.js" */
/** @import { Face } from "./shown-face.js" */
import { button, showDialog } from "./controls.js";
import { html, picture, setText } from "./dom.js";
import { counted } from "./labels.js";
import { paintDrawing, savePicture, whiteCanvas } from "./save-file.js";
import { ShownFace } from "./shown-face.js";

const [PANEL, MARGIN, LINE] = [720, 48, 56];

/** @typedef {{ strokes: number, words: number, rounds: number }} Effort */

export class Ending {
  #caption = html("p", { id: "caption" });
  /** @type {HTMLDialogElement | undefined} */
  #dialog;
  #shown;
  #context;

  /**
   * @param {object} context
   * @param {Sketchpad} context.pad
   * @param {() => Backend} context.backend
   * @param {(face: Face) => string} context.labelOf
   * @param {() => void} context.startNewSearch
   */
  constructor(context) {
    this.#context = context;
    this.#shown = new ShownFace(context.backend, (face) => (face ? setText(this.#caption, context.labelOf(face)) : this.#dialog?.close()));
  }

  /**
   * @param {HTMLElement} parent
   * @param {Face} face
   * @param {Effort} effort
   * @returns {void}
   */
  open(parent, face, effort) {
    this.#shown.show(face);
    const photo = Object.assign(picture(face.thumbnail), { alt: "The photo that you found" });
    const { pad } = this.#context;
    const ink = effort.strokes ? [html("canvas", { role: "img", "aria-label": "Your drawing" })] : [];
    const summary = `Found with ${counted(effort.strokes, "stroke")}, ${counted(effort.words, "word")} and ${counted(effort.rounds, "round")}.`;
    const onSave = () => savePicture(endingPicture([...ink.map(() => paintDrawing(pad, PANEL)), photo], [this.#caption.textContent ?? "", summary]), "found.png");
    const save = button("save", "Save a picture", { id: "save-found", disabled: true, onclick: onSave });
    photo.addEventListener("load", () => (save.disabled = false));
    const again = button("again", "New search", { id: "new-search", class: "primary", onclick: () => (dialog.close(), this.#context.startNewSearch()) });
    const words = html("div", { class: "summary" }, this.#caption, html("p", { id: "effort" }, summary));
    const dialog = showDialog(parent, "ending", "You found it!", html("div", { class: "pair" }, ...ink, photo), words, html("footer", {}, save, again));
    // A larger canvas would be shrunk with jagged lines.
    for (const canvas of ink) pad.paint(Object.assign(canvas, { width: 2 * photo.offsetWidth, height: 2 * photo.offsetWidth }), 0, 1);
    dialog.addEventListener("close", () => dialog === this.#dialog && this.close());
    this.#dialog = dialog;
  }

  /** @returns {void} */
  close() {
    this.#shown.show(undefined);
  }

  /** @returns {void} */
  refresh() {
    this.#shown.refresh();
  }
}

/**
 * @param {(HTMLCanvasElement | HTMLImageElement)[]} panels
 * @param {string[]} text
 * @returns {HTMLCanvasElement}
 */
function endingPicture(panels, text) {
  const lines = text.filter(Boolean);
  const [canvas, context] = whiteCanvas(panels.length * (PANEL + MARGIN) + MARGIN, PANEL + 2 * MARGIN + lines.length * LINE);
  panels.forEach((panel, place) => {
    const sides = panel instanceof HTMLImageElement ? [panel.naturalWidth, panel.naturalHeight] : [1, 1];
    const [width = PANEL, height = PANEL] = sides.map((side) => (side * PANEL) / Math.max(...sides));
    context.drawImage(panel, MARGIN + place * (PANEL + MARGIN) + (PANEL - width) / 2, MARGIN + (PANEL - height) / 2, width, height);
  });
  Object.assign(context, { font: "34px system-ui, sans-serif", fillStyle: "#23201c", textAlign: "center" });
  lines.forEach((line, row) => context.fillText(line, canvas.width / 2, MARGIN + PANEL + (row + 1) * LINE, canvas.width - 2 * MARGIN));
  return canvas;
}
