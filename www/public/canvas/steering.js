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
  /** @type {Map<string, string>} The thumbnail of each face that has been judged. */
  #thumbnails = new Map();

  /**
   * @param {Judge} judge
   */
  constructor(judge) {
    this.#judge = judge;
  }

  /**
   * @param {Match} match
   * @param {"icons" | "words"} look
   * @returns {HTMLButtonElement[]}
   */
  buttonsFor({ photo, face, thumbnail }, look) {
    return VERDICTS.map(({ name, isWanted, words }) => {
      const onclick = () => {
        this.#thumbnails.set(keyOf({ photo, face }), thumbnail);
        this.#judge({ photo, face }, isWanted);
      };
      const make = look === "icons" ? iconButton : button;
      return make(name, words, { class: name, "aria-label": `${words}: ${photo}`, onclick });
    });
  }

  /**
   * @param {Steering} steering
   * @returns {void}
   */
  show(steering) {
    const judged = VERDICTS.flatMap(({ name, words }) =>
      (steering[name] ?? []).map((face) => ({ name, face, title: `Take back "${words}": ${face.photo}` })),
    );
    const shown = [...this.row.querySelectorAll("button")].map(({ title }) => title);
    // This is called at every stroke, and new pictures would flicker.
    if (JSON.stringify(shown) === JSON.stringify(judged.map(({ title }) => title))) return;
    const chips = judged.map(({ name, face, title }) => {
      const onclick = () => this.#judge(face, undefined);
      const thumbnail = picture(this.#thumbnails.get(keyOf(face)) ?? "");
      return html("button", { class: name, title, "aria-label": title, onclick }, thumbnail);
    });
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
