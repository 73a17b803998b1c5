/** @import { Drawing, SketchlessCanvas } from "../embed.js" */
import { ATTRIBUTES, settingsOf } from "./settings.js";
import { Memory } from "./memory.js";
import { startAgainEverywhere, starts } from "./start-again.js";
import { Studio } from "./studio.js";
import { Sketchpad } from "../client.js";

const TAG = "sketchless-canvas";

/** @type {CSSStyleSheet[]} */
let styles = [];

/** @implements {SketchlessCanvas} */
class CanvasElement extends HTMLElement {
  static observedAttributes = ATTRIBUTES;
  #root = this.attachShadow({ mode: "open" });
  /** @type {Studio | undefined} Only while it is in a document. */
  #studio;
  /** @type {{ drawing?: string, starts: number }} */
  #aside = { starts };

  /** @returns {string | undefined} The drawing, while it is not in a document. */
  get #kept() {
    return this.#aside.starts === starts ? this.#aside.drawing : undefined;
  }

  set #kept(drawing) {
    this.#aside = { drawing, starts };
  }

  /** @returns {void} */
  connectedCallback() {
    if (this.#studio) return;
    this.#root.adoptedStyleSheets = styles;
    const studio = new Studio(this.#root, settingsOf(this), new Memory(this), this.#kept);
    [this.#studio, this.#kept] = [studio, undefined];
    if (this.autofocus) studio.focus();
  }

  /** @returns {void} */
  disconnectedCallback() {
    // One that is only being moved is back by then, and keeps its history and its connection.
    queueMicrotask(() => {
      if (this.isConnected || !this.#studio) return;
      this.#kept = this.#studio.pad.drawing();
      this.#studio.dispose();
      this.#studio = undefined;
    });
  }

  /** @returns {void} */
  attributeChangedCallback() {
    // A script that sets a gallery and then its key should connect once, with both.
    queueMicrotask(() => this.#studio?.configure(settingsOf(this)));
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
    if (this.#studio) return use(this.#studio.pad);
    const pad = new Sketchpad(document.createElement("canvas"), () => {});
    try {
      if (this.#kept) pad.load(this.#kept);
      const [before, result, after] = /** @type {const} */ ([pad.drawing(), use(pad), pad.drawing()]);
      if (after !== before) this.#kept = after;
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
export function defineApology(words) {
  class Apology extends HTMLElement {
    constructor() {
      super();
      this.attachShadow({ mode: "open" }).append(words);
    }
  }
  if (!customElements.get(TAG)) customElements.define(TAG, Apology);
}
