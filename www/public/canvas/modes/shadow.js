/** A faint blend of the best matches' lines, under the ink. */
/** @import { DrawingJson, GalleryPhoto } from "../../api.js" */
/** @import { Hooks, ModeContext } from "./mode.js" */
import { html } from "../dom.js";

const SIDE = 1024;
/** One for each of the best matches. Where their lines agree, the shadow is darker. */
const OPACITIES = [0.2, 0.13, 0.1, 0.08];
const CACHED_FACES = 300;

export class ShadowMode {
  labels = { tab: "Shadow", title: "Draw over the shadow", hint: "It blends the lines of the closest photos." };
  underlay = html("canvas", { id: "shadow", width: SIDE, height: SIDE, "aria-hidden": "true" });
  /** @type {Map<string, Promise<Path2D>>} */
  #lines = new Map();
  /** @type {GalleryPhoto[] | undefined} */
  #next;
  #isBusy = false;
  /** @type {GalleryPhoto[]} Their lines are shown while the canvas is empty. */
  #preview = [];
  #isEmpty = true;
  #context;

  /** @param {ModeContext} context */
  constructor(context) {
    this.#context = context;
  }

  /** @type {Hooks["enter"]} */
  enter() {
    if (this.#isEmpty) this.#show(this.#preview);
  }

  /** @type {Hooks["onGallery"]} */
  onGallery(gallery) {
    this.#preview = gallery?.preview ?? [];
    if (!gallery) this.#show([]);
  }

  /** @type {Hooks["onDrawing"]} */
  onDrawing({ hasNothingToSearch }, isActive) {
    if (isActive && hasNothingToSearch && !this.#isEmpty) this.#show(this.#preview);
    this.#isEmpty = hasNothingToSearch;
  }

  /** @type {Hooks["onAnswer"]} */
  onAnswer({ matches }, isActive) {
    if (isActive) this.#show(matches.length ? matches : this.#preview);
  }

  /**
   * Lines cost the server more than a search does, so matches that arrive during a fetch replace any that are waiting.
   * @param {GalleryPhoto[]} photos
   * @returns {Promise<void>}
   */
  async #show(photos) {
    this.#next = photos.slice(0, OPACITIES.length);
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#next) {
      const fetching = this.#next.map(({ thumbnail }) => this.#linesOf(thumbnail));
      this.#next = undefined;
      this.#paint(await Promise.all(fetching));
    }
    this.#isBusy = false;
  }

  /**
   * @param {string} thumbnail
   * @returns {Promise<Path2D>}
   */
  #linesOf(thumbnail) {
    if (this.#lines.size > CACHED_FACES) this.#lines.clear();
    const onFailure = () => (this.#lines.delete(thumbnail), new Path2D());
    const lines = this.#lines.get(thumbnail) ?? this.#context.backend.lines(thumbnail).then(pathOf, onFailure);
    this.#lines.set(thumbnail, lines);
    return lines;
  }

  /**
   * @param {Path2D[]} paths
   * @returns {void}
   */
  #paint(paths) {
    const context = /** @type {CanvasRenderingContext2D} */ (this.underlay.getContext("2d"));
    context.clearRect(0, 0, SIDE, SIDE);
    Object.assign(context, { strokeStyle: "#3c5f8f", lineWidth: 9, lineCap: "round", lineJoin: "round" });
    paths.forEach((path, place) => {
      context.globalAlpha = OPACITIES[place] ?? 0;
      context.stroke(path);
    });
  }
}

/**
 * @param {DrawingJson} lines
 * @returns {Path2D}
 */
function pathOf({ size, drawing }) {
  const path = new Path2D();
  for (const [xs = [], ys = []] of drawing) {
    xs.forEach((x, at) => path[at ? "lineTo" : "moveTo"]((x * SIDE) / size, ((ys[at] ?? 0) * SIDE) / size));
  }
  return path;
}
