/** Joins the pad to the tools, the panels of each mode, and the server. */
/** @import { AnswerEvent, DrawingEvent, GalleryEvent, GalleryPhoto, SketchpadEvent } from "../client.js" */
/** @import { MatchesDetail } from "../embed.js" */
/** @import { Choices, Memory } from "./memory.js" */
/** @import { Mode, Settings } from "./settings.js" */
import { Sketchpad } from "../client.js";
import { Desk } from "./desk.js";
import { html } from "./dom.js";
import { saveDrawing, takeSketchFiles } from "./files.js";
import { GalleryMap } from "./map.js";
import { Practice } from "./practice/practice.js";
import { Results } from "./results.js";
import { Server } from "./server.js";
import { MODES } from "./settings.js";
import { Shadow } from "./shadow.js";
import { onStartAgain, resetPage, startAgainEverywhere } from "./start-again.js";
import { Status } from "./status.js";
import { Toolbar } from "./toolbar.js";

/** Writing a long drawing takes a moment, so it waits for a pause. */
const REMEMBER_AFTER_MS = 600;

/** @type {Record<Mode, [tab: string, title: string, hint: string]>} */
const WORDS = {
  search: ["Search", "Draw a face", "The closest photos appear after every stroke."],
  shadow: ["Shadow", "Draw over the shadow", "It blends the lines of the closest photos."],
  practice: ["Practice", "Draw the portrait", "See how few strokes it takes to find it."],
  map: ["Map", "Draw a face", "Watch your drawing travel across the gallery."],
};

export class Studio {
  #life = new AbortController();
  #desk = new Desk();
  #status = new Status();
  #shadow = new Shadow();
  #map = new GalleryMap();
  #frame = html("div", { class: "frame", "data-empty": true });
  #tabs = html("nav", { "aria-label": "Mode" });
  #systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  pad = new Sketchpad(this.#desk.canvas, (event) => this.#life.signal.aborted || this.#onEvent(event));
  #results = new Results(({ photo, face }, isWanted) => this.pad.judge(photo, face, isWanted), () => this.ask(), this.#life.signal);
  #toolbar = this.#makeToolbar();
  #files = takeSketchFiles(this.#frame, () => this.server, (json) => this.pad.load(json), (problem) => this.#desk.complain(problem));
  /** @type {Practice} */
  #practice;
  /** @type {Memory} */
  #memory;
  /** @type {Choices} */
  #choices;
  /** @type {GalleryEvent | undefined} */
  #gallery;
  /** @type {Pick<DrawingEvent, "strokes" | "empty" | "penDown" | "canUndo" | "canRedo" | "begunFor">} */
  #drawing = { strokes: 0, empty: true, penDown: false, canUndo: false, canRedo: false };
  #rememberTimer = 0;

  /**
   * @param {ShadowRoot} root
   * @param {Settings} settings
   * @param {Memory} memory
   * @param {string | undefined} drawing comes before the one in memory
   */
  constructor(root, settings, memory, drawing) {
    const remembered = memory.recall();
    this.settings = settings;
    this.server = new Server(settings);
    [this.#memory, this.#choices] = [memory, remembered?.choices ?? {}];
    this.#practice = new Practice(this, remembered?.round);
    this.#assemble(root);
    const [json, strokes] = drawing ? [drawing, JSON.parse(drawing).drawing.length] : [remembered?.drawing, remembered?.strokes];
    if (json) this.pad.load(json);
    this.pad.forgetHistory(strokes ?? 0, json === remembered?.drawing ? remembered?.begunFor : undefined);
    this.pad.connect(this.server.stream);
    this.#toolbar.useEraser(false);
    this.#applySettings();
  }

  /**
   * @param {ShadowRoot} root
   * @returns {void}
   */
  #assemble(root) {
    const { signal } = this.#life;
    const tab = (/** @type {Mode} */ mode) => html("button", { id: `to-${mode}`, onclick: () => this.#choose({ mode }) }, WORDS[mode][0]);
    this.#tabs.append(...MODES.map(tab));
    this.#desk.element.append(this.#shadow.element);
    const panels = [this.#results.element, this.#practice.element, this.#map.element, this.#status.notice];
    const bar = html("header", { class: "bar" }, html("slot", { name: "title" }), this.#tabs);
    const side = html("div", { class: "side" }, ...panels);
    this.#frame.append(html("div", { class: "room" }, bar, this.#desk.element, this.#toolbar.element, side, this.#status.element), this.#files.chooser);
    root.replaceChildren(this.#frame);

    this.#frame.addEventListener("keydown", (key) => this.#frame.querySelector("dialog") || this.#toolbar.onKey(key));
    // A click that lands on no control, or on a button in Safari, leaves the keys with the frame.
    this.#frame.tabIndex = -1;
    this.#desk.watchPixels(() => this.pad.refit(), signal);
    this.#systemIsDark.addEventListener("change", () => this.#showLook(), { signal });
    addEventListener("pagehide", () => this.#rememberNow(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden && this.#rememberNow(), { signal });
    // Back brings a page up as it was left, although someone may have started again since.
    addEventListener("pageshow", ({ persisted }) => persisted && this.#memory.isForgotten && resetPage(), { signal });
    onStartAgain(() => this.#reset(), signal);
  }

  /** @returns {Toolbar} */
  #makeToolbar() {
    const { dataset } = this.#frame;
    /** @type {import("./toolbar.js").Actions} */
    const actions = {
      useEraser: (erases) => (this.pad.useEraser(erases), void this.#frame.toggleAttribute("data-erasing", erases)),
      undo: () => this.pad.undo(),
      redo: () => this.pad.redo(),
      clear: () => this.pad.clear(),
      open: () => this.#files.chooser.click(),
      save: (format) => saveDrawing(this.pad, format),
      swapHand: () => this.#choose({ hand: dataset.hand === "left" ? "right" : "left" }),
      swapTheme: () => this.#choose({ theme: dataset.theme === "dark" ? "light" : "dark" }),
      startAgain: startAgainEverywhere,
    };
    return new Toolbar(actions, this.#life.signal);
  }

  /** @returns {Mode} */
  get #mode() {
    return this.settings.mode ?? this.#choices.mode ?? (this.settings.portrait ? "practice" : "search");
  }

  /** @returns {void} */
  focus() {
    this.#frame.focus({ preventScroll: true });
  }

  /**
   * @param {Settings} settings
   * @returns {void}
   */
  configure(settings) {
    if (JSON.stringify(settings) === JSON.stringify(this.settings)) return;
    const before = this.server.stream;
    [this.settings, this.server] = [settings, new Server(settings)];
    if (this.server.stream !== before) {
      this.#leaveGallery();
      this.#practice.forget();
      this.pad.connect(this.server.stream);
    }
    this.#applySettings();
  }

  /** @returns {void} */
  #applySettings() {
    this.#desk.complain(this.settings.problems.join(" "));
    this.#results.reset(this.settings.matches);
    this.#showLook();
    this.#enterMode();
  }

  /**
   * @param {Choices} choices
   * @returns {void}
   */
  #choose(choices) {
    Object.assign(this.#choices, choices);
    this.#showLook();
    if (choices.mode) this.#enterMode();
    this.remember();
  }

  /** @returns {void} */
  #showLook() {
    const hand = this.#choices.hand ?? this.settings.hand ?? "right";
    const theme = this.#choices.theme ?? this.settings.theme ?? (this.#systemIsDark.matches ? "dark" : "light");
    Object.assign(this.#frame.dataset, { hand, theme, mode: this.#mode });
    this.#toolbar.mark("aria-pressed", { "left-handed": hand === "left", dark: theme === "dark" });
    this.#tabs.hidden = Boolean(this.settings.mode);
    for (const tab of this.#tabs.children) tab.setAttribute("aria-pressed", `${tab.id === `to-${this.#mode}`}`);
    this.#desk.hint(WORDS[this.#mode][1], WORDS[this.#mode][2]);
    this.pad.refit();
  }

  /** @returns {void} */
  #enterMode() {
    this.#showGallery();
    this.ask();
  }

  /** @returns {void} */
  #showGallery() {
    const gallery = this.#gallery;
    if (!gallery) return;
    if (this.#mode === "shadow" && this.#drawing.empty) this.#shadow.show(gallery.preview);
    if (this.#mode === "practice" && (gallery.photos || this.#practice.round)) this.#practice.resume(gallery);
    if (this.#mode === "map") this.#map.load(this.server);
  }

  /** @returns {void} */
  #leaveGallery() {
    this.#gallery = undefined;
    this.#results.onGallery({ preview: [], sample: false, names: false, photos: 0 });
    this.#shadow.show([]);
    this.#map.rewind(0);
  }

  /** @returns {void} */
  ask() {
    if (this.#life.signal.aborted) return;
    const target = this.#mode === "practice" ? this.#practice.target : undefined;
    this.pad.ask(this.#results.wanted, { target, map: this.#mode === "map" });
  }

  /**
   * @param {SketchpadEvent} event
   * @returns {void}
   */
  #onEvent(event) {
    switch (event.type) {
      case "offline":
        return void this.#status.showOffline(this.server).then((isRefused) => isRefused && this.#leaveGallery());
      case "outdated":
        return this.#status.show("failed", "The server was updated. Reload this page.");
      case "indexing":
        return this.#status.showIndexing(event);
      case "prepass":
        return this.#status.showPrepass(event.prepass);
      case "gallery":
        return this.#onGallery({ ...event, preview: this.#withUrls(event.preview) });
      case "drawing":
        return this.#onDrawing(event);
      case "answer":
        return this.#onAnswer({ ...event, matches: this.#withUrls(event.matches) });
      case "error":
        // The ink that is left lies off the canvas.
        if (event.code === "empty_drawing") return this.#results.showPreview();
        if (event.code === "bad_target") return this.#practice.losePortrait();
        return this.#status.show("failed", event.error);
    }
  }

  /**
   * @template {GalleryPhoto} Photo
   * @param {Photo[]} photos
   * @returns {Photo[]}
   */
  #withUrls(photos) {
    return photos.map((photo) => ({ ...photo, thumbnail: this.server.url(photo.thumbnail) }));
  }

  /**
   * @param {GalleryEvent} gallery
   * @returns {void}
   */
  #onGallery(gallery) {
    if (gallery.model !== this.#gallery?.model) this.#map.rewind(0);
    this.#gallery = gallery;
    this.#frame.toggleAttribute("data-heads", gallery.heads);
    this.#status.showCount(gallery.photos);
    this.#results.onGallery(gallery);
    this.#showGallery();
  }

  /**
   * @param {DrawingEvent} drawing
   * @returns {void}
   */
  #onDrawing(drawing) {
    const [wasEmpty, strokes] = [this.#drawing.empty, this.#drawing.strokes];
    this.#drawing = drawing;
    this.#frame.toggleAttribute("data-empty", drawing.empty);
    if (drawing.full) this.#desk.complain("The canvas holds no more ink. Erase some, or save it and clear it.");
    else if (drawing.strokes !== strokes) this.#desk.complain(this.settings.problems.join(" "));
    this.#toolbar.show(drawing);
    this.#results.onDrawing(drawing);
    this.#practice.onDrawing(drawing);
    this.#map.rewind(drawing.empty ? 0 : drawing.strokes);
    this.remember();
    if (drawing.empty && !wasEmpty) {
      if (this.#mode === "shadow") this.#shadow.show(this.#gallery?.preview ?? []);
      this.#announce({ matches: [], embedding: [] });
    }
  }

  /**
   * @param {AnswerEvent} answer
   * @returns {void}
   */
  #onAnswer(answer) {
    const { matches, embedding, rank } = answer;
    this.#status.showLive();
    this.#results.onAnswer(answer);
    this.#practice.onAnswer(answer);
    if (this.#mode === "shadow") this.#shadow.show(matches);
    if (this.#mode === "map") this.#map.onAnswer(answer);
    this.#announce(structuredClone({ matches: matches.slice(0, this.#results.count), embedding, rank }));
  }

  /**
   * @param {MatchesDetail} detail
   * @returns {void}
   */
  #announce(detail) {
    this.#frame.dispatchEvent(new CustomEvent("matches", { detail, bubbles: true, composed: true }));
  }

  /** @returns {void} */
  remember() {
    clearTimeout(this.#rememberTimer);
    if (this.#drawing.penDown || this.#life.signal.aborted) return;
    this.#rememberTimer = setTimeout(() => this.#rememberNow(), REMEMBER_AFTER_MS);
  }

  /** @returns {void} */
  #rememberNow() {
    clearTimeout(this.#rememberTimer);
    const { strokes, empty, canUndo, canRedo, begunFor } = this.#drawing;
    const [round, choices] = [this.#practice.round, this.#choices];
    const isBlank = empty && !canUndo && !canRedo && !round && !Object.keys(choices).length;
    const isKept = this.#memory.keep(isBlank ? undefined : { drawing: this.pad.drawing(), strokes, begunFor, round, choices });
    if (!isKept && !("forgetful" in this.#frame.dataset)) {
      this.#frame.dataset.forgetful = "";
      this.#desk.complain("This browser will not keep the drawing over a reload. Save it from the menu.");
    }
  }

  /** @returns {void} */
  #reset() {
    this.#files.cancel();
    this.pad.clear();
    this.pad.forgetHistory(0, undefined);
    this.#choices = {};
    this.#practice.forget();
    for (const dialog of this.#frame.querySelectorAll("dialog")) dialog.close();
    this.#toolbar.useEraser(false);
    this.#applySettings();
  }

  /** @returns {void} */
  dispose() {
    this.#rememberNow();
    this.#life.abort();
    this.#practice.forget();
    this.#frame.remove();
    this.pad.free();
  }
}
