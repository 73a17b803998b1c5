/** The closest matches, or some of the gallery while there is nothing to search with. */
/** @import { GalleryPhoto, Match } from "../api.js" */
/** @import { AnswerEvent, DrawingEvent, GalleryEvent } from "../client.js" */
/** @import { Backend } from "./backend.js" */
/** @import { Face } from "./shown-face.js" */
import { button } from "./controls.js";
import { html, picture, prefersReducedMotion, setText } from "./dom.js";
import { PhotoGrid, gridLayout } from "./grid.js";
import { counted } from "./labels.js";
import { stableOrder } from "./order.js";
import { Viewer } from "./viewer.js";

/** Extra matches are requested, so that `stableOrder` can keep a photo in the last place when it drops just below it. */
const RUNNERS_UP = 4;
const ADDED_BY_SHOW_MORE = 20;
const MOST_SHOWN = 300;
/** In pixels. On a smaller tile, a caption would leave too little of the photo. */
const LARGE_TILE = 72;

/**
 * @typedef {object} Context
 * @property {() => Backend} backend
 * @property {(photo: GalleryPhoto) => string} labelOf
 * @property {() => void} updateQuery is called when `countToRequest` has changed
 * @property {() => void} choose
 * @property {() => void} forgetRounds
 * @property {(face: Face) => void} onFound
 */

export class Results {
  #list = html("ol", { id: "photos", role: "list", "data-changes-view": true });
  #heading = html("h2", { id: "heading" }, "Gallery");
  #more = html("button", { id: "more", hidden: true, "data-changes-view": true, onclick: () => this.#showMore() }, "Show more");
  #allSeen = html("p", { id: "all-seen", class: "note", hidden: true }, "You have seen every face in your rounds.");
  #scroller = html("div", { class: "shelf" }, this.#list, this.#more, this.#allSeen);
  #choose = button("choose", "Help me choose", { id: "choose", class: "primary", hidden: true, onclick: () => this.#context.choose() });
  #forget = button("close", "", { id: "forget", hidden: true, onclick: () => (this.#choose.focus(), this.#context.forgetRounds()) });
  #sample = html(
    "p",
    { id: "sample", class: "note", hidden: true },
    "Sample portraits of no real person. For your own photos: ",
    html("code", {}, "sketchless serve FOLDER"),
  );
  #announcement = html("p", { class: "spoken", "aria-live": "polite" });
  #grid = new PhotoGrid(this.#list, (photo) => this.#makeTile(photo), { glides: true });
  element = html("section", { id: "results", "aria-labelledby": "heading" });
  #viewer;
  #context;
  /** @type {GalleryPhoto[]} */
  #preview = [];
  /** @type {string[]} */
  #order = [];
  /** @type {AnswerEvent | undefined} The last answer, if it is not shown in its own order. */
  #reordered;
  /** @type {HTMLElement | undefined} */
  #enlargedFrom;
  #showsNames = false;
  #pageSize = 10;
  #extra = 0;
  /** @type {Pick<DrawingEvent, "hasNothingToSearch" | "revision" | "edits" | "penDown" | "rounds">} */
  #drawing = { hasNothingToSearch: true, revision: 0, edits: 0, penDown: false, rounds: [] };
  #shownRevision = 0;

  /**
   * @param {Context} context
   * @param {AbortSignal} signal
   */
  constructor(context, signal) {
    this.#context = context;
    this.#viewer = new Viewer({ ...context, onToggle: (isOpen, hadFocus) => this.#onViewer(isOpen, hadFocus) });
    const title = html("div", { class: "title", "data-changes-view": true }, this.#heading, this.#forget, this.#choose);
    this.element.append(title, this.#scroller, this.#sample, this.#viewer.element, this.#announcement);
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
    this.#viewer.close();
    if (this.#drawing.hasNothingToSearch) this.showPreview();
  }

  /**
   * @param {Pick<GalleryEvent, "preview" | "sample" | "names">} gallery
   * @returns {void}
   */
  onGallery({ preview, sample, names }) {
    if (preview.length) this.#viewer.refresh();
    else this.#viewer.close();
    if (names !== this.#showsNames) this.#grid.forgetTiles();
    this.#showsNames = names;
    this.#preview = preview;
    this.#sample.hidden = !sample;
    this.#choose.hidden = !preview.length;
    if (this.#drawing.hasNothingToSearch || !preview.length) this.showPreview();
  }

  /**
   * @param {DrawingEvent} drawing
   * @returns {void}
   */
  onDrawing(drawing) {
    const isEdited = drawing.edits !== this.#drawing.edits;
    this.#drawing = drawing;
    this.#updateBusy();
    const rounds = counted(drawing.rounds.length, "round");
    this.#forget.hidden = !drawing.rounds.length;
    Object.assign(this.#forget, { title: `Forget ${rounds}`, ariaLabel: `Forget ${rounds}` });
    setText(/** @type {Element} */ (this.#forget.lastElementChild), rounds);
    if (isEdited) this.#returnToBest();
    if (drawing.hasNothingToSearch) this.showPreview();
    else if (this.#reordered && !drawing.penDown) this.onAnswer(this.#reordered);
  }

  /**
   * @param {AnswerEvent} answer
   * @returns {Promise<void>}
   */
  async onAnswer(answer) {
    const { matches, revision, prepass } = answer;
    if (!matches.length && !this.#drawing.rounds.length) return this.showPreview();
    // With the pen up, the order follows from the search alone, and not from how the person got there.
    this.#reordered = this.#drawing.penDown ? answer : undefined;
    const visible = (this.#reordered ? stableOrder(matches, this.#order) : matches).slice(0, this.count);
    const hasMore = matches.length > visible.length && visible.length < MOST_SHOWN;
    this.#order = visible.map(({ photo }) => photo);
    const before = this.#list.children.length;
    if (!(await this.#show("matches", visible, revision, hasMore))) return;
    this.#list.dataset.prepass = prepass;
    if (visible[0] && !this.#drawing.penDown) setText(this.#announcement, `Closest match: ${this.#context.labelOf(visible[0]) || "a photo with no caption"}`);
    const firstNew = this.#extra ? this.#list.children[before] : undefined;
    if (firstNew instanceof HTMLElement) {
      this.#scroller.scrollTo({ top: firstNew.offsetTop, left: firstNew.offsetLeft, behavior: prefersReducedMotion() ? "auto" : "smooth" });
    }
  }

  /** @returns {void} */
  showPreview() {
    [this.#order, this.#reordered] = [[], undefined];
    setText(this.#announcement, "");
    this.#show("gallery", this.#preview.slice(0, this.#pageSize + 2), this.#drawing.revision, false);
  }

  /** @returns {void} */
  #returnToBest() {
    this.#viewer.close();
    this.#scroller.scrollTo(0, 0);
    if (!this.#extra) return;
    this.#extra = 0;
    this.#context.updateQuery();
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
    this.#allSeen.hidden = kind === "gallery" || photos.length > 0;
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
    this.#context.updateQuery();
  }

  /**
   * @param {GalleryPhoto | Match} photo
   * @returns {HTMLElement}
   */
  #makeTile(photo) {
    const label = this.#context.labelOf(photo);
    const onclick = () => ((this.#enlargedFrom = enlarge), this.#viewer.open({ face: 0, ...photo }));
    /** @type {HTMLButtonElement} */
    const enlarge = html("button", { class: "enlarge", "aria-label": `Enlarge ${label || "this photo"}`, onclick }, picture(photo.thumbnail));
    return html("li", { "data-photo": photo.photo, title: label || undefined }, enlarge, html("span", {}, label));
  }

  /**
   * @param {boolean} isOpen
   * @param {boolean} hadFocus
   * @returns {void}
   */
  #onViewer(isOpen, hadFocus) {
    for (const covered of [this.#scroller, this.#choose, this.#forget]) covered.inert = isOpen;
    const next = this.#enlargedFrom?.isConnected ? this.#enlargedFrom : this.#list.querySelector("button");
    if (hadFocus && !isOpen) next?.focus({ preventScroll: true });
  }
}
