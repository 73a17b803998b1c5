/** The files that could not be read, and the photos that are not shown. */
/** @import { GalleryState, LeftOutPhoto } from "../api.js" */
import { html } from "../canvas/dom.js";
import { counted } from "../canvas/labels.js";
import { call, pathOf, reportErrors, thumbnail } from "./requests.js";
import { confirmThen } from "./forms.js";

/** Each row fetches a thumbnail, and a folder may have thousands of photos with no face. */
const PAGE = 100;

export class LeftOutTab {
  element = html("ul", { id: "left-out", class: "rows" });
  #limit = PAGE;

  update = reportErrors(async (/** @type {GalleryState} */ gallery) => {
    const { skipped, photos } = await call("GET", pathOf(gallery, "/left-out"));
    const more = html("button", { onclick: () => ((this.#limit += PAGE), this.update(gallery)) }, "Show more");
    const rows = [
      ...photos.slice(0, this.#limit).map((photo) => this.#rowOf(gallery, photo)),
      ...(photos.length > this.#limit ? [html("li", {}, more)] : []),
      ...skipped.map(({ file, reason }) => row(file, reason)),
    ];
    this.element.replaceChildren(...(rows.length ? rows : [html("li", { class: "note" }, "Nothing is left out.")]));
  });

  /**
   * @param {GalleryState} gallery
   * @param {LeftOutPhoto} listed
   * @returns {HTMLElement}
   */
  #rowOf(gallery, { id, photo, caption, reason, thumbnail: path, recordings }) {
    const name = [photo.replace(/^\.uploads\//, ""), caption].filter(Boolean).join(": ");
    /** @type {(method: string, rest: string) => Promise<void>} */
    const change = (method, rest) => call(method, pathOf(gallery, rest), { photo: id }).then(() => this.update(gallery));
    /** @type {(label: string) => HTMLElement} The button is disabled while it waits, since a second request would also restore the photo's removed faces. */
    const restore = (label) => {
      const onclick = reportErrors(() => ((made.disabled = true), change("POST", "/restore").finally(() => (made.disabled = false))));
      /** @type {HTMLButtonElement} */
      const made = html("button", { class: label.toLowerCase(), onclick }, label);
      return made;
    };
    /** @type {(label: string, consequence: string) => HTMLElement} */
    const remove = (label, consequence) => {
      const onclick = () => confirmThen(`${label} ${name}?`, consequence, label, () => change("DELETE", "/photos"));
      return html("button", { class: "delete", onclick }, label);
    };
    if (reason === "deleted") return row(name, "Deleted from the gallery. The file is still in the folder.", restore("Restore"));
    if (reason === "erased") {
      const onclick = () => confirmThen(`Show ${name} again?`, "Do this only if it was erased by mistake, or if consent has been given again.", "Show again", () => change("POST", "/restore"));
      return row(name, "The person in it was erased. The file is still in the folder, so delete it there.", html("button", { onclick }, "Show again"));
    }
    if (reason === "missing") {
      const kept = [caption && "its caption", recordings && counted(recordings, "recorded drawing")].filter(Boolean).join(" and ");
      return row(name, `Its file has left the folder. In case it comes back, the gallery still has ${kept}.`, remove("Forget", `The gallery loses ${kept} for good.`));
    }
    const made = row(name, "No face was found in it, so nobody is shown it.", restore("Include"), remove("Delete", "An upload is gone for good. A folder's file stays there, and is kept out."));
    if (path) made.prepend(thumbnail(path));
    return made;
  }
}

/**
 * @param {string} name
 * @param {string} reason
 * @param {...Node} controls
 * @returns {HTMLElement}
 */
function row(name, reason, ...controls) {
  return html("li", {}, html("div", {}, html("b", {}, name), html("p", { class: "note" }, reason)), html("footer", {}, ...controls));
}
