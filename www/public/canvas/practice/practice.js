/** A portrait to copy or to draw from memory, and its rank as the drawing grows. */
/** @import { AnswerEvent, DrawingEvent, FaceName, GalleryPhoto, Sketchpad } from "../../client.js" */
/** @import { Server } from "../server.js" */
/** @import { Settings } from "../settings.js" */
/** @import { Ranks } from "./score.js" */
import { button } from "../controls.js";
import { headGuide } from "../desk.js";
import { html, messageOf, picture, say, svg } from "../dom.js";
import { Refusal } from "../server.js";
import { offerToRecord } from "./consent.js";
import { showClassLink } from "./link.js";
import { placed, showReview } from "./review.js";
import { TOP, curveOf, figuresOf } from "./score.js";

const USUAL_LOOK_SECONDS = 5;

/**
 * @typedef {GalleryPhoto & FaceName & { id: string, place: [number, number, number, number] }} Portrait
 * @typedef {{ portrait: Portrait, ranks: Ranks, fromMemory: boolean, looks: number, given?: number, isGone: boolean, isRecropped?: boolean }} Round `given` is the checksum of the drawing that was recorded.
 * @typedef {object} Studio
 * @property {Sketchpad} pad
 * @property {Server} server
 * @property {Settings} settings
 * @property {() => void} ask tells the pad what to search for
 * @property {() => void} remember
 */

export class Practice {
  /** @type {Round | undefined} */
  round;
  /** @type {Studio} */
  #studio;
  #gallery = { photos: 0, recording: false };
  /** @type {Pick<DrawingEvent, "empty" | "begunFor">} */
  #drawing = { empty: true };
  #secondsLeft = 0;
  #countdown = 0;
  #turn = 0;
  #checks = 0;
  #model = html("div", { class: "model" });
  #figures = html("dl", { id: "figures" });
  #line = svg("path", { class: "ranks" });
  #goal = html("div", { class: "goal" }, `top ${TOP}`);
  #memory = button("look", "From memory", { id: "memory", onclick: () => this.#swapMemory() });
  #another = button("next", "Another", { id: "another", onclick: () => this.begin(true) });
  #finish = button("done", "Finish", { id: "finish", class: "primary", onclick: () => this.#review() });
  #link = button("link", "Class link", { id: "share", onclick: () => this.#share() });
  element = html(
    "section",
    { id: "practice", "aria-label": "Practice" },
    html("div", { class: "stand" }, this.#model),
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
    html("footer", {}, this.#memory, this.#another, this.#link, this.#finish),
  );

  /**
   * @param {Studio} studio
   * @param {Round | undefined} round
   */
  constructor(studio, round) {
    [this.#studio, this.round] = [studio, round];
  }

  /** @returns {FaceName | undefined} by the photo's id, since its name may pass to someone else */
  get target() {
    return this.round && !this.round.isGone ? { photo: this.round.portrait.id, face: this.round.portrait.face } : undefined;
  }

  /**
   * Goes on with the round, unless there is none or the lesson sets another portrait.
   * @param {{ photos: number, recording: boolean }} gallery
   * @returns {void}
   */
  resume(gallery) {
    this.#gallery = gallery;
    const { portrait, face } = this.#studio.settings;
    const own = this.round?.portrait;
    if (!own?.id || (portrait && (![own.photo, own.id].includes(portrait) || face !== own.face))) return void this.begin(false);
    this.#showModel();
    this.#checkPortrait();
  }

  /**
   * The drawing stays, and is never taken for one of the next portrait.
   * @returns {void}
   */
  losePortrait() {
    this.#markGone(true);
    this.#checkPortrait();
  }

  /**
   * A file that is being renamed is away only for a moment.
   * @returns {Promise<void>}
   */
  async #checkPortrait() {
    const [turn, round, own] = [++this.#checks, this.round, this.round?.portrait];
    if (!round || !own) return;
    const now = await this.#studio.server.ask("api/v1/portrait", { photo: own.id, face: own.face }).catch((error) => error);
    if (turn !== this.#checks || round !== this.round || (now instanceof Error && !(now instanceof Refusal && now.code === "bad_target"))) return;
    this.#markGone(now instanceof Error);
    if (now instanceof Error || now.thumbnail === own.thumbnail) return;
    // An edit can give a group's faces other numbers, so the round goes on but is not recorded.
    Object.assign(round, { portrait: now, isRecropped: true });
    for (const dialog of this.element.querySelectorAll("dialog")) dialog.close();
    this.#showModel();
    this.#studio.remember();
  }

  /**
   * @param {boolean} isGone
   * @returns {void}
   */
  #markGone(isGone) {
    if (!this.round || this.round.isGone === isGone) return;
    this.round.isGone = isGone;
    for (const dialog of this.element.querySelectorAll("dialog")) dialog.close();
    this.#stopLooking();
    this.#studio.ask();
  }

  /**
   * @param {boolean} clears whether it takes a fresh canvas, which can be undone
   * @returns {Promise<void>}
   */
  async begin(clears) {
    const { server, settings } = this.#studio;
    const [turn, last] = [++this.#turn, this.round];
    const query = settings.portrait ? { photo: settings.portrait, face: settings.face } : { not: last?.portrait.id ?? "" };
    const portrait = await server.ask("api/v1/portrait", /** @type {{}} */ (query)).catch(messageOf);
    if (turn !== this.#turn) return;
    if (typeof portrait === "string") {
      this.forget();
      this.#model.replaceChildren(html("p", { role: "alert" }, portrait));
    } else {
      const fromMemory = settings.memory !== undefined || (last?.fromMemory ?? false);
      this.round = { portrait, ranks: [], fromMemory, looks: 0, isGone: false };
      if (clears) this.#studio.pad.clear();
      this.#stopLooking();
    }
    this.#studio.ask();
  }

  /** @returns {void} */
  forget() {
    this.#turn++;
    this.round = undefined;
    this.#stopLooking();
  }

  /**
   * @param {DrawingEvent} drawing
   * @returns {void}
   */
  onDrawing({ strokes, empty, begunFor }) {
    this.#drawing = { empty, begunFor };
    this.round?.ranks.splice(empty ? 0 : strokes);
    this.#showScore();
  }

  /**
   * @param {AnswerEvent} answer
   * @returns {void}
   */
  onAnswer({ strokes, rank }) {
    if (!this.round || !rank) return;
    const { ranks } = this.round;
    this.round.ranks = Array.from({ length: strokes }, (_, at) => (at === strokes - 1 ? rank : (ranks[at] ?? null)));
    this.#showScore();
    this.#studio.remember();
  }

  /** @returns {void} */
  #showScore() {
    const ranks = this.round?.ranks ?? [];
    this.#finish.disabled = this.#drawing.empty || !this.target;
    const figure = (/** @type {string[]} */ [label = "", value = ""]) =>
      html("div", {}, html("dt", {}, label), html("dd", {}, value));
    this.#figures.replaceChildren(...figuresOf(ranks).map(figure));
    const { line, goal } = curveOf(ranks, this.#gallery.photos);
    this.#line.setAttribute("d", line);
    this.#goal.style.height = `${goal}%`;
  }

  /** @returns {void} */
  #showModel() {
    const { settings, server } = this.#studio;
    this.#memory.setAttribute("aria-pressed", `${this.round?.fromMemory ?? false}`);
    this.#memory.hidden = settings.memory !== undefined;
    this.#another.hidden = this.#link.hidden = Boolean(settings.portrait);
    this.#showScore();
    if (!this.round) return this.#model.replaceChildren();
    const { portrait, fromMemory, looks, isGone } = this.round;
    if (isGone) return this.#model.replaceChildren(html("p", { role: "alert" }, "This portrait is no longer in the gallery."));
    if (fromMemory && !this.#secondsLeft) {
      const words = looks ? "Look again" : `Look for ${this.#seconds} second${this.#seconds === 1 ? "" : "s"}`;
      return this.#model.replaceChildren(button("look", words, { id: "look", class: "primary", onclick: () => this.#look() }));
    }
    const photo = placed(picture(server.url(portrait.thumbnail)), portrait);
    photo.alt = "The portrait to draw";
    this.#model.replaceChildren(photo, headGuide());
  }

  /** @returns {number} */
  get #seconds() {
    return this.#studio.settings.memory ?? USUAL_LOOK_SECONDS;
  }

  /** @returns {Promise<void>} */
  async #look() {
    const round = this.round;
    if (!round) return;
    // The seconds count from when there is something to see.
    await picture(this.#studio.server.url(round.portrait.thumbnail)).decode();
    if (round !== this.round || this.#secondsLeft) return;
    round.looks++;
    this.#secondsLeft = this.#seconds;
    this.#showModel();
    const timer = this.#model.appendChild(html("b", { role: "timer" }, `${this.#secondsLeft}`));
    const tick = () => (--this.#secondsLeft ? say(timer, `${this.#secondsLeft}`) : this.#stopLooking());
    this.#countdown = setInterval(tick, 1000);
  }

  /** @returns {void} */
  #stopLooking() {
    clearInterval(this.#countdown);
    this.#secondsLeft = 0;
    this.#showModel();
    this.#studio.remember();
  }

  /** @returns {void} */
  #swapMemory() {
    if (!this.round) return;
    this.round.fromMemory = !this.round.fromMemory;
    this.#stopLooking();
  }

  /** @returns {void} */
  #share() {
    if (!this.round || !this.target) return;
    const { photo, face } = this.target;
    const query = { mode: "practice", portrait: photo, face: face || "", memory: this.round.fromMemory ? this.#seconds : "" };
    showClassLink(this.element, this.#studio.server.url("", query));
  }

  /** @returns {void} */
  #review() {
    const { pad, server } = this.#studio;
    const [target, begunFor] = [this.target, this.#drawing.begunFor];
    if (!this.round || !target) return;
    // Ink that was there before this portrait is a drawing of somebody else.
    const isOfPortrait = begunFor?.photo === target.photo && begunFor.face === target.face && !this.round.isRecropped;
    const offer = this.#gallery.recording && isOfPortrait ? [offerToRecord(server, pad, this.round, target)] : [];
    showReview(this.element, pad, this.round, server.url(this.round.portrait.thumbnail), this.#gallery.photos, offer);
  }
}
