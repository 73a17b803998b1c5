/** A gallery's photos, with their captions and crops. */
/** @import { GalleryState, ListedPhoto } from "../api.js" */
import { iconButton } from "../canvas/controls.js";
import { html, setText } from "../canvas/dom.js";
import { counted } from "../canvas/labels.js";
import { call, pathOf, reportErrors, thumbnail } from "./requests.js";
import { Erasure } from "./erasure.js";
import { confirmThen } from "./forms.js";
import { uploadZone } from "./uploads.js";

const PAGE = 48;

export class PhotosTab {
  #list = html("ul", { id: "photos" });
  #find = html("input", { id: "find", type: "search", placeholder: "Find by name or caption", "aria-label": "Find", oninput: () => this.#goToOffset(0) });
  #back = html("button", { onclick: () => this.#goToOffset(this.#offset - PAGE) }, "Previous");
  #next = html("button", { id: "next", onclick: () => this.#goToOffset(this.#offset + PAGE) }, "Next");
  #range = html("span", { class: "note" });
  #offset = 0;
  #latestRequest = 0;
  /** @type {Map<string, HTMLElement>} Unchanged cards are reused, so that a half-typed caption survives an update. */
  #cards = new Map();
  #gallery;

  /** @param {GalleryState} gallery */
  constructor(gallery) {
    this.#gallery = gallery;
    const pager = html("footer", {}, this.#find, this.#range, this.#back, this.#next);
    this.element = html("div", {}, uploadZone(gallery), pager, this.#list);
  }

  update = reportErrors(async () => {
    const request = ++this.#latestRequest;
    const found = await call("GET", pathOf(this.#gallery, "/photos"), { find: this.#find.value, offset: this.#offset, limit: PAGE + 1 });
    if (request !== this.#latestRequest) return;
    if (!found.length && this.#offset) return this.#goToOffset(this.#offset - PAGE);
    const cards = found.slice(0, PAGE).map((photo) => {
      const key = JSON.stringify({ ...photo, caption: undefined });
      return /** @type {const} */ ([key, this.#cards.get(key) ?? this.#card(photo)]);
    });
    const before = this.#cards;
    this.#cards = new Map(cards);
    for (const [key, card] of before) if (!this.#cards.has(key)) card.remove();
    cards.forEach(([, card], at) => this.#list.children[at] === card || this.#list.insertBefore(card, this.#list.children[at] ?? null));
    [this.#back.disabled, this.#next.disabled] = [!this.#offset, found.length <= PAGE];
    setText(this.#range, cards.length ? `${this.#offset + 1} to ${this.#offset + cards.length}` : "No photos");
  });

  /**
   * @param {number} offset
   * @returns {void}
   */
  #goToOffset(offset) {
    this.#offset = offset;
    this.update();
  }

  /**
   * @param {ListedPhoto} listed
   * @returns {HTMLElement}
   */
  #card({ id, photo, caption, faces, removed_faces: removed }) {
    /** @type {(method: string, rest: string, parameters?: {}, body?: {}) => Promise<void>} */
    const change = (method, rest, parameters, body) => call(method, pathOf(this.#gallery, rest), { photo: id, ...parameters }, body).then(() => this.update());
    const crops = faces.map(({ face, thumbnail: path }) => {
      const wrong = iconButton("close", "Remove this crop", { class: "icon wrong", onclick: reportErrors(() => change("DELETE", "/faces", { face })) });
      const erase = iconButton("eraser", "Erase this person…", { class: "icon erase", onclick: () => new Erasure(this.#gallery, { photo: id, face }, this.update) });
      return html("div", {}, thumbnail(path), wrong, erase);
    });
    const field = html("input", { class: "caption", value: caption ?? "", maxlength: 500, placeholder: "Caption", "aria-label": `Caption of ${photo}` });
    field.addEventListener("input", () => delete field.dataset.saved);
    const save = reportErrors(() => change("PATCH", "/photos", {}, { caption: field.value }).then(() => (field.dataset.saved = "")));
    field.addEventListener("change", save);
    const isUpload = photo.startsWith(".uploads/") || !(this.#gallery.folder || this.#gallery.default);
    const consequence = isUpload ? "It is gone for good, with its crops and any drawings recorded of it." : "Its crops and any drawings recorded of it are deleted. The file stays in the folder, and is kept out.";
    const onclick = () => confirmThen("Delete this photo?", `${photo}: ${consequence}`, "Delete", () => change("DELETE", "/photos"));
    const restore = html("button", { class: "restore", onclick: reportErrors(() => change("POST", "/restore")) }, `Restore ${counted(removed, "crop")}`);
    return html(
      "li",
      { title: photo },
      html("div", { class: "crops" }, ...(crops.length ? crops : [html("p", { class: "note" }, removed ? "No crops" : "Indexing…")])),
      html("p", { class: "file", title: `${photo}\nId: ${id}` }, photo.replace(/^\.uploads\//, "")),
      html("footer", {}, field, iconButton("clear", `Delete ${photo}`, { class: "icon delete", onclick })),
      removed ? restore : "",
    );
  }
}
