/** A faint blend of the best matches' lines, under the ink. */
/** @import { GalleryPhoto } from "../client.js" */
/** @import { Drawing } from "../embed.js" */
import { html } from "./dom.js";

const SIDE = 1024;
/** For the best matches in turn. Where their lines agree, the shadow is darker. */
const OPACITIES = [0.2, 0.13, 0.1, 0.08];
const REMEMBERED_FACES = 300;

export class Shadow {
  element = html("canvas", { id: "shadow", width: SIDE, height: SIDE, "aria-hidden": "true" });
  /** @type {Map<string, Promise<Path2D>>} */
  #lines = new Map();
  /** @type {GalleryPhoto[] | undefined} */
  #next;
  #isBusy = false;

  /**
   * Lines cost the server more than a search does, so only the newest matches wait their turn.
   * @param {GalleryPhoto[]} photos
   * @returns {Promise<void>}
   */
  async show(photos) {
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
    if (this.#lines.size > REMEMBERED_FACES) this.#lines.clear();
    const url = new URL(thumbnail);
    url.pathname += "/lines";
    const lines =
      this.#lines.get(thumbnail) ??
      fetch(url)
        .then(async (response) => pathOf(await response.json()))
        .catch(() => (this.#lines.delete(thumbnail), new Path2D()));
    this.#lines.set(thumbnail, lines);
    return lines;
  }

  /**
   * @param {Path2D[]} paths
   * @returns {void}
   */
  #paint(paths) {
    const context = /** @type {CanvasRenderingContext2D} */ (this.element.getContext("2d"));
    context.clearRect(0, 0, SIDE, SIDE);
    Object.assign(context, { strokeStyle: "#3c5f8f", lineWidth: 9, lineCap: "round", lineJoin: "round" });
    paths.forEach((path, place) => {
      context.globalAlpha = OPACITIES[place] ?? 0;
      context.stroke(path);
    });
  }
}

/**
 * @param {Drawing} lines
 * @returns {Path2D}
 */
function pathOf({ size, drawing }) {
  const path = new Path2D();
  for (const [xs = [], ys = []] of drawing) {
    xs.forEach((x, at) => path[at ? "lineTo" : "moveTo"]((x * SIDE) / size, ((ys[at] ?? 0) * SIDE) / size));
  }
  return path;
}
