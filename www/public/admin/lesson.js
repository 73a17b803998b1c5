/** Saves a gallery as a lesson that needs no server. */
/** @import { FaceName, GalleryState } from "../api.js" */
import { html } from "../canvas/dom.js";
import { LessonForm, portraitTick } from "../lesson/form.js";
import { call, pathOf, reportErrors, sendForFile, thumbnail } from "./requests.js";

const MOST_SHOWN = 60;

export class LessonTab {
  #list = html("ul", { class: "faces" });
  #find = html("input", { type: "search", placeholder: "Find by name or caption", "aria-label": "Find", oninput: () => this.update() });
  /** @type {Map<string, FaceName>} In the order in which they were ticked. */
  #portraits = new Map();
  #latestRequest = 0;
  #gallery;

  /** @param {GalleryState} gallery */
  constructor(gallery) {
    this.#gallery = gallery;
    const captions = html("input", { id: "captions", type: "checkbox" });
    const form = new LessonForm(
      (settings, isPackage) =>
        sendForFile("POST", pathOf(gallery, "/lesson"), { ...settings, captions: captions.checked, portraits: [...this.#portraits.values()], package: isPackage }),
      { fields: [html("label", { class: "tick" }, captions, "Include the captions")] },
    );
    const advice = "A lesson holds all of this gallery's faces, and works in a browser with no server. To set portraits for pupils to practise on, tick them in order.";
    this.element = html("div", { class: "with-lesson-form" }, html("div", {}, html("p", {}, advice), this.#find, this.#list), form.element);
  }

  update = reportErrors(async () => {
    const request = ++this.#latestRequest;
    const found = await call("GET", pathOf(this.#gallery, "/photos"), { find: this.#find.value, limit: MOST_SHOWN });
    if (request !== this.#latestRequest) return;
    const cards = found.flatMap(({ id, photo, caption, faces }) =>
      faces.map(({ face, thumbnail: path }) => {
        const key = `${id} ${face}`;
        const onChange = (/** @type {boolean} */ isTicked) => (isTicked ? this.#portraits.set(key, { photo: id, face }) : this.#portraits.delete(key));
        return html("li", {}, Object.assign(thumbnail(path), { alt: caption ?? photo }), portraitTick(onChange, this.#portraits.has(key)));
      }),
    );
    this.#list.replaceChildren(...cards);
  });
}
