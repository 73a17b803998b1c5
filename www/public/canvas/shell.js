/** Joins the pad to the toolbar, the matches, the modes and the backend. */
/** @import { GalleryPhoto } from "../api.js" */
/** @import { AnswerEvent, DrawingEvent, GalleryEvent, SketchpadEvent } from "../client.js" */
/** @import { OpenBackend } from "./backend.js" */
/** @import { Mode } from "./modes/mode.js" */
/** @import { Settings } from "./settings.js" */
/** @import { Face } from "./shown-face.js" */
/** @import { Preferences, TabStorage } from "./storage.js" */
import { Sketchpad } from "../client.js";
import { Chooser } from "./chooser.js";
import { html } from "./dom.js";
import { ignoreDoubleTaps } from "./double-tap.js";
import { Ending } from "./ending.js";
import { labelOf } from "./labels.js";
import { MODES, defaultMode } from "./modes/index.js";
import { acceptSketchFiles } from "./open-file.js";
import { Paper } from "./paper.js";
import { Results } from "./results.js";
import { pageEvents, resetPage, startAgainEverywhere } from "./start-again.js";
import { Status } from "./status.js";
import { Toolbar } from "./toolbar.js";
import { WordsField } from "./words.js";

/** Saving a long drawing takes a moment, so it waits for a pause in the drawing. */
const SAVE_AFTER_MS = 600;

export class Shell {
  #lifetime = new AbortController();
  #paper = new Paper();
  #status = new Status();
  #frame = html("div", { class: "frame", "data-empty": true });
  #tabs = html("nav", { "aria-label": "Mode" });
  #systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  pad = new Sketchpad(this.#paper.canvas, (event) => this.#lifetime.signal.aborted || this.#onEvent(event));
  #showingFaces = {
    pad: this.pad,
    backend: () => this.backend,
    labelOf: (/** @type {GalleryPhoto} */ photo) => labelOf(photo, Boolean(this.#gallery?.names)),
    onFound: (/** @type {Face} */ face) => this.#onFound(face),
  };
  #results = new Results(
    { ...this.#showingFaces, updateQuery: () => this.updateQuery(), choose: () => this.#chooser.open(this.#frame), forgetRounds: () => this.pad.setRounds([]) },
    this.#lifetime.signal,
  );
  /** @type {Chooser} */
  #chooser = new Chooser({ ...this.#showingFaces, onToggle: () => this.updateQuery() });
  #ending = new Ending({ ...this.#showingFaces, startNewSearch: () => this.#startNewSearch() });
  #words = new WordsField(this.pad, this.#lifetime.signal);
  #toolbar = this.#makeToolbar();
  #files = acceptSketchFiles(this.#frame, () => this.backend, (json) => this.pad.load(json), (problem) => this.#paper.showProblem(problem));
  /** @type {Map<string, Mode>} */
  #modes = new Map();
  #openBackend;
  #storage;
  #preferences;
  /** @type {GalleryEvent | undefined} */
  #gallery;
  /** @type {Pick<DrawingEvent, "strokes" | "empty" | "hasNothingToSearch" | "penDown" | "canUndo" | "canRedo" | "begunFor" | "rounds">} */
  #drawing = { strokes: 0, empty: true, hasNothingToSearch: true, penDown: false, canUndo: false, canRedo: false, rounds: [] };
  #saveTimer = 0;

  /**
   * @param {ShadowRoot} root
   * @param {Settings} settings
   * @param {OpenBackend} openBackend
   * @param {TabStorage} storage
   * @param {{ drawing?: string, words?: string }} given is used in place of what was saved
   */
  constructor(root, settings, openBackend, storage, { drawing, words }) {
    const saved = storage.load();
    this.settings = settings;
    this.#openBackend = openBackend;
    this.backend = openBackend(settings);
    this.#status.readyText = this.backend.readyText;
    this.#storage = storage;
    this.#preferences = saved?.preferences ?? {};
    for (const [name, ModeClass] of Object.entries(MODES)) this.#modes.set(name, new ModeClass(this, saved ?? {}));
    this.#assemble(root);
    const [json, strokes] = drawing ? [drawing, JSON.parse(drawing).drawing.length] : [saved?.drawing, saved?.strokes];
    if (json) this.pad.load(json);
    this.pad.setWords(words ?? saved?.words ?? "", false);
    const resumed = json === saved?.drawing ? saved : undefined;
    this.pad.setRounds(resumed?.rounds ?? []);
    this.pad.forgetHistory(strokes ?? 0, resumed?.begunFor);
    this.pad.connect(this.backend.openStream);
    this.#toolbar.useEraser(false);
    this.#applySettings();
    if (resumed?.isChoosing && !this.#activeMode.panel) this.#chooser.open(this.#frame);
  }

  /**
   * @param {ShadowRoot} root
   * @returns {void}
   */
  #assemble(root) {
    const { signal } = this.#lifetime;
    const side = html("div", { class: "side" }, this.#words.element, this.#results.element, this.#status.notice);
    for (const [mode, { labels, panel, underlay }] of this.#modes) {
      this.#tabs.append(html("button", { id: `to-${mode}`, onclick: () => this.#setPreferences({ mode }) }, labels.tab));
      if (panel) this.#status.notice.before(panel);
      if (underlay) this.#paper.element.append(underlay);
    }
    this.#paper.element.append(this.#files.progress);
    const bar = html("header", { class: "bar" }, html("slot", { name: "title" }), this.#tabs);
    this.#frame.append(html("div", { class: "room" }, bar, this.#paper.element, this.#toolbar.element, side, this.#status.element), this.#files.chooser);
    root.replaceChildren(this.#frame);

    ignoreDoubleTaps(this.#frame);
    this.#frame.addEventListener("keydown", (key) => this.#frame.querySelector("dialog") || this.#toolbar.onKey(key));
    // The frame takes the focus after a click on no control, or on a button in Safari, so that shortcuts still work.
    this.#frame.tabIndex = -1;
    this.#paper.onResize(() => this.pad.refit(), signal);
    this.#systemIsDark.addEventListener("change", () => this.#showPreferences(), { signal });
    addEventListener("pagehide", () => this.#saveNow(), { signal });
    document.addEventListener("visibilitychange", () => document.hidden && this.#saveNow(), { signal });
    // The Back button restores a page as it was left, although someone may have pressed Start again since.
    addEventListener("pageshow", ({ persisted }) => persisted && this.#storage.wasCleared && resetPage(), { signal });
    pageEvents.addEventListener("reset", () => this.#reset(), { signal });
  }

  /** @returns {Toolbar} */
  #makeToolbar() {
    const { dataset } = this.#frame;
    const actions = {
      showEraser: (/** @type {boolean} */ erases) => this.#frame.toggleAttribute("data-erasing", erases),
      open: () => this.#files.chooser.click(),
      swapHand: () => this.#setPreferences({ hand: dataset.hand === "left" ? "right" : "left" }),
      swapTheme: () => this.#setPreferences({ theme: dataset.theme === "dark" ? "light" : "dark" }),
      startAgain: startAgainEverywhere,
    };
    return new Toolbar(this.pad, this.#paper.canvas, actions, this.#lifetime.signal);
  }

  /** @returns {string} */
  get #modeName() {
    return this.settings.mode ?? this.#preferences.mode ?? defaultMode(this.settings, this.backend);
  }

  /** @returns {Mode} */
  get #activeMode() {
    return /** @type {Mode} */ (this.#modes.get(this.#modeName));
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
    const mustReconnect = settings.gallery !== this.settings.gallery || settings.key !== this.settings.key;
    this.settings = settings;
    if (mustReconnect) {
      this.backend = this.#openBackend(settings);
      this.#leaveGallery();
      this.pad.setRounds([]);
      for (const mode of this.#modes.values()) mode.reset?.();
      this.pad.connect(this.backend.openStream);
    }
    this.#applySettings();
  }

  /** @returns {void} */
  #applySettings() {
    this.#paper.showProblem(this.settings.problems.join(" "));
    this.#results.reset(this.settings.matches);
    this.#showPreferences();
    this.#enterMode();
  }

  /**
   * @param {Preferences} changes
   * @returns {void}
   */
  #setPreferences(changes) {
    Object.assign(this.#preferences, changes);
    this.#showPreferences();
    if (changes.mode) this.#enterMode();
    this.saveSoon();
  }

  /** @returns {void} */
  #showPreferences() {
    const hand = this.#preferences.hand ?? this.settings.hand ?? "right";
    const theme = this.#preferences.theme ?? this.settings.theme ?? (this.#systemIsDark.matches ? "dark" : "light");
    Object.assign(this.#frame.dataset, { hand, theme, mode: this.#modeName });
    this.#toolbar.mark("aria-pressed", { "left-handed": hand === "left", dark: theme === "dark" });
    this.#tabs.hidden = Boolean(this.settings.mode);
    for (const tab of this.#tabs.children) tab.setAttribute("aria-pressed", `${tab.id === `to-${this.#modeName}`}`);
    for (const mode of this.#modes.values()) {
      for (const part of [mode.panel, mode.underlay]) part?.toggleAttribute("hidden", mode !== this.#activeMode);
    }
    this.#results.element.hidden = Boolean(this.#activeMode.panel);
    if (this.#activeMode.panel) this.#closeFaces();
    this.#showWordsField();
    this.#paper.showHint(this.#activeMode.labels);
    this.pad.refit();
  }

  /** @returns {void} */
  #showWordsField() {
    this.#words.element.hidden = !this.#gallery?.words || Boolean(this.#activeMode.isInkOnly);
  }

  /** @returns {void} */
  #enterMode() {
    if (this.#gallery) this.#activeMode.enter?.(this.#gallery);
    this.updateQuery();
  }

  /** @returns {void} */
  #leaveGallery() {
    this.#gallery = undefined;
    this.#showWordsField();
    this.#closeFaces();
    this.#results.onGallery({ preview: [], sample: false, names: false });
    for (const mode of this.#modes.values()) mode.onGallery?.(undefined);
  }

  /** @returns {void} */
  #startNewSearch() {
    this.pad.clear();
    this.#closeFaces();
    this.#results.reset(this.settings.matches);
    this.updateQuery();
    this.focus();
  }

  /** @returns {void} */
  #closeFaces() {
    this.#ending.close();
    this.#chooser.close();
  }

  /** @returns {void} */
  updateQuery() {
    if (!this.#lifetime.signal.aborted) this.pad.setQuery({ k: this.#results.countToRequest, ...this.#activeMode.query?.(), ...this.#chooser.query });
  }

  /**
   * @param {SketchpadEvent} event
   * @returns {void}
   */
  #onEvent(event) {
    /** @type {<Photo extends GalleryPhoto>(photo: Photo) => Photo} */
    const withUrl = (photo) => ({ ...photo, thumbnail: this.backend.thumbnailUrl(photo.thumbnail) });
    switch (event.type) {
      case "offline":
        this.#chooser.onConnection(false);
        return void this.#status.showOffline(this.backend).then((isRefused) => isRefused && this.#leaveGallery());
      case "outdated":
        this.#chooser.close();
        return this.#status.show("failed", "The server was updated. Reload this page.");
      case "indexing":
        return this.#status.showIndexing(event);
      case "prepass":
        return this.#toolbar.showPrepass(event.prepass);
      case "gallery":
        return this.#onGallery({ ...event, preview: event.preview.map(withUrl) });
      case "drawing":
        return this.#onDrawing(event);
      case "answer":
        return this.#onAnswer({ ...event, matches: event.matches.map(withUrl) });
      case "error":
        // The drawing has strokes, but they all lie off the canvas.
        if (event.code === "empty_drawing") return this.#results.showPreview();
        if ([...this.#modes.values()].some((mode) => mode.onError?.(event.code))) return;
        this.#chooser.close();
        return this.#status.show("failed", event.error);
    }
  }

  /**
   * @param {GalleryEvent} gallery
   * @returns {void}
   */
  #onGallery(gallery) {
    this.#gallery = gallery;
    this.#showWordsField();
    this.#frame.toggleAttribute("data-heads", gallery.heads);
    this.#status.showCount(gallery.photos);
    this.#results.onGallery(gallery);
    this.#chooser.onConnection(true);
    this.#ending.refresh();
    for (const mode of this.#modes.values()) mode.onGallery?.(gallery);
    this.#activeMode.enter?.(gallery);
  }

  /**
   * @param {DrawingEvent} drawing
   * @returns {void}
   */
  #onDrawing(drawing) {
    const before = this.#drawing;
    this.#drawing = drawing;
    this.#frame.toggleAttribute("data-empty", drawing.empty);
    if (drawing.full) this.#paper.showProblem("The canvas holds no more ink. Erase some, or save it and clear it.");
    else if (drawing.strokes !== before.strokes) this.#paper.showProblem(this.settings.problems.join(" "));
    this.#toolbar.show(drawing);
    this.#words.update();
    this.#results.onDrawing(drawing);
    this.#chooser.onDrawing(drawing);
    for (const mode of this.#modes.values()) mode.onDrawing?.(drawing, mode === this.#activeMode);
    this.saveSoon();
    if (drawing.hasNothingToSearch && !before.hasNothingToSearch) this.#dispatch("matches", { matches: [], embedding: [], ignoredWords: [] });
  }

  /**
   * @param {AnswerEvent} answer
   * @returns {void}
   */
  #onAnswer(answer) {
    const { matches, embedding, ignoredWords, rank } = answer;
    this.#words.showUnused(ignoredWords);
    this.#status.showLive();
    this.#results.onAnswer(answer);
    this.#chooser.onAnswer(answer);
    for (const mode of this.#modes.values()) mode.onAnswer?.(answer, mode === this.#activeMode);
    const count = this.#chooser.isOpen ? matches.length : this.#results.count;
    this.#dispatch("matches", structuredClone({ matches: matches.slice(0, count), embedding, ignoredWords, rank }));
  }

  /**
   * @param {Face} found
   * @returns {void}
   */
  #onFound({ photo, face, caption, thumbnail }) {
    const { empty, strokes, rounds } = this.#drawing;
    const effort = { strokes: empty ? 0 : strokes, words: this.#words.count, rounds: rounds.length };
    this.#ending.open(this.#frame, { photo, face, caption, thumbnail }, effort);
    this.#dispatch("found", { photo, face, caption, thumbnail, ...effort });
  }

  /**
   * @template {"matches" | "found"} Name
   * @param {Name} name
   * @param {GlobalEventHandlersEventMap[Name]["detail"]} detail
   * @returns {void}
   */
  #dispatch(name, detail) {
    this.#frame.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
  }

  /** @returns {void} */
  saveSoon() {
    clearTimeout(this.#saveTimer);
    if (this.#drawing.penDown || this.#lifetime.signal.aborted) return;
    this.#saveTimer = setTimeout(() => this.#saveNow(), SAVE_AFTER_MS);
  }

  /** @returns {void} */
  #saveNow() {
    clearTimeout(this.#saveTimer);
    const { strokes, empty, canUndo, canRedo, begunFor, rounds } = this.#drawing;
    const isChoosing = this.#chooser.isOpen;
    const modeFields = [...this.#modes.values()].flatMap((mode) => mode.save?.() ?? []);
    const words = this.pad.words();
    const isBlank = empty && !words && !rounds.length && !isChoosing && !canUndo && !canRedo && !modeFields.length && !Object.keys(this.#preferences).length;
    const state = Object.assign({ drawing: this.pad.drawing(), words, rounds, isChoosing, strokes, begunFor, preferences: this.#preferences }, ...modeFields);
    if (!this.#storage.save(isBlank ? undefined : state) && !("forgetful" in this.#frame.dataset)) {
      this.#frame.dataset.forgetful = "";
      this.#paper.showProblem("This browser will not keep the drawing over a reload. Save it from the menu.");
    }
  }

  /** @returns {void} */
  #reset() {
    this.#files.cancel();
    this.#closeFaces();
    this.pad.clear();
    this.pad.forgetHistory(0, undefined);
    this.#preferences = {};
    for (const mode of this.#modes.values()) mode.reset?.();
    for (const dialog of this.#frame.querySelectorAll("dialog")) dialog.close();
    this.#toolbar.useEraser(false);
    this.#applySettings();
  }

  /** @returns {void} */
  dispose() {
    this.#saveNow();
    this.#lifetime.abort();
    this.#files.cancel();
    for (const mode of this.#modes.values()) mode.reset?.();
    this.#frame.remove();
    this.pad.free();
  }
}
