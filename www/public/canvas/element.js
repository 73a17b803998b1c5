/** @import { Drawing, SketchlessCanvas } from "../embed.js" */
import { Sketchpad } from "../client.js";
import { MODES } from "./modes/index.js";
import { ATTRIBUTES, settingsOf } from "./settings.js";
import { Shell } from "./shell.js";
import { startAgainEverywhere, resetCount } from "./start-again.js";
import { TabStorage } from "./storage.js";

const TAG = "sketchless-canvas";

/** @type {CSSStyleSheet[]} */
let styles = [];

/** @implements {SketchlessCanvas} */
class CanvasElement extends HTMLElement {
  static observedAttributes = ATTRIBUTES;
  #root = this.attachShadow({ mode: "open" });
  /** @type {Shell | undefined} Exists only while the element is in a document. */
  #shell;
  /** @type {{ drawing?: string, resetCount: number }} */
  #detached = { resetCount };

  /** @returns {string | undefined} The drawing while the element is out of the document. Start again discards it. */
  get #detachedDrawing() {
    return this.#detached.resetCount === resetCount ? this.#detached.drawing : undefined;
  }

  set #detachedDrawing(drawing) {
    this.#detached = { drawing, resetCount };
  }

  /** @returns {void} */
  connectedCallback() {
    if (this.#shell) return;
    this.#root.adoptedStyleSheets = styles;
    const shell = new Shell(this.#root, settingsOf(this, Object.keys(MODES)), new TabStorage(this), this.#detachedDrawing);
    [this.#shell, this.#detachedDrawing] = [shell, undefined];
    if (this.autofocus) shell.focus();
  }

  /** @returns {void} */
  disconnectedCallback() {
    // An element that is only being moved is reattached before this runs, and keeps its history and connection.
    queueMicrotask(() => {
      if (this.isConnected || !this.#shell) return;
      this.#detachedDrawing = this.#shell.pad.drawing();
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
      if (this.#detachedDrawing) pad.load(this.#detachedDrawing);
      const [before, result, after] = /** @type {const} */ ([pad.drawing(), use(pad), pad.drawing()]);
      if (after !== before) this.#detachedDrawing = after;
      return result;
    } finally {
      pad.free();
    }
  }
}

/**
 * @param {CSSStyleSheet[]} sheets
 * @returns {void}
 */
export function defineCanvas(sheets) {
  styles = sheets;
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
