/** @import { GalleryPhoto, Match } from "../api.js" */
import { prefersReducedMotion, replaceKeepingFocus } from "./dom.js";

/** Tiles kept for photos that may come back into the ranking. */
const CACHED_TILES = 500;
/** One picture that hangs must not hold back the others. */
const LONGEST_WAIT_MS = 3000;
const MOVE_MS = 220;
const GAP = 8;
const SMALLEST_TILE = 64;

/** @typedef {{ element: HTMLElement, loaded: Promise<unknown> }} Tile */

/** A list of photos that waits for their pictures, and moves a photo that changes its place. */
export class PhotoGrid {
  #list;
  /** @type {Map<string, Tile>} Least recently shown first. */
  #tiles = new Map();
  #latestRequest = 0;
  #shownRequest = 0;
  #makeTile;
  #glides;

  /**
   * @param {HTMLElement} list
   * @param {(photo: GalleryPhoto | Match) => HTMLElement} makeTile
   * @param {{ glides: boolean }} options
   */
  constructor(list, makeTile, { glides }) {
    this.#glides = glides;
    this.#makeTile = makeTile;
    this.#list = list;
  }

  /**
   * Shows the photos once their pictures are decoded, unless a later call's photos are already shown.
   * @param {GalleryPhoto[]} photos
   * @returns {Promise<boolean>} whether they were shown
   */
  async show(photos) {
    const request = ++this.#latestRequest;
    const tiles = photos.map((photo) => this.#tileFor(photo));
    await Promise.all(tiles.map((tile) => tile.loaded));
    if (request < this.#shownRequest) return false;
    this.#shownRequest = request;
    this.#arrange(tiles.map((tile) => tile.element));
    return true;
  }

  /** @returns {void} */
  forgetTiles() {
    this.#tiles.clear();
  }

  /**
   * @param {GalleryPhoto | Match} photo
   * @returns {Tile}
   */
  #tileFor(photo) {
    const key = JSON.stringify([photo.thumbnail, photo.photo, photo.caption, "face" in photo && photo.face]);
    let tile = this.#tiles.get(key);
    if (!tile) {
      const element = this.#makeTile(photo);
      const decoded = Promise.resolve(element.querySelector("img")?.decode()).catch(() => this.#tiles.delete(key));
      tile = { element, loaded: Promise.race([decoded, new Promise((done) => setTimeout(done, LONGEST_WAIT_MS))]) };
    }
    this.#tiles.delete(key);
    this.#tiles.set(key, tile);
    const [oldest] = this.#tiles.keys();
    if (oldest && this.#tiles.size > CACHED_TILES) this.#tiles.delete(oldest);
    return tile;
  }

  /**
   * @param {HTMLElement[]} elements
   * @returns {void}
   */
  #arrange(elements) {
    const present = [...this.#list.children];
    const unchanged =
      present.length === elements.length && elements.every((tile, at) => tile === present[at]);
    if (unchanged) return;
    const before = new Map(present.map((tile) => [tile, tile.getBoundingClientRect()]));
    replaceKeepingFocus(this.#list, elements);
    // A picture that failed long before its neighbours arrived has stopped trying.
    for (const image of this.#list.querySelectorAll("img")) if (image.complete && !image.naturalWidth) image.setAttribute("src", image.src);
    if (prefersReducedMotion()) return;
    for (const element of elements) for (const animation of element.getAnimations()) animation.cancel();
    const after = elements.map((element) => element.getBoundingClientRect());
    elements.forEach((element, at) => {
      const [from, to] = [before.get(element), after[at]];
      const motion = this.#glides && from && to ? { translate: [`${from.x - to.x}px ${from.y - to.y}px`, "0 0"] } : { opacity: [0.4, 1] };
      element.animate(motion, { duration: MOVE_MS, easing: "ease-out" });
    });
  }
}

/**
 * The rows and columns that give the largest tiles, none far from square.
 * @param {number} cells
 * @param {{ width: number, height: number }} space
 * @returns {{ columns: number, rowHeight: number, side: number }}
 */
export function gridLayout(cells, { width, height }) {
  /** @type {(extent: number, parts: number) => number} */
  const part = (extent, parts) => (extent + GAP) / parts - GAP;
  const most = Math.max(1, Math.min(cells, Math.floor((width + GAP) / (SMALLEST_TILE + GAP))));
  const layouts = Array.from({ length: most }, (_, index) => {
    const columns = index + 1;
    const [wide, high] = [part(width, columns), part(height, Math.ceil(cells / columns))];
    const rowHeight = Math.floor(Math.max(Math.min(high, wide * 1.3), wide * 0.8));
    return { columns, rowHeight, side: Math.min(wide, high) - (rowHeight > high ? SMALLEST_TILE : 0) };
  });
  const best = layouts.reduce((best, layout) => (layout.side >= best.side ? layout : best));
  return { ...best, side: Math.min(best.rowHeight, part(width, best.columns)) };
}
