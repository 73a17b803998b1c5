/** The end of a round: a replay, and the photo laid over the drawing. */
/** @import { Portrait } from "../../../api.js" */
/** @import { Sketchpad } from "../../../client.js" */
/** @import { Overlay } from "./hand-in.js" */
/** @import { Round } from "./round.js" */
import { button, showDialog } from "../../controls.js";
import { html, picture, prefersReducedMotion } from "../../dom.js";
import { savePicture } from "../../save-file.js";
import { handInPicture } from "./hand-in.js";

const SIDE = 1400;
const REPLAY_MS = { aStroke: 250, least: 1500, most: 7000 };

/**
 * Puts a thumbnail where its face lies on the canvas.
 * @param {HTMLImageElement} image
 * @param {Portrait} portrait
 * @returns {HTMLImageElement}
 */
export function positionPortrait(image, { place: [left, top, right, bottom] }) {
  const shares = { left, top, width: right - left, height: bottom - top };
  for (const [name, share] of Object.entries(shares)) image.style.setProperty(name, `${share * 100}%`);
  return image;
}

/**
 * @param {Element} parent
 * @param {Sketchpad} pad
 * @param {Round} round
 * @param {string} thumbnail
 * @param {number} photos
 * @param {HTMLElement[]} extras
 * @returns {void}
 */
export function showReview(parent, pad, round, thumbnail, photos, extras) {
  /** @type {Overlay} */
  const overlay = { opacity: 0.45, scale: 1, shift: [0, 0] };
  const photo = positionPortrait(picture(thumbnail), round.portrait);
  const layer = html("div", { class: "overlay" }, photo);
  const canvas = html("canvas", { width: SIDE, height: SIDE, role: "img", "aria-label": "Your drawing, under the photo" });
  const sheet = html("div", { class: "sheet" }, canvas, layer);
  const showOverlay = () => {
    const translate = overlay.shift.map((share) => `${share * 100}%`).join(" ");
    Object.assign(layer.style, { opacity: overlay.opacity, scale: overlay.scale, translate });
  };
  onDrag(sheet, (across, down) => {
    overlay.shift = [overlay.shift[0] + across, overlay.shift[1] + down];
    showOverlay();
  });
  /** @type {(name: "opacity" | "scale", label: string, min: number, max: number) => HTMLElement} */
  const slider = (name, label, min, max) => {
    const input = html("input", { id: name, type: "range", min, max, step: 0.01, value: overlay[name] });
    input.addEventListener("input", () => ((overlay[name] = input.valueAsNumber), showOverlay()));
    return html("label", {}, label, input);
  };
  const strokesMs = round.ranks.length * REPLAY_MS.aStroke;
  const replay = replayer(pad, canvas, layer, Math.min(Math.max(strokesMs, REPLAY_MS.least), REPLAY_MS.most));
  const save = async () => {
    await photo.decode();
    savePicture(handInPicture(pad, round, photo, overlay, photos), "practice.png");
  };
  const controls = html(
    "div",
    { class: "controls" },
    html("p", {}, "Where do the eyes, the nose and the chin fall, in the photo and in your drawing? Drag the photo to line them up."),
    slider("opacity", "Photo", 0, 1),
    slider("scale", "Size", 0.3, 1.6),
    ...extras,
    button("play", "Replay", { id: "replay", onclick: replay }),
    button("save", "Save to hand in", { id: "hand-in", class: "primary", onclick: save }),
  );
  showOverlay();
  showDialog(parent, "review", "Your drawing and the photo", html("div", { class: "review" }, sheet, controls));
  if (prefersReducedMotion()) pad.paint(canvas, 0, 1);
  else replay();
}

/**
 * @param {Sketchpad} pad
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLElement} layer is hidden during the replay
 * @param {number} durationMs
 * @returns {() => void}
 */
function replayer(pad, canvas, layer, durationMs) {
  let frame = 0;
  return () => {
    cancelAnimationFrame(frame);
    canvas.getContext("2d")?.clearRect(0, 0, SIDE, SIDE);
    const began = performance.now();
    /** @type {(paintedShare: number) => void} */
    const advance = (paintedShare) => {
      if (!canvas.isConnected) return;
      const share = Math.min((performance.now() - began) / durationMs, 1);
      pad.paint(canvas, paintedShare, share);
      layer.hidden = share < 1;
      if (share < 1) frame = requestAnimationFrame(() => advance(share));
    };
    advance(0);
  };
}

/**
 * @param {HTMLElement} square
 * @param {(across: number, down: number) => void} move is given distances as fractions of the square's side
 * @returns {void}
 */
function onDrag(square, move) {
  /** @type {PointerEvent | undefined} */
  let last;
  square.addEventListener("pointerdown", (event) => {
    last = event;
    square.setPointerCapture(event.pointerId);
  });
  square.addEventListener("lostpointercapture", () => (last = undefined));
  square.addEventListener("pointermove", (event) => {
    if (last?.pointerId !== event.pointerId) return;
    move((event.clientX - last.clientX) / square.clientWidth, (event.clientY - last.clientY) / square.clientWidth);
    last = event;
  });
}
