/** One match, enlarged in place of the list. */
/** @import { Backend } from "./backend.js" */
/** @import { Face } from "./shown-face.js" */
import { button, iconButton } from "./controls.js";
import { html, picture, replaceKeepingFocus } from "./dom.js";
import { ShownFace } from "./shown-face.js";

export class Viewer {
  element = html("figure", { id: "viewer", hidden: true, "data-changes-view": true, onkeydown: (key) => key.key === "Escape" && this.close() });
  #close = iconButton("close", "Back to the matches", { id: "back", onclick: () => this.close() });
  #shown;
  #context;

  /**
   * @param {object} context
   * @param {() => Backend} context.backend
   * @param {(face: Face) => string} context.labelOf
   * @param {(face: Face) => void} context.onFound
   * @param {(isOpen: boolean, hadFocus: boolean) => void} context.onToggle
   */
  constructor(context) {
    this.#context = context;
    this.#shown = new ShownFace(context.backend, (face) => this.#render(face));
  }

  /**
   * @param {Face} face
   * @returns {void}
   */
  open(face) {
    this.#shown.show(face);
    this.#close.focus({ preventScroll: true });
  }

  /** @returns {void} */
  close() {
    this.#shown.show(undefined);
  }

  /** @returns {void} */
  refresh() {
    this.#shown.refresh();
  }

  /**
   * @param {Face | undefined} face
   * @returns {void}
   */
  #render(face) {
    const hadFocus = this.element.matches(":focus-within");
    this.element.hidden = !face;
    if (face) {
      const found = button("done", "That's the one", { id: "found", class: "primary", onclick: () => this.#context.onFound(face) });
      const caption = html("figcaption", {}, html("span", {}, this.#context.labelOf(face)), this.#close);
      replaceKeepingFocus(this.element, [caption, picture(face.thumbnail), html("footer", {}, found)]);
    } else this.element.replaceChildren();
    this.#context.onToggle(Boolean(face), hadFocus);
  }
}
