/** The field for words, and the chips that spare a child the typing. */
/** @import { Sketchpad } from "../client.js" */
import { html, setText } from "./dom.js";

const MOST_CHARACTERS = 500;
/** A word that is still being typed should not be called unused. */
const NOTE_AFTER_MS = 700;
/** Choosing a chip drops the others of its group. */
const CHIP_GROUPS = [
  ["glasses", "no glasses"],
  ["hat"],
  ["long hair", "short hair", "bald"],
  ["dark hair", "blonde hair", "red hair", "grey hair"],
  ["curly hair", "straight hair"],
  ["young", "old"],
  ["girl", "boy", "woman", "man"],
  ["beard"],
  ["smiling"],
];

/** @type {(words: string) => string[]} */
const phrasesOf = (words) => words.split(",").map((phrase) => phrase.trim()).filter(Boolean);

export class WordsField {
  /** @type {HTMLInputElement} */
  #input = html("input", {
    id: "words",
    type: "text",
    lang: "en",
    maxlength: MOST_CHARACTERS,
    placeholder: "Add words, like “red scarf”",
    "aria-label": "Describe what you can see of the person",
    "aria-describedby": "unused",
    // A shared tablet must not offer one pupil's words to the next.
    autocomplete: "off",
    autocapitalize: "off",
    enterkeyhint: "done",
    oninput: () => this.#pad.setWords(this.#input.value, true),
    onkeydown: (key) => this.#onKey(key),
  });
  #chips = CHIP_GROUPS.flatMap((group) => group.map((chip) => html("button", { onclick: () => this.#toggle(chip, group) }, chip)));
  #unused = html("p", { id: "unused", class: "note", role: "status" });
  element = html(
    "div",
    { class: "words", hidden: true },
    this.#input,
    html("div", { id: "chips", role: "group", "aria-label": "Common words" }, ...this.#chips),
    this.#unused,
  );
  #noteTimer = 0;
  #pad;

  /**
   * @param {Sketchpad} pad
   * @param {AbortSignal} signal
   */
  constructor(pad, signal) {
    this.#pad = pad;
    const makeRoom = () => this.#makeRoomForKeyboard();
    for (const change of ["resize", "scroll"]) visualViewport?.addEventListener(change, makeRoom, { signal });
    for (const change of ["focus", "blur"]) this.#input.addEventListener(change, makeRoom);
  }

  /** @returns {number} how many words the person has given */
  get count() {
    return this.element.hidden ? 0 : (this.#pad.words().match(/[\p{L}\p{N}][\p{L}\p{N}'’-]*/gu)?.length ?? 0);
  }

  /**
   * Reads the pad itself, since one of its events may be older than the latest keystroke.
   * @returns {void}
   */
  update() {
    const words = this.#pad.words();
    if (this.#input.value !== words) this.#input.value = words;
    const phrases = phrasesOf(words.toLowerCase());
    for (const chip of this.#chips) chip.setAttribute("aria-pressed", `${phrases.includes(chip.textContent ?? "")}`);
    if (!phrases.length) this.showUnused([]);
  }

  /**
   * @param {string[]} words
   * @returns {void}
   */
  showUnused(words) {
    clearTimeout(this.#noteTimer);
    if (!words.length) return setText(this.#unused, "");
    this.#noteTimer = setTimeout(() => setText(this.#unused, `Not used: ${words.join(", ")}`), NOTE_AFTER_MS);
  }

  /**
   * @param {string} chip
   * @param {string[]} group
   * @returns {void}
   */
  #toggle(chip, group) {
    const phrases = phrasesOf(this.#pad.words());
    const others = phrases.filter((phrase) => !group.includes(phrase.toLowerCase()));
    const wasChosen = phrases.some((phrase) => phrase.toLowerCase() === chip);
    const words = (wasChosen ? others : [...others, chip]).join(", ");
    if (words.length <= MOST_CHARACTERS) this.#pad.setWords(words, false);
  }

  /**
   * @param {KeyboardEvent} key
   * @returns {void}
   */
  #onKey(key) {
    if (key.key === "Enter" && matchMedia("(pointer: coarse)").matches) this.#input.blur();
    // Letters and Backspace are the toolbar's shortcuts everywhere else.
    if (!key.ctrlKey && !key.metaKey || ["Backspace", "Delete"].includes(key.key)) key.stopPropagation();
  }

  /**
   * A tablet's keyboard lies over the page, so the matches shrink into what it leaves of their panel.
   * @returns {void}
   */
  #makeRoomForKeyboard() {
    const side = this.element.parentElement;
    if (!side || !visualViewport) return;
    const isCovered = this.#input.matches(":focus") && visualViewport.height < innerHeight - 1;
    const covered = side.getBoundingClientRect().bottom - visualViewport.offsetTop - visualViewport.height;
    side.style.paddingBottom = isCovered && covered > 0 ? `${covered}px` : "";
  }
}
