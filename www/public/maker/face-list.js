/** The faces of the lesson, each with its caption. A face of a group photo stands by itself. */
/** @import { FoundFace } from "./reading.js" */
import { iconButton } from "../canvas/controls.js";
import { html } from "../canvas/dom.js";
import { portraitTick } from "../lesson/form.js";

/** @typedef {{ face: FoundFace, caption: HTMLInputElement, element: HTMLElement }} Card */

export class FaceList {
  element = html("ul", { id: "faces", class: "faces" });
  undo = html("button", { id: "put-back", hidden: true, onclick: () => this.#putBack() }, "Put back the last face");
  /** @type {Map<string, Card>} By thumbnail, so a photo that is added twice gives its faces once. */
  #cards = new Map();
  /** @type {Card[]} */
  #removed = [];
  /** @type {Set<string>} In the order in which they were ticked. */
  #portraits = new Set();
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.element.addEventListener("input", onChange);
  }

  /** @returns {Card[]} */
  get #kept() {
    return [...this.#cards.values()].filter((card) => !card.element.hidden);
  }

  /** @returns {number} */
  get count() {
    return this.#cards.size - this.#removed.length;
  }

  /** @returns {{ photos: object[], portraits: string[] }} */
  get contents() {
    const photos = this.#kept.map(({ face, caption }) => ({ caption: caption.value.trim() || undefined, faces: [face] }));
    return { photos, portraits: [...this.#portraits].filter((id) => !this.#cards.get(id)?.element.hidden) };
  }

  /**
   * @param {FoundFace} face
   * @param {string} fileName is shown here, and never goes into the lesson
   * @returns {boolean} false if the face has been removed, and stays out
   */
  add(face, fileName) {
    const id = face.indexed.thumbnail;
    const known = this.#cards.get(id);
    if (known) return !known.element.hidden;
    const caption = html("input", { maxlength: 500, placeholder: "Caption", "aria-label": `Caption of a face in ${fileName}`, autocomplete: "off" });
    /** @type {Card} */
    const card = { face, caption, element: html("li", { title: fileName }) };
    card.element.append(
      html("img", { src: `data:image/jpeg;base64,${face.picture.jpeg}`, alt: `A face in ${fileName}` }),
      caption,
      portraitTick((isTicked) => (isTicked ? this.#portraits.add(id) : this.#portraits.delete(id))),
      iconButton("clear", "Remove this face", { class: "icon remove", "data-changes-view": true, onclick: () => this.#setRemoved(card, true) }),
    );
    this.#cards.set(id, card);
    this.element.append(card.element);
    this.#onChange();
    return true;
  }

  /** @returns {void} */
  #putBack() {
    const last = this.#removed.at(-1);
    if (last) this.#setRemoved(last, false);
  }

  /**
   * @param {Card} card
   * @param {boolean} isRemoved
   * @returns {void}
   */
  #setRemoved(card, isRemoved) {
    this.#removed = [...this.#removed.filter((other) => other !== card), ...(isRemoved ? [card] : [])];
    card.element.hidden = isRemoved;
    this.undo.hidden = !this.#removed.length;
    this.#onChange();
  }
}
