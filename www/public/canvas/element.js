/** @import { Drawing, SketchlessCanvas } from "../embed.js" */
/** @import { OpenBackend } from "./backend.js" */
import { Sketchpad } from "../client.js";
import { MODES } from "./modes/index.js";
import { ATTRIBUTES, settingsOf } from "./settings.js";
import { Shell } from "./shell.js";
import { startAgainEverywhere, resetCount } from "./start-again.js";
import { TabStorage } from "./storage.js";

/** @typedef {{ drawing?: string, words?: string }} Contents */

const TAG = "sketchless-canvas";
const STYLES = ["base", "layout", "paper", "results", "words", "choosing", "modes"];

/** @type {CSSStyleSheet[]} */
let styles = [];
/** @type {OpenBackend} */
let openBackend;

/** @implements {SketchlessCanvas} */
class CanvasElement extends HTMLElement {
  static observedAttributes = ATTRIBUTES;
  #root = this.attachShadow({ mode: "open" });
  /** @type {Shell | undefined} Exists only while the element is in a document. */
  #shell;
  /** @type {{ contents: Contents, resetCount: number }} */
  #detached = { contents: {}, resetCount };

  /** @returns {Contents} What the element holds while it is out of the document. Start again discards it. */
  get #detachedContents() {
    return this.#detached.resetCount === resetCount ? this.#detached.contents : {};
  }

  set #detachedContents(contents) {
    this.#detached = { contents, resetCount };
  }

  /** @returns {void} */
  connectedCallback() {
    if (this.#shell) return;
    this.#root.adoptedStyleSheets = styles;
    const shell = new Shell(this.#root, settingsOf(this, Object.keys(MODES)), openBackend, new TabStorage(this), this.#detachedContents);
    [this.#shell, this.#detachedContents] = [shell, {}];
    if (this.autofocus) shell.focus();
  }

  /** @returns {void} */
  disconnectedCallback() {
    // An element that is only being moved is reattached before this runs, and keeps its history and connection.
    queueMicrotask(() => {
      if (this.isConnected || !this.#shell) return;
      this.#detachedContents = { drawing: this.#shell.pad.drawing(), words: this.#shell.pad.words() };
      this.#shell.dispose();
      this.#shell = undefined;
    });
  }

  /** @returns {void} */
  attributeChangedCallback() {
    // A script that sets a gallery and then its key should connect once, with both.
    queueMicrotask(() => this.#shell?.configure(settingsOf(this, Object.keys(MODES))));
  }

  /** @returns {Drawing} */
  getDrawing() {
    return JSON.parse(this.#withPad((pad) => pad.drawing()));
  }

  /**
   * @param {Drawing} drawing
   * @returns {void}
   */
  setDrawing(drawing) {
    this.#withPad((pad) => pad.load(JSON.stringify(drawing) ?? "null"));
  }

  /** @returns {string} */
  getWords() {
    return this.#withPad((pad) => pad.words());
  }

  /**
   * @param {string} text
   * @returns {void}
   */
  setWords(text) {
    this.#withPad((pad) => pad.setWords(`${text ?? ""}`.replace(/\r?\n/g, ", "), false));
  }

  /** @returns {void} */
  clear() {
    this.#withPad((pad) => pad.clear());
  }

  /** @returns {void} */
  startAgain() {
    startAgainEverywhere();
  }

  /**
   * @template T
   * @param {(pad: Sketchpad) => T} use
   * @returns {T}
   */
  #withPad(use) {
    if (this.#shell) return use(this.#shell.pad);
    const pad = new Sketchpad(document.createElement("canvas"), () => {});
    try {
      let { drawing, words } = this.#detachedContents;
      if (drawing) pad.load(drawing);
      pad.setWords(words ?? "", false);
      const [before, result] = /** @type {const} */ ([pad.drawing(), use(pad)]);
      // What was never set stays unset, so that the element still restores it after a reload.
      if (pad.drawing() !== before) drawing = pad.drawing();
      if (pad.words() !== (words ?? "")) words = pad.words();
      this.#detachedContents = { drawing, words };
      return result;
    } finally {
      pad.free();
    }
  }
}

/**
 * @param {Promise<unknown>} wasm the loading of the client
 * @param {(path: string) => string | Promise<string>} readStyles
 * @param {OpenBackend} backend
 * @returns {Promise<void>}
 */
export async function defineCanvas(wasm, readStyles, backend) {
  // A sheet that a script builds needs no `style-src` in the host's Content-Security-Policy.
  const sheets = STYLES.map(async (name) => new CSSStyleSheet().replace(await readStyles(`canvas/styles/${name}.css`)));
  [styles] = await Promise.all([Promise.all(sheets), wasm]);
  openBackend = backend;
  if (!customElements.get(TAG)) customElements.define(TAG, CanvasElement);
}

/**
 * @param {string} words shown in place of each canvas
 * @returns {void}
 */
export function defineErrorMessage(words) {
  class ErrorMessage extends HTMLElement {
    constructor() {
      super();
      this.attachShadow({ mode: "open" }).append(words);
    }
  }
  if (!customElements.get(TAG)) customElements.define(TAG, ErrorMessage);
}
