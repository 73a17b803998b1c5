/** @import { FaceName } from "../../../api.js" */
/** @import { ModeContext } from "../mode.js" */
/** @import { Round } from "./round.js" */
import { button } from "../../controls.js";
import { html, messageOf, setText } from "../../dom.js";

const QUESTION =
  "May this drawing be kept, to teach the search? It is stored with its portrait and the timing of its strokes, and without your name. It is fine to say no.";
const THANKS = "Thank you. Your drawing has been kept.";

/**
 * Asks for consent. Its button is the only way that the page ever has a drawing stored.
 * @param {ModeContext} context
 * @param {Round} round
 * @param {FaceName} target
 * @returns {HTMLElement}
 */
export function offerToRecord({ backend, pad }, round, target) {
  const drawing = pad.drawing();
  const isRecorded = round.given === checksum(drawing);
  const words = html("p", { class: "note", role: "status" }, isRecorded ? THANKS : QUESTION);
  const onclick = async () => {
    agree.disabled = true;
    try {
      await backend.record?.({ ...JSON.parse(drawing), target, consent: true });
      [round.given, agree.hidden] = [checksum(drawing), true];
      setText(words, THANKS);
    } catch (error) {
      agree.disabled = false;
      setText(words, `It was not kept: ${messageOf(error)}.`);
    }
  };
  /** @type {HTMLButtonElement} */
  const agree = button("done", "Yes, keep it", { id: "agree", hidden: isRecorded, onclick });
  return html("div", { id: "consent" }, words, agree);
}

/**
 * Written by hand, since a page on plain HTTP has no `crypto.subtle`.
 * @param {string} text
 * @returns {number}
 */
function checksum(text) {
  return [...text].reduce((sum, character) => (Math.imul(sum, 31) + character.charCodeAt(0)) | 0, 0);
}
