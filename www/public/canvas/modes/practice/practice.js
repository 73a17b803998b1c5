/** A portrait to copy or to draw from memory, and its rank as the drawing grows. */
/** @import { FaceName } from "../../../api.js" */
/** @import { DrawingEvent } from "../../../client.js" */
/** @import { PractisedDetail } from "../../../embed.js" */
/** @import { Hooks, ModeContext } from "../mode.js" */
/** @import { Round } from "./round.js" */
import { ApiError } from "../../backend.js";
import { button } from "../../controls.js";
import { html, messageOf, picture, setText, svg } from "../../dom.js";
import { headGuide } from "../../paper.js";
import { offerToRecord } from "./consent.js";
import { showClassLink } from "./class-link.js";
import { positionPortrait, showReview } from "./review.js";
import { TOP, curveOf, figuresOf } from "./round.js";

const USUAL_LOOK_SECONDS = 5;

export class PracticeMode {
  labels = { tab: "Practice", title: "Draw the portrait", hint: "See how few strokes it takes to find it." };
  isInkOnly = true;
  #context;
  #round;
  #gallery = { photos: 0, recording: false };
  /** @type {Pick<DrawingEvent, "empty" | "begunFor">} */
  #drawing = { empty: true };
  #secondsLeft = 0;
  #countdown = 0;
  #latestRequest = 0;
  #latestCheck = 0;
  #portrait = html("div", { class: "model" });
  #figures = html("dl", { id: "figures" });
  #line = svg("path", { class: "ranks" });
  #goal = html("div", { class: "goal" }, `top ${TOP}`);
  #fromMemory = button("look", "From memory", { id: "memory", onclick: () => this.#toggleFromMemory() });
  #another = button("next", "Another", { id: "another", onclick: () => this.#begin(true) });
  #finish = button("done", "Finish", { id: "finish", class: "primary", onclick: () => this.#review() });
  #link = button("link", "Class link", { id: "share", onclick: () => this.#share() });
  panel = html(
    "section",
    { id: "practice", "aria-label": "Practice" },
    html("div", { class: "stand" }, this.#portrait),
    html(
      "div",
      { class: "score" },
      this.#figures,
      html(
        "div",
        { class: "curve", role: "img", "aria-label": "The portrait's rank after each stroke" },
        this.#goal,
        svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, this.#line),
        html("span", {}, "strokes →"),
      ),
      html("p", { class: "note" }, "Rank is a game, not a grade: it shows what a model sees, not how well you draw."),
    ),
    html("footer", {}, this.#fromMemory, this.#another, this.#link, this.#finish),
  );

  /**
   * @param {ModeContext} context
   * @param {{ round?: Round }} saved
   */
  constructor(context, { round }) {
    this.#context = context;
    this.#round = round;
  }

  /** @returns {FaceName | undefined} The portrait by its id, since its file name may later belong to another photo. */
  get #target() {
    return this.#round && !this.#round.isGone ? { photo: this.#round.portrait.id, face: this.#round.portrait.face } : undefined;
  }

  /** @type {Hooks["query"]} */
  query() {
    return { target: this.#target };
  }

  /** @type {Hooks["save"]} */
  save() {
    return this.#round && { round: this.#round };
  }

  /** @type {Hooks["enter"]} */
  enter(gallery) {
    if (!gallery.photos && !this.#round) return;
    this.#gallery = gallery;
    const { portrait, face } = this.#context.settings;
    const current = this.#round?.portrait;
    // The round goes on, unless the attributes ask for another portrait.
    if (!current?.id || (portrait && (![current.photo, current.id].includes(portrait) || face !== current.face))) return void this.#begin(false);
    this.#showPortrait();
    this.#checkPortrait();
  }

  /** @type {Hooks["onError"]} */
  onError(code) {
    if (code !== "bad_target") return false;
    this.#markGone(true);
    this.#checkPortrait();
    return true;
  }

  /**
   * Asks whether the portrait is still there. It may have come back, since a file is missing for a moment while it is renamed.
   * @returns {Promise<void>}
   */
  async #checkPortrait() {
    const [request, round, current] = [++this.#latestCheck, this.#round, this.#round?.portrait];
    if (!round || !current) return;
    const latest = await this.#context.backend.portrait({ photo: current.id, face: current.face }).catch((error) => error);
    if (request !== this.#latestCheck || round !== this.#round || (latest instanceof Error && !(latest instanceof ApiError && latest.code === "bad_target"))) return;
    this.#markGone(latest instanceof Error);
    if (latest instanceof Error || latest.thumbnail === current.thumbnail) return;
    // Editing a group photo can renumber its faces, so this may be another person. The round goes on, but cannot be recorded.
    Object.assign(round, { portrait: latest, isRecropped: true });
    for (const dialog of this.panel.querySelectorAll("dialog")) dialog.close();
    this.#showPortrait();
    this.#context.saveSoon();
  }

  /**
   * @param {boolean} isGone
   * @returns {void}
   */
  #markGone(isGone) {
    if (!this.#round || this.#round.isGone === isGone) return;
    this.#round.isGone = isGone;
    for (const dialog of this.panel.querySelectorAll("dialog")) dialog.close();
    this.#stopLooking();
    this.#context.updateQuery();
  }

  /**
   * @param {boolean} clears whether to clear the canvas, which the person can undo
   * @returns {Promise<void>}
   */
  async #begin(clears) {
    const { backend, settings } = this.#context;
    const [request, last] = [++this.#latestRequest, this.#round];
    const which = settings.portrait ? { photo: settings.portrait, face: settings.face } : { not: last?.portrait.id ?? "" };
    const portrait = await backend.portrait(which).catch(messageOf);
    if (request !== this.#latestRequest) return;
    if (typeof portrait === "string") {
      this.reset();
      this.#portrait.replaceChildren(html("p", { role: "alert" }, portrait));
    } else {
      const fromMemory = settings.lookSeconds !== undefined || (last?.fromMemory ?? false);
      this.#round = { portrait, ranks: [], fromMemory, looks: 0, isGone: false };
      if (clears) this.#context.pad.clear();
      this.#stopLooking();
    }
    this.#context.updateQuery();
  }

  /** @type {Hooks["reset"]} */
  reset() {
    this.#latestRequest++;
    this.#round = undefined;
    this.#stopLooking();
  }

  /** @type {Hooks["onDrawing"]} */
  onDrawing({ strokes, empty, begunFor }) {
    this.#drawing = { empty, begunFor };
    this.#round?.ranks.splice(empty ? 0 : strokes);
    this.#showScore();
  }

  /** @type {Hooks["onAnswer"]} */
  onAnswer({ strokes, rank }) {
    if (!this.#round || !rank) return;
    const { ranks } = this.#round;
    this.#round.ranks = Array.from({ length: strokes }, (_, at) => (at === strokes - 1 ? rank : (ranks[at] ?? null)));
    this.#showScore();
    this.#context.saveSoon();
  }

  /** @returns {void} */
  #showScore() {
    const ranks = this.#round?.ranks ?? [];
    this.#finish.disabled = this.#drawing.empty || !this.#target;
    const figure = (/** @type {string[]} */ [label = "", value = ""]) =>
      html("div", {}, html("dt", {}, label), html("dd", {}, value));
    this.#figures.replaceChildren(...figuresOf(ranks).map(figure));
    const { line, goal } = curveOf(ranks, this.#gallery.photos);
    this.#line.setAttribute("d", line);
    this.#goal.style.height = `${goal}%`;
  }

  /** @returns {void} */
  #showPortrait() {
    const { settings, backend } = this.#context;
    this.#fromMemory.setAttribute("aria-pressed", `${this.#round?.fromMemory ?? false}`);
    this.#fromMemory.hidden = settings.lookSeconds !== undefined;
    this.#another.hidden = Boolean(settings.portrait);
    this.#link.hidden = this.#another.hidden || !backend.classLink;
    this.#showScore();
    if (!this.#round) return this.#portrait.replaceChildren();
    const { portrait, fromMemory, looks, isGone } = this.#round;
    if (isGone) return this.#portrait.replaceChildren(html("p", { role: "alert" }, "This portrait is no longer in the gallery."));
    if (fromMemory && !this.#secondsLeft) {
      const words = looks ? "Look again" : `Look for ${this.#seconds} second${this.#seconds === 1 ? "" : "s"}`;
      return this.#portrait.replaceChildren(button("look", words, { id: "look", class: "primary", onclick: () => this.#look() }));
    }
    const photo = positionPortrait(picture(backend.thumbnailUrl(portrait.thumbnail)), portrait);
    photo.alt = "The portrait to draw";
    this.#portrait.replaceChildren(photo, headGuide());
  }

  /** @returns {number} */
  get #seconds() {
    return this.#context.settings.lookSeconds ?? USUAL_LOOK_SECONDS;
  }

  /** @returns {Promise<void>} */
  async #look() {
    const round = this.#round;
    if (!round) return;
    // The countdown starts only once the picture has loaded.
    await picture(this.#context.backend.thumbnailUrl(round.portrait.thumbnail)).decode();
    if (round !== this.#round || this.#secondsLeft) return;
    round.looks++;
    this.#secondsLeft = this.#seconds;
    this.#showPortrait();
    const timer = this.#portrait.appendChild(html("b", { role: "timer" }, `${this.#secondsLeft}`));
    const tick = () => (--this.#secondsLeft ? setText(timer, `${this.#secondsLeft}`) : this.#stopLooking());
    this.#countdown = setInterval(tick, 1000);
  }

  /** @returns {void} */
  #stopLooking() {
    clearInterval(this.#countdown);
    this.#secondsLeft = 0;
    this.#showPortrait();
    this.#context.saveSoon();
  }

  /** @returns {void} */
  #toggleFromMemory() {
    if (!this.#round) return;
    this.#round.fromMemory = !this.#round.fromMemory;
    this.#stopLooking();
  }

  /** @returns {void} */
  #share() {
    const { classLink } = this.#context.backend;
    if (!this.#round || !this.#target || !classLink) return;
    const { photo, face } = this.#target;
    const attributes = { mode: "practice", portrait: photo, face: face || "", memory: this.#round.fromMemory ? this.#seconds : "" };
    showClassLink(this.panel, classLink(attributes));
  }

  /** @returns {void} */
  #review() {
    const { pad, backend } = this.#context;
    const [target, begunFor] = [this.#target, this.#drawing.begunFor];
    if (!this.#round || !target) return;
    // Ink that was there before this portrait is a drawing of somebody else.
    const isOfPortrait = begunFor?.photo === target.photo && begunFor.face === target.face && !this.#round.isRecropped;
    const offer = this.#gallery.recording && isOfPortrait ? [offerToRecord(this.#context, this.#round, target)] : [];
    showReview(this.panel, pad, this.#round, backend.thumbnailUrl(this.#round.portrait.thumbnail), this.#gallery.photos, offer);
    /** @type {PractisedDetail} */
    const detail = { ...target, face: target.face ?? 0, strokes: this.#round.ranks.length, rank: this.#round.ranks.at(-1) ?? undefined };
    this.panel.dispatchEvent(new CustomEvent("practised", { detail, bubbles: true, composed: true }));
  }
}
