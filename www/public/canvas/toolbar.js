/** The tools beside the paper, their menu and their keys. */
/** @import { DrawingEvent, Prepass, Sketchpad } from "../client.js" */
/** @import { Icon } from "./controls.js" */
import { button, showDialog } from "./controls.js";
import { html, setText } from "./dom.js";
import { saveDrawing } from "./save-drawing.js";

const PREPASS_NAMES = { webgpu: "WebGPU pre-pass", cpu: "CPU pre-pass", server: "Server pre-pass" };

/**
 * @typedef {object} Actions
 * @property {(erases: boolean) => void} showEraser
 * @property {() => void} open
 * @property {() => void} swapHand
 * @property {() => void} swapTheme
 * @property {() => void} startAgain
 */

export class Toolbar {
  element = html("div", { class: "tools", role: "group", "aria-label": "Tools" });
  /** @type {Map<string, HTMLButtonElement>} By their keys, as `aria-keyshortcuts` spells them. */
  #byKey = new Map();
  /** @type {Map<string, HTMLButtonElement>} */
  #byId = new Map();
  #pad;
  #actions;
  #prepass = html("p", { id: "prepass", class: "note" });
  #menu = html("div", { id: "menu", hidden: true, "data-changes-view": true, onclick: () => this.#showMenu(false) });

  /**
   * @param {Sketchpad} pad
   * @param {HTMLCanvasElement} canvas
   * @param {Actions} actions
   * @param {AbortSignal} signal
   */
  constructor(pad, canvas, actions, signal) {
    this.#pad = pad;
    this.#actions = actions;
    this.#menu.append(
      this.#add("open", "open", "Open a sketch…", "Control+O", actions.open),
      this.#add("save-png", "save", "Save as PNG", "Control+S", () => saveDrawing(pad, "png")),
      this.#add("save-svg", "save", "Save as SVG", "", () => saveDrawing(pad, "svg")),
      this.#add("save-json", "save", "Save as a drawing", "", () => saveDrawing(pad, "json")),
      html("hr"),
      this.#add("left-handed", "hand", "Left-handed", "", actions.swapHand),
      this.#add("dark", "dark", "Dark", "", actions.swapTheme),
      this.#prepass,
    );
    this.element.append(
      this.#add("pen", "pen", "Pen", "P", () => this.useEraser(false)),
      this.#add("eraser", "eraser", "Eraser", "E", () => this.useEraser(true)),
      this.#add("undo", "undo", "Undo", "Control+Z", () => pad.undo()),
      this.#add("redo", "redo", "Redo", "Control+Shift+Z Control+Y", () => pad.redo()),
      this.#add("clear", "clear", "Clear", "Delete", () => pad.clear()),
      this.#add("again", "again", "Start again", "", () => this.#confirmStartAgain()),
      this.#add("show-menu", "menu", "Menu", "", () => this.#showMenu(this.#menu.hidden)),
      this.#menu,
    );
    /** @type {(event: Event) => void} */
    const closeMenu = (event) => {
      const path = event.composedPath();
      if (this.#menu.hidden || path.includes(this.element)) return;
      this.#showMenu(false);
      // A tap that closes the menu must not also draw.
      if (path[0] === canvas) event.stopPropagation();
    };
    addEventListener("pointerdown", closeMenu, { signal, capture: true });
    this.#showMenu(false);
  }

  /**
   * @param {string} id
   * @param {Icon} icon
   * @param {string} label
   * @param {string} keys
   * @param {() => void} act
   * @returns {HTMLButtonElement}
   */
  #add(id, icon, label, keys, act) {
    const title = keys ? `${label} (${keys.split(" ")[0]?.replace("Control", "Ctrl")})` : label;
    /** @type {HTMLButtonElement} */
    const made = button(icon, label, {
      id,
      title,
      "aria-keyshortcuts": keys || undefined,
      onclick: () => made.getAttribute("aria-disabled") === "true" || act(),
    });
    for (const key of keys.split(" ").filter(Boolean)) this.#byKey.set(key.toLowerCase(), made);
    this.#byId.set(id, made);
    return made;
  }

  /**
   * @param {string} attribute
   * @param {Record<string, boolean>} states by the buttons' ids
   * @returns {void}
   */
  mark(attribute, states) {
    for (const [id, state] of Object.entries(states)) this.#byId.get(id)?.setAttribute(attribute, `${state}`);
  }

  /**
   * Uses `aria-disabled`, since a `disabled` button loses the focus and the shortcuts then stop working.
   * @param {DrawingEvent} drawing
   * @returns {void}
   */
  show({ canUndo, canRedo, empty, words, rounds, penDown }) {
    const needingInk = { eraser: empty, "save-png": empty, "save-svg": empty, "save-json": empty };
    this.mark("aria-disabled", { undo: !canUndo, redo: !canRedo, clear: empty && !words && !rounds.length, ...needingInk });
    if (empty && !penDown) this.useEraser(false);
  }

  /**
   * @param {Prepass} prepass
   * @returns {void}
   */
  showPrepass(prepass) {
    setText(this.#prepass, PREPASS_NAMES[prepass]);
  }

  /**
   * @param {boolean} erases
   * @returns {void}
   */
  useEraser(erases) {
    this.mark("aria-pressed", { pen: !erases, eraser: erases });
    this.#pad.useEraser(erases);
    this.#actions.showEraser(erases);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {void}
   */
  onKey(event) {
    if (event.key === "Escape") return this.#showMenu(false);
    // On a keyboard without Latin letters, a shortcut goes by the position of its key.
    const key = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
    const parts = [(event.ctrlKey || event.metaKey) && "control", event.altKey && "alt", event.shiftKey && "shift", key];
    const pressed = this.#byKey.get(parts.filter(Boolean).join("+").toLowerCase().replace("backspace", "delete"));
    if (!pressed) return;
    event.preventDefault();
    pressed.click();
  }

  /**
   * @param {boolean} isOpen
   * @returns {void}
   */
  #showMenu(isOpen) {
    if (!isOpen && this.#menu.matches(":focus-within")) this.#byId.get("show-menu")?.focus();
    this.#menu.hidden = !isOpen;
    this.mark("aria-expanded", { "show-menu": isOpen });
  }

  /** @returns {void} */
  #confirmStartAgain() {
    const words = "Nothing that you drew or wrote here is left for the next person. It cannot be undone.";
    const onclick = () => (dialog.close(), this.#actions.startAgain());
    const confirm = button("again", "Start again", { id: "confirm", class: "primary", onclick });
    const dialog = showDialog(this.element, "start-again", "Start again?", html("p", {}, words), html("footer", {}, confirm));
  }
}
