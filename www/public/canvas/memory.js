/** What a reload keeps. It lasts as long as the tab, so a closed tab leaves nothing on a shared tablet. */
/** @import { Round } from "./practice/practice.js" */
/** @import { Mode } from "./settings.js" */

const PREFIX = "sketchless ";

/**
 * @typedef {object} Choices
 * @property {Mode} [mode]
 * @property {"left" | "right"} [hand]
 * @property {"light" | "dark"} [theme]
 * @typedef {{ drawing: string, strokes: number, round?: Round, choices: Choices }} Remembered
 */

export class Memory {
  /** @type {string} */
  #key;

  /**
   * @param {Element} element known by its id, or else by its place among the page's canvases
   */
  constructor(element) {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const name = element.id || [...root.querySelectorAll(element.localName)].indexOf(element);
    this.#key = `${PREFIX}${location.pathname}${location.search} ${name}`;
  }

  /** @returns {Remembered | undefined} */
  recall() {
    return withStorage((storage) => JSON.parse(storage.getItem(this.#key) ?? "null") ?? undefined);
  }

  /**
   * @param {Remembered | undefined} state
   * @returns {boolean} whether the browser took it
   */
  keep(state) {
    const kept = withStorage((storage) => {
      // First, so that a full store never brings an older drawing back.
      storage.removeItem(this.#key);
      if (state) storage.setItem(this.#key, JSON.stringify(state));
      return true;
    });
    return kept ?? !state;
  }

  /**
   * Of every lesson that this tab has visited on this site.
   * @returns {void}
   */
  static forgetAll() {
    withStorage((storage) => {
      for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
    });
  }
}

/**
 * A browser may deny storage to a frame, or be out of it.
 * @template T
 * @param {(storage: Storage) => T} use
 * @returns {T | undefined}
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
