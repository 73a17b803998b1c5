/** Erases one person: pick their faces from the look-alikes, read what will go, and keep the receipt. */
/** @import { GalleryState, LookAlike, Receipt } from "../api.js" */
import { showDialog } from "../canvas/controls.js";
import { html, messageOf, setText } from "../canvas/dom.js";
import { counted } from "../canvas/labels.js";
import { download } from "../canvas/save-file.js";
import { call, pathOf, send, thumbnail } from "./requests.js";

const PAGE = 24;
const ADVICE =
  "Tick every face of this person. These are the most alike in each gallery, but the search goes by looks and can miss some, so also look through the photos yourself.";

export class Erasure {
  #body = html("div", { class: "erasure" });
  #problem = html("p", { role: "alert" });
  #actions = html("footer");
  /** @type {Set<string> | undefined} */
  #ticked;
  #limit = PAGE;
  #find;
  #onErased;

  /**
   * @param {GalleryState} gallery
   * @param {{ photo: string, face: number }} face
   * @param {() => unknown} onErased
   */
  constructor(gallery, face, onErased) {
    this.#find = () => call("GET", pathOf(gallery, "/look-alikes"), { ...face, limit: this.#limit });
    this.#onErased = onErased;
    showDialog(document.body, "erasure", "Erase a person", this.#body, this.#problem, this.#actions);
    this.#attempt(() => this.#showLookAlikes());
  }

  /**
   * @param {() => Promise<unknown> | void} step
   * @returns {Promise<void>}
   */
  async #attempt(step) {
    this.#actions.inert = true;
    setText(this.#problem, "");
    await Promise.resolve(step()).catch((error) => setText(this.#problem, `That did not work: ${messageOf(error)}.`));
    this.#actions.inert = false;
  }

  /**
   * @param {string} id
   * @param {string} label
   * @param {() => Promise<unknown> | void} step
   * @param {boolean} isMain
   * @returns {HTMLButtonElement}
   */
  #button(id, label, step, isMain = false) {
    return html("button", { id, class: isMain && "primary", onclick: () => this.#attempt(step) }, label);
  }

  /** @returns {Promise<void>} */
  async #showLookAlikes() {
    const found = await this.#find();
    const ticked = (this.#ticked ??= new Set(found.filter(({ same }) => same).map(({ id }) => id)));
    const next = this.#button("preview-erasure", "", () => this.#erase(true), true);
    // A file in several galleries has one face id, so its boxes are ticked together.
    const showTicks = () => {
      for (const box of this.#body.querySelectorAll("input")) box.checked = ticked.has(box.value);
      Object.assign(next, { textContent: `Go on with ${counted(ticked.size, "face")}`, disabled: !ticked.size });
    };
    const card = (/** @type {LookAlike} */ { id, photo, caption, thumbnail: path }) => {
      const onchange = () => (ticked.delete(id) || ticked.add(id), showTicks());
      const box = html("input", { type: "checkbox", value: id, onchange });
      return html("label", { title: photo }, thumbnail(path), html("span", {}, box, html("span", { class: "file" }, caption ?? photo)));
    };
    const byGallery = [...new Set(found.map(({ gallery }) => gallery))].map((name) => found.filter(({ gallery }) => gallery === name));
    const sections = byGallery.flatMap((faces) => [html("b", {}, faces[0]?.gallery ?? ""), html("div", { class: "look-alikes" }, ...faces.map(card))]);
    this.#body.replaceChildren(html("p", {}, ADVICE), ...sections);
    const more = this.#button("more-look-alikes", "Show more faces", () => ((this.#limit += 2 * PAGE), this.#showLookAlikes()));
    more.hidden = byGallery.every((faces) => faces.length < this.#limit);
    this.#actions.replaceChildren(more, next);
    showTicks();
  }

  /**
   * @param {boolean} preview
   * @returns {Promise<void>}
   */
  async #erase(preview) {
    /** @type {Receipt} */
    const { erased, day, went, remains } = await (await send("POST", "api/v1/admin/erase", { faces: [...(this.#ticked ?? [])], preview })).json();
    /** @type {[string, string[]][]} */
    const parts = [[erased ? `Erased on ${day}` : "This will be erased", went], ["What remains", remains]];
    this.#body.replaceChildren(...parts.flatMap(([title, lines]) => [html("b", {}, title), html("ul", {}, ...lines.map((line) => html("li", {}, line)))]));
    if (!erased) {
      return this.#actions.replaceChildren(this.#button("erase", "Erase", () => this.#erase(false), true), this.#button("back", "Back", () => this.#showLookAlikes()));
    }
    const text = parts.map(([title, lines]) => `${title}:\n${lines.map((line) => `- ${line}\n`).join("")}`).join("\n");
    const save = () => download(new Blob([text], { type: "text/plain" }), `erased-${day}.txt`);
    this.#actions.replaceChildren(this.#button("save-receipt", "Save this receipt", save, true));
    this.#onErased();
  }
}
