/** The tools beside the paper, their menu and their keys. */
/** @import { DrawingEvent } from "../client.js" */
/** @import { Icon } from "./controls.js" */
import { button, iconButton, showDialog } from "./controls.js";
import { html } from "./dom.js";

/**
 * @typedef {object} Actions
 * @property {(erases: boolean) => void} useEraser
 * @property {() => void} undo
 * @property {() => void} redo
 * @property {() => void} clear
 * @property {() => void} open
 * @property {(format: "png" | "svg" | "json") => void} save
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
  /** @type {Actions} */
  #actions;
  #menu = html("div", { id: "menu", hidden: true, onclick: () => this.#showMenu(false) });

  /**
   * @param {Actions} actions
   * @param {AbortSignal} signal
   */
  constructor(actions, signal) {
    this.#actions = actions;
    this.#menu.append(
      this.#add(button, "open", "open", "Open a sketch…", "Control+O", actions.open),
      this.#add(button, "save-png", "save", "Save as PNG", "Control+S", () => actions.save("png")),
      this.#add(button, "save-svg", "save", "Save as SVG", "", () => actions.save("svg")),
      this.#add(button, "save-json", "save", "Save as a drawing", "", () => actions.save("json")),
      html("hr"),
      this.#add(button, "left-handed", "hand", "Left-handed", "", actions.swapHand),
      this.#add(button, "dark", "dark", "Dark", "", actions.swapTheme),
    );
    this.element.append(
      this.#add(iconButton, "pen", "pen", "Pen", "P", () => this.useEraser(false)),
      this.#add(iconButton, "eraser", "eraser", "Eraser", "E", () => this.useEraser(true)),
      this.#add(iconButton, "undo", "undo", "Undo", "Control+Z", actions.undo),
      this.#add(iconButton, "redo", "redo", "Redo", "Control+Shift+Z Control+Y", actions.redo),
      this.#add(iconButton, "clear", "clear", "Clear", "Delete", actions.clear),
      this.#add(iconButton, "again", "again", "Start again", "", () => this.#confirmStartAgain()),
      this.#add(iconButton, "show-menu", "menu", "Open, save and settings", "", () => this.#showMenu(this.#menu.hidden)),
      this.#menu,
    );
    /** @type {(event: Event) => void} */
    const closeMenu = (event) => void (event.composedPath().includes(this.element) || this.#showMenu(false));
    addEventListener("pointerdown", closeMenu, { signal });
    this.#showMenu(false);
  }

  /**
   * @param {typeof button} make
   * @param {string} id
   * @param {Icon} icon
   * @param {string} label
   * @param {string} keys
   * @param {() => void} act
   * @returns {HTMLButtonElement}
   */
  #add(make, id, icon, label, keys, act) {
    const title = keys ? `${label} (${keys.split(" ")[0]?.replace("Control", "Ctrl")})` : label;
    /** @type {HTMLButtonElement} */
    const made = make(icon, label, {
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
   * A button that was truly disabled would drop the focus, and the keys with it.
   * @param {Pick<DrawingEvent, "canUndo" | "canRedo" | "empty">} drawing
   * @returns {void}
   */
  show({ canUndo, canRedo, empty }) {
    const saving = { "save-png": empty, "save-svg": empty, "save-json": empty };
    this.mark("aria-disabled", { undo: !canUndo, redo: !canRedo, clear: empty, ...saving });
  }

  /**
   * @param {boolean} erases
   * @returns {void}
   */
  useEraser(erases) {
    this.mark("aria-pressed", { pen: !erases, eraser: erases });
    this.#actions.useEraser(erases);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {void}
   */
  onKey(event) {
    if (event.key === "Escape") return this.#showMenu(false);
    // On a keyboard without Latin letters, a key is known by its place.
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
    const words = "Nothing that you drew here is left for the next person. It cannot be undone.";
    const onclick = () => (dialog.close(), this.#actions.startAgain());
    const confirm = button("again", "Start again", { id: "confirm", class: "primary", onclick });
    const dialog = showDialog(this.element, "start-again", "Start again?", html("p", {}, words), html("footer", {}, confirm));
  }
}
