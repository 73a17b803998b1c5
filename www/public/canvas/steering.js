/** @import { FaceName, Match, Steering } from "../client.js" */
import { button, iconButton } from "./controls.js";
import { html, picture, replaceKeepingFocus } from "./dom.js";

/** @typedef {(face: FaceName, isWanted: boolean | undefined) => void} Judge */

const VERDICTS = /** @type {const} */ ([
  { name: "more", isWanted: true, words: "More like this" },
  { name: "less", isWanted: false, words: "Not this" },
]);

/** The buttons on each match, and the row of verdicts that they have given. */
export class Verdicts {
  row = html("div", { id: "verdicts", role: "group", "aria-label": "Your verdicts" });
  /** @type {Judge} */
  #judge;
  /** @type {Map<string, { thumbnail: string, label: string }>} Each face that has been judged. */
  #judged = new Map();
  #shown = "";

  /**
   * @param {Judge} judge
   */
  constructor(judge) {
    this.#judge = judge;
  }

  /**
   * @param {Match} match
   * @param {string} label
   * @param {"icons" | "words"} look
   * @returns {HTMLButtonElement[]}
   */
  buttonsFor({ photo, face, thumbnail }, label, look) {
    return VERDICTS.map(({ name, isWanted, words }) => {
      const onclick = () => {
        this.#judged.set(keyOf({ photo, face }), { thumbnail, label });
        this.#judge({ photo, face }, isWanted);
      };
      const make = look === "icons" ? iconButton : button;
      return make(name, words, { class: name, "aria-label": labelled(words, label), onclick });
    });
  }

  /**
   * @param {Steering} steering
   * @returns {void}
   */
  show(steering) {
    // This is called at every stroke, and new pictures would flicker.
    if (JSON.stringify(steering) === this.#shown) return;
    this.#shown = JSON.stringify(steering);
    const chips = VERDICTS.flatMap(({ name, words }) =>
      (steering[name] ?? []).map((face) => {
        const { thumbnail = "", label = "" } = this.#judged.get(keyOf(face)) ?? {};
        const title = labelled(`Take back "${words}"`, label);
        return html("button", { class: name, title, "aria-label": title, onclick: () => this.#judge(face, undefined) }, picture(thumbnail));
      }),
    );
    replaceKeepingFocus(this.row, chips);
  }
}

/**
 * @param {FaceName} face
 * @returns {string}
 */
function keyOf({ photo, face }) {
  return `${face} ${photo}`;
}

/**
 * @param {string} words
 * @param {string} label
 * @returns {string}
 */
function labelled(words, label) {
  return label ? `${words}: ${label}` : words;
}
