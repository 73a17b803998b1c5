/** The closest matches, or some of the gallery while there is nothing to search with. */
/** @import { GalleryPhoto, Match } from "../api.js" */
/** @import { AnswerEvent, DrawingEvent, GalleryEvent } from "../client.js" */
/** @import { Judge } from "./verdicts.js" */
import { iconButton } from "./controls.js";
import { html, picture, prefersReducedMotion, setText } from "./dom.js";
import { PhotoGrid, gridLayout } from "./grid.js";
import { stableOrder } from "./order.js";
import { Verdicts } from "./verdicts.js";

/** Extra matches are requested, so that `stableOrder` can keep a photo in the last place when it drops just below it. */
const RUNNERS_UP = 4;
const ADDED_BY_SHOW_MORE = 20;
const MOST_SHOWN = 300;
/** In pixels. On a smaller tile, the caption and the verdict buttons would leave too little of the photo to tap. */
const LARGE_TILE = 88;
const CAMERA_NAME = /(^|\/)_?(img|dsc[nf]?|pxl|p)?[\d\s()._-]+(\.\w+)?$/i;

export class Results {
  #list = html("ol", { id: "photos", role: "list" });
  #heading = html("h2", { id: "heading" }, "Gallery");
  #more = html("button", { id: "more", hidden: true, onclick: () => this.#showMore() }, "Show more");
  #scroller = html("div", { class: "shelf" }, this.#list, this.#more);
  #sample = html(
    "p",
    { id: "sample", class: "note", hidden: true },
    "Sample portraits of no real person. For your own photos: ",
    html("code", {}, "sketchless serve FOLDER"),
  );
  #viewer = html("figure", { id: "viewer", hidden: true, onkeydown: (key) => key.key === "Escape" && this.#closeViewer() });
  #announcement = html("p", { class: "spoken", "aria-live": "polite" });
  #grid = new PhotoGrid(this.#list, (photo) => this.#makeTile(photo));
  element = html("section", { id: "results", "aria-labelledby": "heading" });
  #verdicts;
  #updateQuery;
  /** @type {GalleryPhoto[]} */
  #preview = [];
  /** @type {string[]} */
  #order = [];
  /** @type {HTMLElement | undefined} */
  #enlargedFrom;
  #gallery = { names: false, photos: 0 };
  #pageSize = 10;
  #extra = 0;
  #drawing = { hasNothingToSearch: true, revision: 0, penDown: false };
  #shownRevision = 0;

  /**
   * @param {Judge} judge
   * @param {() => void} updateQuery is called when `countToRequest` has changed
   * @param {AbortSignal} signal
   */
  constructor(judge, updateQuery, signal) {
    this.#updateQuery = updateQuery;
    this.#verdicts = new Verdicts((face, isWanted) => (this.#closeViewer(), judge(face, isWanted)));
    const title = html("div", { class: "title" }, this.#heading, this.#verdicts.row);
    this.element.append(title, this.#scroller, this.#sample, this.#viewer, this.#announcement);
    const resizing = new ResizeObserver(() => this.#fit());
    resizing.observe(this.#scroller);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  /** @returns {number} */
  get count() {
    return this.#pageSize + this.#extra;
  }

  /** @returns {number} */
  get countToRequest() {
    return this.count + RUNNERS_UP;
  }

  /**
   * @param {number} page how many to show at first
   * @returns {void}
   */
  reset(page) {
    [this.#pageSize, this.#extra] = [page, 0];
    this.#closeViewer();
    if (this.#drawing.hasNothingToSearch) this.showPreview();
  }

  /**
   * @param {Pick<GalleryEvent, "preview" | "sample" | "names" | "photos">} gallery
   * @returns {void}
   */
  onGallery({ preview, sample, names, photos }) {
    // The enlarged photo may be the one that has been deleted.
    if (photos < this.#gallery.photos) this.#closeViewer();
    if (names !== this.#gallery.names) this.#grid.forgetTiles();
    this.#gallery = { names, photos };
    this.#preview = preview;
    this.#sample.hidden = !sample;
    if (this.#drawing.hasNothingToSearch || !preview.length) this.showPreview();
  }

  /**
   * @param {DrawingEvent} drawing
   * @returns {void}
   */
  onDrawing(drawing) {
    this.#drawing = drawing;
    this.#verdicts.show(drawing.steering);
    this.#updateBusy();
    if (!drawing.hasNothingToSearch) return;
    this.showPreview();
    if (this.#extra) {
      this.#extra = 0;
      this.#updateQuery();
    }
  }

  /**
   * @param {AnswerEvent} answer
   * @returns {Promise<void>}
   */
  async onAnswer({ matches, revision, prepass }) {
    if (!matches.length) return this.showPreview();
    const visible = stableOrder(matches, this.#order).slice(0, this.count);
    const hasMore = matches.length > visible.length && visible.length < MOST_SHOWN;
    this.#order = visible.map(({ photo }) => photo);
    const before = this.#list.children.length;
    if (!(await this.#show("matches", visible, revision, hasMore))) return;
    this.#list.dataset.prepass = prepass;
    if (visible[0] && !this.#drawing.penDown) setText(this.#announcement, `Closest match: ${this.#labelOf(visible[0]) || "a photo with no caption"}`);
    const firstNew = this.#extra ? this.#list.children[before] : undefined;
    if (firstNew instanceof HTMLElement) {
      this.#scroller.scrollTo({ top: firstNew.offsetTop, behavior: prefersReducedMotion() ? "auto" : "smooth" });
    }
  }

  /** @returns {void} */
  showPreview() {
    this.#order = [];
    setText(this.#announcement, "");
    this.#show("gallery", this.#preview.slice(0, this.#pageSize + 2), this.#drawing.revision, false);
  }

  /**
   * @param {"gallery" | "matches"} kind
   * @param {GalleryPhoto[]} photos
   * @param {number} revision of the drawing that was searched for
   * @param {boolean} hasMore
   * @returns {Promise<boolean>}
   */
  async #show(kind, photos, revision, hasMore) {
    if (!(await this.#grid.show(photos))) return false;
    this.#list.dataset.shows = kind;
    this.#more.hidden = !hasMore;
    this.#shownRevision = revision;
    this.#updateBusy();
    setText(this.#heading, kind === "gallery" ? "Gallery" : "Closest matches");
    this.#fit();
    return true;
  }

  /** @returns {void} */
  #updateBusy() {
    this.#list.setAttribute("aria-busy", `${this.#shownRevision < this.#drawing.revision}`);
  }

  /** @returns {void} */
  #fit() {
    const space = { width: this.#scroller.offsetWidth, height: this.#scroller.offsetHeight };
    const { columns, rowHeight, side } = gridLayout(this.#pageSize + 1, space);
    this.#scroller.style.setProperty("--columns", `${columns}`);
    this.#scroller.style.setProperty("--row", `${rowHeight}px`);
    this.#scroller.style.setProperty("--rest", `${columns - (this.#list.children.length % columns)}`);
    this.#scroller.classList.toggle("roomy", side >= LARGE_TILE);
  }

  /** @returns {void} */
  #showMore() {
    this.#extra = Math.min(this.#extra + ADDED_BY_SHOW_MORE, MOST_SHOWN - this.#pageSize);
    this.#updateQuery();
  }

  /**
   * @param {GalleryPhoto | Match} photo
   * @returns {HTMLElement}
   */
  #makeTile(photo) {
    const label = this.#labelOf(photo);
    /** @type {HTMLButtonElement} */
    const enlarge = html(
      "button",
      { class: "enlarge", "aria-label": `Enlarge ${label || "this photo"}`, onclick: () => this.#enlarge(photo, enlarge) },
      picture(photo.thumbnail),
    );
    const verdicts = "face" in photo ? this.#verdicts.buttonsFor(photo, label, "icons") : [];
    return html("li", { "data-photo": photo.photo, title: label || undefined }, enlarge, html("span", {}, label), ...verdicts);
  }

  /**
   * @param {GalleryPhoto | Match} photo
   * @param {HTMLElement} from
   * @returns {void}
   */
  #enlarge(photo, from) {
    const close = iconButton("close", "Back to the matches", { id: "back", onclick: () => this.#closeViewer() });
    const verdicts = "face" in photo ? this.#verdicts.buttonsFor(photo, this.#labelOf(photo), "words") : [];
    const caption = html("figcaption", {}, html("span", {}, this.#labelOf(photo)), close);
    this.#viewer.replaceChildren(caption, picture(photo.thumbnail), html("footer", {}, ...verdicts));
    [this.#viewer.hidden, this.#scroller.inert, this.#enlargedFrom] = [false, true, from];
    close.focus({ preventScroll: true });
  }

  /** @returns {void} */
  #closeViewer() {
    const hadFocus = this.#viewer.matches(":focus-within");
    [this.#viewer.hidden, this.#scroller.inert] = [true, false];
    this.#viewer.replaceChildren();
    const next = this.#enlargedFrom?.isConnected ? this.#enlargedFrom : this.#list.querySelector("button");
    if (hadFocus) next?.focus({ preventScroll: true });
  }

  /**
   * @param {GalleryPhoto} photo
   * @returns {string} its caption, or else its file name, if the key may see names and a camera did not generate it
   */
  #labelOf({ photo, caption }) {
    return caption ?? (this.#gallery.names && !CAMERA_NAME.test(photo) ? photo.replace(/^\.uploads\//, "") : "");
  }
}
