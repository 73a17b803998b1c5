/** The practice drawings that people have agreed to give. */
/** @import { GalleryState } from "../api.js" */
import { button, iconButton } from "../canvas/controls.js";
import { html, setText } from "../canvas/dom.js";
import { counted } from "../canvas/labels.js";
import { call, downloadFile, pathOf, reportErrors } from "./requests.js";
import { drawingFigure } from "./figures.js";
import { confirmThen } from "./forms.js";

const PAGE = 24;
const WORDS =
  "While recording is on, whoever finishes a practice is asked whether the drawing may be kept. " +
  "It is kept with its portrait and timing, and with no name. Training uses what is here.";

export class RecordingsTab {
  #switch = html("button", { id: "record" });
  #count = html("span", { id: "recorded", class: "note" });
  #list = html("ul", { id: "recordings", class: "cards" });
  #older = html("button", { hidden: true }, "Older");
  #offset = 0;
  /** "Delete all" stops at the newest recording that this tab has counted, so that none is deleted unseen. */
  #known = { count: 0, newest: 0 };

  /** @param {GalleryState} gallery */
  constructor(gallery) {
    this.#older.onclick = () => ((this.#offset += PAGE), this.update(gallery));
    const save = reportErrors(() => downloadFile(pathOf(gallery, "/recordings.zip"), "recordings.zip"));
    const deleteAll = () => {
      const { count, newest } = this.#known;
      const consequence = "They are gone for good. Any that have arrived since this list was loaded are kept.";
      confirmThen(`Delete ${counted(count, "recorded drawing")}?`, consequence, "Delete", () => this.#delete(gallery, { through: newest }));
    };
    const actions = [button("save", "Export", { id: "export", onclick: save }), button("clear", "Delete all", { id: "delete-all", onclick: deleteAll })];
    this.element = html("div", {}, html("p", {}, WORDS), html("footer", {}, this.#switch, ...actions, this.#count), this.#list, html("footer", {}, this.#older));
  }

  update = reportErrors(async (/** @type {GalleryState} */ gallery) => {
    const { recording, recordings, newest_recording: newest } = await call("GET", pathOf(gallery, "/training"));
    setText(this.#switch, recording ? "Recording is on: switch it off" : "Switch recording on");
    this.#switch.setAttribute("aria-pressed", `${recording}`);
    this.#switch.onclick = reportErrors(() => call("PUT", pathOf(gallery, "/recording"), {}, { on: !recording }).then(() => this.update(gallery)));
    setText(this.#count, counted(recordings, "drawing"));
    this.#older.hidden = this.#offset + PAGE >= recordings;
    const page = await call("GET", pathOf(gallery, "/recordings"), { offset: this.#offset });
    const cards = page.map(({ id, photo, day, drawing }) => {
      const onclick = () => confirmThen("Delete this drawing?", "It is gone for good.", "Delete", () => this.#delete(gallery, { id }));
      const caption = html("p", { class: "file" }, photo, html("br"), html("small", {}, day));
      return html("li", {}, drawingFigure(drawing), html("footer", {}, caption, iconButton("clear", "Delete this drawing", { onclick })));
    });
    this.#list.replaceChildren(...cards);
    this.#known = { count: recordings, newest: newest ?? 0 };
  });

  /**
   * @param {GalleryState} gallery
   * @param {Record<string, string | number>} which
   * @returns {Promise<void>}
   */
  async #delete(gallery, which) {
    await call("DELETE", pathOf(gallery, "/recordings"), which);
    if ("through" in which) this.#offset = 0;
    await this.update(gallery);
  }
}
