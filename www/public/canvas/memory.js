/** What a reload keeps. It lasts as long as the tab, so a closed tab leaves nothing on a shared tablet. */
/** @import { FaceName } from "../client.js" */
/** @import { Round } from "./practice/practice.js" */
/** @import { Mode } from "./settings.js" */

const PREFIX = "sketchless ";
/** Its value is new after each Start again. */
const VISIT = `${PREFIX}visit`;

/**
 * @typedef {object} Choices
 * @property {Mode} [mode]
 * @property {"left" | "right"} [hand]
 * @property {"light" | "dark"} [theme]
 * @typedef {{ drawing: string, strokes: number, begunFor?: FaceName, round?: Round, choices: Choices }} Remembered
 */

export class Memory {
  /** @type {string} */
  #key;
  /** @type {string | undefined} That in which it last kept something. It is empty if the browser took nothing. */
  #visit;

  /**
   * @param {Element} element known by its id, or else by its place among the page's canvases
   */
  constructor(element) {
    this.#key = `${PREFIX}${location.pathname}${location.search} ${placeOfFrame(window)} ${placeOf(element)}`;
  }

  /** @returns {boolean} whether someone may have started again, on another page, since it last kept something */
  get isForgotten() {
    return this.#visit !== undefined && this.#visit !== withStorage((storage) => storage.getItem(VISIT));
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
    this.#visit = state && "";
    const kept = withStorage((storage) => {
      // First, so that a full store never brings an older drawing back.
      storage.removeItem(this.#key);
      if (!state) return true;
      this.#visit = storage.getItem(VISIT) ?? `${Math.random()}`;
      storage.setItem(VISIT, this.#visit);
      storage.setItem(this.#key, JSON.stringify(state));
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
 * @param {Element} element
 * @returns {string} which goes through the shadow roots around it, since each has its own ids
 */
function placeOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const name = element.id || [...root.querySelectorAll(element.localName)].indexOf(element);
  return root instanceof ShadowRoot ? `${placeOf(root.host)}/${root.host.localName}/${name}` : `${name}`;
}

/**
 * All the frames of one origin in a tab share their storage, and two may have the same address.
 * @param {Window} frame
 * @returns {string}
 */
function placeOfFrame(frame) {
  if (frame === frame.parent) return "";
  return `${placeOfFrame(frame.parent)}/${framesIn(frame.parent).indexOf(frame)}`;
}

/**
 * A window of another origin tells this much, though it cannot be iterated.
 * @param {Window} parent
 * @returns {Window[]}
 */
export function framesIn(parent) {
  return Array.from({ length: parent.length }, (_, at) => /** @type {Window} */ (parent[at]));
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
