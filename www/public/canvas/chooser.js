/** "Help me choose": rounds of twelve faces, of which the person taps the closest. */
/** @import { Match, Query } from "../api.js" */
/** @import { AnswerEvent, DrawingEvent, Sketchpad } from "../client.js" */
/** @import { Backend } from "./backend.js" */
/** @import { Face } from "./shown-face.js" */
import { button, showDialog } from "./controls.js";
import { html, picture, setText } from "./dom.js";
import { PhotoGrid } from "./grid.js";
import { ShownFace } from "./shown-face.js";

const FACES_A_ROUND = 12;

/**
 * @typedef {object} Context
 * @property {Sketchpad} pad
 * @property {() => Backend} backend
 * @property {(face: Face) => string} labelOf
 * @property {(face: Face) => void} onFound
 * @property {() => void} onToggle
 */

export class Chooser {
  #list = html("ol", { id: "faces", role: "list", onkeydown: (key) => this.#moveFocus(key) });
  #grid = new PhotoGrid(this.#list, (face) => this.#makeTile(/** @type {Match} */ (face)), { glides: false });
  #progress = html("p", { id: "round", class: "note", role: "status" });
  #undo = button("undo", "Undo", { id: "undo-round", onclick: () => this.#takeBack() });
  #none = button("close", "None of these", { id: "none", onclick: () => this.#choose(undefined) });
  #restart = button("again", "Show them again", { id: "restart", hidden: true, onclick: () => this.#context.pad.setRounds([]) });
  #found = html("button", { id: "found-pick", class: "primary", hidden: true, onclick: () => this.#pick.face && this.#context.onFound(this.#pick.face) });
  /** @type {HTMLDialogElement | undefined} */
  #dialog;
  /** @type {Pick<DrawingEvent, "revision" | "rounds" | "isLastRound">} */
  #drawing = { revision: 0, rounds: [], isLastRound: false };
  /** @type {{ faces: Match[], rounds: string } | undefined} What is on the screen, and the rounds that led to it. */
  #shown;
  /** @type {Face | undefined} Spares looking up the face that was just tapped. */
  #tapped;
  #isOffline = false;
  #pick;
  #context;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    this.#pick = new ShownFace(context.backend, (face) => this.#showPick(face));
  }

  /** @returns {boolean} */
  get isOpen() {
    return Boolean(this.#dialog);
  }

  /** @returns {Query} what it adds to each search */
  get query() {
    return this.isOpen ? { k: FACES_A_ROUND, choices: [] } : {};
  }

  /**
   * @param {HTMLElement} parent
   * @returns {void}
   */
  open(parent) {
    if (this.#dialog) return;
    this.#shown = undefined;
    this.#grid.show([]);
    const footer = html("footer", {}, this.#undo, this.#none, this.#restart, this.#found);
    const dialog = showDialog(parent, "chooser", "Tap the closest face", html("div", { class: "dozen" }, this.#list), footer);
    dialog.querySelector("h2")?.after(this.#progress);
    dialog.addEventListener("close", () => dialog === this.#dialog && this.close());
    dialog.addEventListener("keydown", (key) => this.#onKey(key));
    this.#dialog = dialog;
    this.#update();
    this.#context.onToggle();
  }

  /** @returns {void} */
  close() {
    const dialog = this.#dialog;
    if (!dialog) return;
    this.#dialog = undefined;
    dialog.close();
    this.#context.onToggle();
  }

  /**
   * @param {boolean} isOnline
   * @returns {void}
   */
  onConnection(isOnline) {
    this.#isOffline = !isOnline;
    if (isOnline) this.#pick.refresh();
    this.#update();
  }

  /**
   * @param {DrawingEvent} drawing
   * @returns {void}
   */
  onDrawing(drawing) {
    const [before, pick] = [this.#drawing, drawing].map(({ rounds }) => rounds.findLast(({ closest }) => closest)?.closest ?? undefined);
    this.#drawing = drawing;
    if (JSON.stringify(pick) !== JSON.stringify(before)) {
      const isTapped = pick && pick.photo === this.#tapped?.photo && pick.face === this.#tapped.face;
      this.#pick.show(isTapped ? this.#tapped : pick);
    }
    this.#tapped = undefined;
    this.#update();
  }

  /**
   * @param {AnswerEvent} answer
   * @returns {Promise<void>}
   */
  async onAnswer({ matches: faces }) {
    const rounds = JSON.stringify(this.#drawing.rounds);
    const isFirst = !this.#shown;
    if (!this.isOpen || !(await this.#grid.show(faces))) return;
    this.#shown = { faces, rounds };
    this.#update();
    if (isFirst) this.#list.querySelector("button")?.focus({ preventScroll: true });
  }

  /** @returns {Match[] | undefined} none while those on the screen belong to another round */
  get #offered() {
    return this.#shown?.rounds === JSON.stringify(this.#drawing.rounds) ? this.#shown.faces : undefined;
  }

  /** @returns {void} */
  #update() {
    if (!this.#dialog) return;
    const { rounds, isLastRound } = this.#drawing;
    const isExhausted = this.#offered?.length === 0;
    let progress = `Round ${rounds.length + 1}`;
    if (isLastRound) progress = "This is the last round.";
    if (isExhausted) progress = rounds.length ? "You have seen every face." : "This gallery has no photos yet.";
    if (this.#isOffline) progress = "Offline. It goes on when it reconnects.";
    setText(this.#progress, progress);
    this.#list.setAttribute("aria-busy", `${!this.#offered}`);
    this.#list.dataset.count = `${this.#shown?.faces.length ?? 0}`;
    this.#undo.setAttribute("aria-disabled", `${!rounds.length}`);
    this.#none.hidden = isExhausted || isLastRound;
    this.#restart.hidden = !this.#none.hidden || !rounds.length;
    // A button that has gone takes the focus with it, and the keys would stop working.
    if (!this.#dialog.matches(":focus-within") && !this.#dialog.parentElement?.querySelector("#ending")) this.#undo.focus();
  }

  /**
   * @param {Match} face
   * @returns {HTMLElement}
   */
  #makeTile(face) {
    const label = this.#context.labelOf(face);
    const choose = html("button", { "aria-label": `${label || "This face"} is the closest`, onclick: () => this.#choose(face) }, picture(face.thumbnail));
    return html("li", { "data-photo": face.photo }, choose);
  }

  /**
   * @param {Match | undefined} closest
   * @returns {void}
   */
  #choose(closest) {
    const among = this.#offered;
    if (!among?.length) return;
    if (this.#drawing.isLastRound) return closest && this.#context.onFound(closest);
    /** @type {(face: Match) => { photo: string, face: number }} */
    const name = ({ photo, face }) => ({ photo, face });
    this.#tapped = closest;
    this.#context.pad.setRounds([...this.#drawing.rounds, { closest: closest && name(closest), among: among.map(name) }]);
  }

  /** @returns {void} */
  #takeBack() {
    this.#context.pad.setRounds(this.#drawing.rounds.slice(0, -1));
  }

  /**
   * @param {Face | undefined} face
   * @returns {void}
   */
  #showPick(face) {
    this.#found.hidden = !face;
    this.#found.replaceChildren(...(face ? [picture(face.thumbnail), html("span", {}, "That's the one")] : []));
  }

  /**
   * @param {KeyboardEvent} key
   * @returns {void}
   */
  #onKey(key) {
    // A key that is held down would run through the rounds.
    if (key.repeat && key.key === "Enter") key.preventDefault();
    if (!(key.ctrlKey || key.metaKey) || key.shiftKey || key.code !== "KeyZ" && key.key !== "z") return;
    key.preventDefault();
    this.#takeBack();
  }

  /**
   * @param {KeyboardEvent} key
   * @returns {void}
   */
  #moveFocus(key) {
    const tiles = [...this.#list.querySelectorAll("button")];
    const columns = getComputedStyle(this.#list).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key.key];
    if (!step) return;
    key.preventDefault();
    tiles[tiles.findIndex((tile) => tile === key.target) + step]?.focus();
  }
}
