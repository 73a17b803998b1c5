/** One face that stays on the screen while the gallery changes. */
/** @import { FaceName, GalleryPhoto } from "../api.js" */
/** @import { Backend } from "./backend.js" */
import { ApiError } from "./backend.js";

/** @typedef {GalleryPhoto & { face: number }} Face */

export class ShownFace {
  /** @type {Face | undefined} */
  face;
  /** @type {FaceName | undefined} */
  #name;
  #backend;
  #render;

  /**
   * @param {() => Backend} backend
   * @param {(face: Face | undefined) => void} render is called when the face or its caption has changed, or it has gone
   */
  constructor(backend, render) {
    this.#backend = backend;
    this.#render = render;
  }

  /**
   * @param {Face | FaceName | undefined} face is looked up if it is only a name
   * @returns {void}
   */
  show(face) {
    this.#name = face && { photo: face.photo, face: face.face ?? 0 };
    this.#set(face && "thumbnail" in face ? face : undefined);
    if (!this.face) this.refresh();
  }

  /**
   * Asks whether the gallery still has the face. If the server cannot be reached, nothing changes.
   * @returns {Promise<void>}
   */
  async refresh() {
    const [name, backend] = [this.#name, this.#backend()];
    if (!name) return;
    try {
      const { photo, face, thumbnail, caption } = await backend.portrait(name);
      if (name === this.#name) this.#set({ photo, face, caption, thumbnail: backend.thumbnailUrl(thumbnail) });
    } catch (error) {
      if (name === this.#name && error instanceof ApiError && error.code === "bad_target") this.#set(undefined);
    }
  }

  /**
   * @param {Face | undefined} face
   * @returns {void}
   */
  #set(face) {
    const isSame = /** @type {const} */ (["photo", "thumbnail", "caption"]).every((field) => face?.[field] === this.face?.[field]);
    this.face = face;
    if (!isSame) this.#render(face);
  }
}
