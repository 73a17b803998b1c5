/** One picture of a round: the portrait, the drawing, both together, and the ranks. */
/** @import { Sketchpad } from "../../../client.js" */
/** @import { Round } from "./round.js" */
import { counted } from "../../labels.js";
import { paintDrawing, whiteCanvas } from "../../save-file.js";
import { TOP, curveOf, figuresOf } from "./round.js";

const [PANEL, MARGIN, PANELS_TOP, SCORE_TOP, SCORE_HEIGHT] = [600, 48, 168, 832, 170];
const [TEXT, MUTED, RULE, ACCENT] = ["#23201c", "#6b655b", "#dcd6ca", "#b8492b"];

/** @typedef {{ opacity: number, scale: number, shift: [number, number] }} Overlay How the photo lies over the drawing. The shift is in canvas widths. */

/**
 * @param {Sketchpad} pad
 * @param {Round} round
 * @param {HTMLImageElement} photo
 * @param {Overlay} overlay
 * @param {number} photos
 * @returns {HTMLCanvasElement}
 */
export function handInPicture(pad, round, photo, overlay, photos) {
  const [canvas, context] = whiteCanvas(3 * PANEL + 4 * MARGIN, SCORE_TOP + SCORE_HEIGHT + MARGIN);
  /** @type {(words: string, x: number, y: number, size: number, colour: string) => void} */
  const write = (words, x, y, size, colour) => {
    Object.assign(context, { font: `${size}px system-ui, sans-serif`, fillStyle: colour });
    context.fillText(words, x, y);
  };
  const { ranks, fromMemory, looks, portrait } = round;
  const how = fromMemory ? `Drawn from memory after ${counted(looks, "look")}` : "Copied";
  const day = new Date().toLocaleDateString("en-GB", { dateStyle: "long" });
  write(`${how}, in ${counted(ranks.length, "stroke")}, on ${day}`, MARGIN, 80, 38, TEXT);

  const ink = paintDrawing(pad, 2 * PANEL);
  const drawInk = () => context.drawImage(ink, 0, 0, 1, 1);
  /** @type {(overlay: Overlay) => void} */
  const drawPhoto = ({ opacity, scale, shift: [across, down] }) => {
    const [left, top, right, bottom] = portrait.place;
    context.globalAlpha = opacity;
    context.transform(scale, 0, 0, scale, across + (1 - scale) / 2, down + (1 - scale) / 2);
    context.drawImage(photo, left, top, right - left, bottom - top);
  };
  const panels = {
    Portrait: () => drawPhoto({ opacity: 1, scale: 1, shift: [0, 0] }),
    Drawing: drawInk,
    Proportions: () => (drawInk(), drawPhoto(overlay)),
  };
  Object.entries(panels).forEach(([title, draw], place) => {
    const left = MARGIN + place * (PANEL + MARGIN);
    write(title, left, PANELS_TOP - 16, 26, MUTED);
    context.save();
    context.transform(PANEL, 0, 0, PANEL, left, PANELS_TOP);
    context.clip(new Path2D("M0 0H1V1H0Z"));
    draw();
    context.restore();
    Object.assign(context, { strokeStyle: RULE, lineWidth: 2 });
    context.strokeRect(left, PANELS_TOP, PANEL, PANEL);
  });

  figuresOf(ranks).forEach(([label, value], place) => {
    write(label.replace(" now", ""), MARGIN + place * 180, SCORE_TOP + 20, 26, MUTED);
    write(value, MARGIN + place * 180, SCORE_TOP + 90, 60, TEXT);
  });
  write(`Of ${photos} photos. Rank is a game, not a grade.`, MARGIN, SCORE_TOP + SCORE_HEIGHT - 10, 26, MUTED);

  const { line, goal } = curveOf(ranks, photos);
  const [left, width] = [2 * MARGIN + PANEL, 2 * PANEL + MARGIN];
  context.fillStyle = "#e3efe6";
  context.fillRect(left, SCORE_TOP, width, (SCORE_HEIGHT * goal) / 100);
  write(`top ${TOP}`, left + width - 80, SCORE_TOP + (SCORE_HEIGHT * goal) / 100 - 10, 22, MUTED);
  write("strokes →", left + width - 110, SCORE_TOP + SCORE_HEIGHT, 22, MUTED);
  const curve = new Path2D();
  curve.addPath(new Path2D(line), new DOMMatrix([width / 100, 0, 0, SCORE_HEIGHT / 100, left, SCORE_TOP]));
  Object.assign(context, { strokeStyle: ACCENT, lineWidth: 5, lineCap: "round", lineJoin: "round" });
  context.stroke(curve);
  return canvas;
}
