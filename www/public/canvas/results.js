/** The closest matches, or some of the gallery while the canvas is empty. */
/** @import { AnswerEvent, DrawingEvent, GalleryEvent, GalleryPhoto, Match } from "../client.js" */
/** @import { Judge } from "./steering.js" */
import { iconButton } from "./controls.js";
import { html, picture, prefersStillness, say } from "./dom.js";
import { PhotoGrid, fitted } from "./grid.js";
import { steadied } from "./order.js";
import { Verdicts } from "./steering.js";

/** More are asked for than are shown, so that the last place is as steady as the others. */
const RUNNERS_UP = 4;
const ADDED_BY_SHOW_MORE = 20;
const MOST_SHOWN = 300;
/** In pixels. A smaller tile has no room for a caption and buttons beside its own target. */
const ROOMY_TILE = 104;
const CAMERA_NAME = /(^|\/)_?(img|dsc[nf]?|pxl|p)?[\d\s()._-]+(\.\w+)?$/i;

export class Results {
  #list = html("ol", { id: "photos", role: "list" });
  #heading = html("h2", { id: "heading" }, "Gallery");
  #more = html("button", { id: "more", hidden: true, onclick: () => this.#showMore() }, "Show more");
  #shelf = html("div", { class: "shelf" }, this.#list, this.#more);
  #sample = html(
    "p",
    { id: "sample", class: "note", hidden: true },
    "Sample portraits of no real person. For your own photos: ",
    html("code", {}, "sketchless serve FOLDER"),
  );
  #viewer = html("figure", { id: "viewer", hidden: true, onkeydown: (key) => key.key === "Escape" && this.#closeViewer() });
  #spoken = html("p", { class: "spoken", "aria-live": "polite" });
  #grid = new PhotoGrid(this.#list, (photo) => this.#makeTile(photo));
  element = html("section", { id: "results", "aria-labelledby": "heading" });
  /** @type {Verdicts} */
  #verdicts;
  /** @type {() => void} */
  #askAgain;
  /** @type {GalleryPhoto[]} */
  #preview = [];
  /** @type {string[]} */
  #order = [];
  /** @type {HTMLElement | undefined} */
  #enlargedFrom;
  #gallery = { names: false, photos: 0 };
  #page = 10;
  #extra = 0;
  #drawing = { empty: true, revision: 0, penDown: false };
  #shownRevision = 0;

  /**
   * @param {Judge} judge
   * @param {() => void} askAgain is called when `wanted` has changed
   * @param {AbortSignal} signal
   */
  constructor(judge, askAgain, signal) {
    this.#askAgain = askAgain;
    this.#verdicts = new Verdicts((face, isWanted) => (this.#closeViewer(), judge(face, isWanted)));
    const title = html("div", { class: "title" }, this.#heading, this.#verdicts.row);
    this.element.append(title, this.#shelf, this.#sample, this.#viewer, this.#spoken);
    const resizing = new ResizeObserver(() => this.#fit());
    resizing.observe(this.#shelf);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  /** @returns {number} */
  get count() {
    return this.#page + this.#extra;
  }

  /** @returns {number} */
  get wanted() {
    return this.count + RUNNERS_UP;
  }

  /**
   * @param {number} page how many to show at first
   * @returns {void}
   */
  reset(page) {
    [this.#page, this.#extra] = [page, 0];
    this.#closeViewer();
    if (this.#drawing.empty) this.showPreview();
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
    if (this.#drawing.empty || !preview.length) this.showPreview();
  }

  /**
   * @param {DrawingEvent} drawing
   * @returns {void}
   */
  onDrawing(drawing) {
    this.#drawing = drawing;
    this.#verdicts.show(drawing.steering);
    this.#showWhetherBehind();
    if (!drawing.empty) return;
    this.showPreview();
    if (this.#extra) {
      this.#extra = 0;
      this.#askAgain();
    }
  }

  /**
   * @param {AnswerEvent} answer
   * @returns {Promise<void>}
   */
  async onAnswer({ matches, revision, prepass }) {
    const shown = steadied(matches, this.#order).slice(0, this.count);
    const hasMore = matches.length > shown.length && shown.length < MOST_SHOWN;
    this.#order = shown.map(({ photo }) => photo);
    const before = this.#list.children.length;
    if (!(await this.#show("matches", shown, revision, hasMore))) return;
    this.#list.dataset.prepass = prepass;
    if (shown[0] && !this.#drawing.penDown) say(this.#spoken, `Closest match: ${this.#labelOf(shown[0]) || "a photo with no caption"}`);
    const firstNew = this.#extra ? this.#list.children[before] : undefined;
    if (firstNew instanceof HTMLElement) {
      this.#shelf.scrollTo({ top: firstNew.offsetTop, behavior: prefersStillness() ? "auto" : "smooth" });
    }
  }

  /** @returns {void} */
  showPreview() {
    this.#order = [];
    say(this.#spoken, "");
    this.#show("gallery", this.#preview.slice(0, this.#page + 2), this.#drawing.revision, false);
  }

  /**
   * @param {"gallery" | "matches"} kind
   * @param {GalleryPhoto[]} photos
   * @param {number} revision that of the drawing which they belong to
   * @param {boolean} hasMore
   * @returns {Promise<boolean>}
   */
  async #show(kind, photos, revision, hasMore) {
    if (!(await this.#grid.show(photos))) return false;
    this.#list.dataset.shows = kind;
    this.#more.hidden = !hasMore;
    this.#shownRevision = revision;
    this.#showWhetherBehind();
    say(this.#heading, kind === "gallery" ? "Gallery" : "Closest matches");
    this.#fit();
    return true;
  }

  /** @returns {void} */
  #showWhetherBehind() {
    this.#list.setAttribute("aria-busy", `${this.#shownRevision < this.#drawing.revision}`);
  }

  /** @returns {void} */
  #fit() {
    const room = { width: this.#shelf.offsetWidth, height: this.#shelf.offsetHeight };
    const { columns, rowHeight, side } = fitted(this.#page + 1, room);
    this.#shelf.style.setProperty("--columns", `${columns}`);
    this.#shelf.style.setProperty("--row", `${rowHeight}px`);
    this.#shelf.style.setProperty("--rest", `${columns - (this.#list.children.length % columns)}`);
    this.#shelf.classList.toggle("roomy", side >= ROOMY_TILE);
  }

  /** @returns {void} */
  #showMore() {
    this.#extra = Math.min(this.#extra + ADDED_BY_SHOW_MORE, MOST_SHOWN - this.#page);
    this.#askAgain();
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
    [this.#viewer.hidden, this.#shelf.inert, this.#enlargedFrom] = [false, true, from];
    close.focus({ preventScroll: true });
  }

  /** @returns {void} */
  #closeViewer() {
    const hadFocus = this.#viewer.matches(":focus-within");
    [this.#viewer.hidden, this.#shelf.inert] = [true, false];
    this.#viewer.replaceChildren();
    const next = this.#enlargedFrom?.isConnected ? this.#enlargedFrom : this.#list.querySelector("button");
    if (hadFocus) next?.focus({ preventScroll: true });
  }

  /**
   * @param {GalleryPhoto} photo
   * @returns {string} its caption, or else a file name that the key may see and that says something
   */
  #labelOf({ photo, caption }) {
    return caption ?? (this.#gallery.names && !CAMERA_NAME.test(photo) ? photo.replace(/^\.uploads\//, "") : "");
  }
}
