/** @import { FaceName, Match, Steering } from "./client.js" */
import { replaceKeepingFocus } from "./grid.js";

/** @typedef {(face: FaceName, isWanted: boolean | undefined) => void} Judge */

const VERDICTS = [
  { isWanted: true, words: "More like this", icon: "M10 4v12M4 10h12" },
  { isWanted: false, words: "Not this", icon: "M4 10h12" },
];

/** The buttons on each match, and the row of verdicts that they have given. */
export class Verdicts {
  /** @type {HTMLElement} */
  #row;
  /** @type {Judge} */
  #judge;
  /** @type {Map<string, string>} The thumbnail of each face that has been judged. */
  #thumbnails = new Map();

  /**
   * @param {HTMLElement} row
   * @param {Judge} judge
   */
  constructor(row, judge) {
    this.#row = row;
    this.#judge = judge;
  }

  /**
   * @param {Match} match
   * @returns {HTMLButtonElement[]}
   */
  buttonsFor({ photo, face, thumbnail }) {
    return VERDICTS.map(({ isWanted, words, icon }) => {
      const button = makeButton(words, `${words}: ${photo}`, isWanted, () => {
        this.#thumbnails.set(keyOf({ photo, face }), thumbnail);
        this.#judge({ photo, face }, isWanted);
      });
      button.innerHTML = `<svg viewBox="0 0 20 20" aria-hidden="true"><path d="${icon}"/></svg>`;
      return button;
    });
  }

  /**
   * @param {Steering} steering
   * @returns {void}
   */
  show({ more = [], less = [] }) {
    const chips = VERDICTS.flatMap(({ isWanted, words }) =>
      (isWanted ? more : less).map((face) => {
        const label = `Take back "${words}": ${face.photo}`;
        const chip = makeButton(label, label, isWanted, () => this.#judge(face, undefined));
        const src = this.#thumbnails.get(keyOf(face));
        chip.append(Object.assign(new Image(), { src, alt: "", draggable: false }));
        return chip;
      }),
    );
    /** @type {(buttons: Iterable<Element>) => string} */
    const labels = (buttons) => JSON.stringify([...buttons].map((button) => button.ariaLabel));
    // This is called at every stroke, and new pictures would flicker.
    if (labels(chips) !== labels(this.#row.children)) replaceKeepingFocus(this.#row, chips);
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
 * @param {string} title
 * @param {string} ariaLabel
 * @param {boolean} isWanted
 * @param {() => void} onclick
 * @returns {HTMLButtonElement}
 */
function makeButton(title, ariaLabel, isWanted, onclick) {
  const className = isWanted ? "more" : "less";
  return Object.assign(document.createElement("button"), { title, ariaLabel, className, onclick });
}
