/** What a reload keeps. It lasts as long as the tab, so a closed tab leaves nothing on a shared tablet. */
/** @import { Choice, FaceName } from "../api.js" */

const PREFIX = "sketchless ";
/** Its value is new after each Start again. */
const VISIT = `${PREFIX}visit`;

/**
 * @typedef {object} Preferences
 * @property {string} [mode]
 * @property {"left" | "right"} [hand]
 * @property {"light" | "dark"} [theme]
 * @typedef {{ drawing: string, words?: string, rounds?: Choice[], isChoosing?: boolean, strokes: number, begunFor?: FaceName, preferences: Preferences }} SavedState Modes add fields of their own.
 */

export class TabStorage {
  #key;
  /** @type {string | undefined} The value of `VISIT` at the last save, or empty if the browser refused that save. */
  #visit;

  /** @param {Element} element known by its id, or else by its place among the page's canvases */
  constructor(element) {
    this.#key = `${PREFIX}${location.pathname}${location.search} ${placeOfFrame(window)} ${placeOf(element)}`;
  }

  /** @returns {boolean} whether someone may have pressed Start again on another page since the last save */
  get wasCleared() {
    return this.#visit !== undefined && this.#visit !== withStorage((storage) => storage.getItem(VISIT));
  }

  /** @returns {SavedState | undefined} */
  load() {
    const saved = withStorage((storage) => JSON.parse(storage.getItem(this.#key) ?? "null"));
    // A tab that stayed open through an upgrade has its preferences under their earlier name.
    return saved ? { preferences: saved.choices, ...saved } : undefined;
  }

  /**
   * @param {SavedState | undefined} state
   * @returns {boolean} whether the browser stored it
   */
  save(state) {
    this.#visit = state && "";
    const isSaved = withStorage((storage) => {
      // The old state goes first, so that a reload cannot bring it back if the storage is full.
      storage.removeItem(this.#key);
      if (!state) return true;
      this.#visit = storage.getItem(VISIT) ?? `${Math.random()}`;
      storage.setItem(VISIT, this.#visit);
      storage.setItem(this.#key, JSON.stringify(state));
      return true;
    });
    return isSaved ?? !state;
  }

  /**
   * Clears what every canvas on this site has saved in this tab.
   * @returns {void}
   */
  static clearAll() {
    withStorage((storage) => {
      for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
    });
  }
}

/**
 * @param {Element} element
 * @returns {string} a path through the shadow roots around it, since an id is unique only within its root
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
 * A window of another origin cannot be iterated, but it allows `length` and indexing.
 * @param {Window} parent
 * @returns {Window[]}
 */
export function framesIn(parent) {
  return Array.from({ length: parent.length }, (_, at) => /** @type {Window} */ (parent[at]));
}

/**
 * A browser may deny storage to a frame, or have no space left.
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
