/** @import { FaceName, Match } from "../api.js" */
/** @import { Steering } from "../client.js" */
import { button, iconButton } from "./controls.js";
import { html, picture, replaceKeepingFocus } from "./dom.js";

/** @typedef {(face: FaceName, isWanted: boolean | undefined) => void} Judge */

const VERDICTS = /** @type {const} */ ([
  { name: "more", isWanted: true, words: "More like this" },
  { name: "less", isWanted: false, words: "Not this" },
]);

/** @type {(face: FaceName) => string} */
const keyOf = ({ photo, face }) => `${face} ${photo}`;

/** @type {(words: string, label: string) => string} */
const labelled = (words, label) => (label ? `${words}: ${label}` : words);

/** The "more" and "less" buttons on each match, and the row of verdicts given so far. */
export class Verdicts {
  row = html("div", { id: "verdicts", role: "group", "aria-label": "Your verdicts" });
  #judge;
  /** @type {Map<string, { thumbnail: string, label: string }>} Each face that has been judged. */
  #judged = new Map();
  #shownJson = "";

  /** @param {Judge} judge */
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
    if (JSON.stringify(steering) === this.#shownJson) return;
    this.#shownJson = JSON.stringify(steering);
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
