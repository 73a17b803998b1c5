/** @import { GalleryPhoto, Match } from "./client.js" */

/** Tiles kept for photos that may come back into the ranking. */
const REMEMBERED_TILES = 300;
const GLIDE_MS = 220;

/** @typedef {{ element: HTMLLIElement, loaded: Promise<unknown> }} Tile */

/** A list of photos that never shows an empty tile, and moves a photo that changes its place. */
export class PhotoGrid {
  /** @type {HTMLElement} */
  #list;
  /** @type {Map<string, Tile>} Least recently shown first. */
  #tiles = new Map();
  #requested = 0;
  #shown = 0;
  /** @type {(match: Match) => HTMLElement[]} */
  #controlsFor;

  /**
   * @param {HTMLElement} list
   * @param {(match: Match) => HTMLElement[]} controlsFor
   */
  constructor(list, controlsFor) {
    this.#controlsFor = controlsFor;
    this.#list = list;
  }

  /**
   * Shows the photos once their pictures are decoded, unless later ones got there first.
   * @param {GalleryPhoto[]} photos
   * @returns {Promise<boolean>} whether they were shown
   */
  async show(photos) {
    const turn = ++this.#requested;
    const tiles = photos.map((photo) => this.#tileFor(photo));
    await Promise.all(tiles.map((tile) => tile.loaded));
    if (turn < this.#shown) return false;
    this.#shown = turn;
    this.#arrange(tiles.map((tile) => tile.element));
    return true;
  }

  /**
   * @param {GalleryPhoto | Match} photo
   * @returns {Tile}
   */
  #tileFor(photo) {
    const key = `${photo.thumbnail} ${photo.photo}`;
    const tile = this.#tiles.get(key) ?? makeTile(photo, () => this.#tiles.delete(key));
    if ("face" in photo && !tile.element.querySelector("button")) {
      tile.element.append(...this.#controlsFor(photo));
    }
    this.#tiles.delete(key);
    this.#tiles.set(key, tile);
    const [oldest] = this.#tiles.keys();
    if (oldest && this.#tiles.size > REMEMBERED_TILES) this.#tiles.delete(oldest);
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
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const element of elements) {
      const from = before.get(element);
      if (!from) continue;
      for (const animation of element.getAnimations()) animation.cancel();
      const to = element.getBoundingClientRect();
      const translate = [`${from.x - to.x}px ${from.y - to.y}px`, "0 0"];
      element.animate({ translate }, { duration: GLIDE_MS, easing: "ease-out" });
    }
  }
}

/**
 * The keyboard stays on its button or, if that has gone, on the one that took its place.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 * @returns {void}
 */
export function replaceKeepingFocus(parent, children) {
  const before = [...parent.querySelectorAll("button")];
  const place = before.findIndex((button) => button === document.activeElement);
  parent.replaceChildren(...children);
  const focused = before[place];
  if (!focused) return;
  const after = [...parent.querySelectorAll("button")];
  (focused.isConnected ? focused : (after[place] ?? after.at(-1)))?.focus();
}

/**
 * @param {GalleryPhoto} photo
 * @param {() => void} onFailure
 * @returns {Tile}
 */
function makeTile({ photo, thumbnail }, onFailure) {
  const image = Object.assign(new Image(), { src: thumbnail, alt: "", draggable: false });
  const caption = Object.assign(document.createElement("span"), { textContent: photo });
  const element = Object.assign(document.createElement("li"), { title: photo });
  element.append(image, caption);
  return { element, loaded: image.decode().catch(onFailure) };
}
