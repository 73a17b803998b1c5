/** @import { FaceName, Sketchpad } from "../../client.js" */
/** @import { Server } from "../server.js" */
/** @import { Round } from "./practice.js" */
import { button } from "../controls.js";
import { html, messageOf, say } from "../dom.js";

const QUESTION =
  "May this drawing be kept, to teach the search? It is stored with its portrait and the timing of its strokes, and without your name. It is fine to say no.";
const THANKS = "Thank you. Your drawing has been kept.";

/**
 * No drawing leaves the page to be kept but by this button.
 * @param {Server} server
 * @param {Sketchpad} pad
 * @param {Round} round
 * @param {FaceName} target
 * @returns {HTMLElement}
 */
export function offerToRecord(server, pad, round, target) {
  const drawing = pad.drawing();
  const isGiven = round.given === checksum(drawing);
  const words = html("p", { class: "note", role: "status" }, isGiven ? THANKS : QUESTION);
  const onclick = async () => {
    agree.disabled = true;
    const body = JSON.stringify({ ...JSON.parse(drawing), target, consent: true });
    try {
      await server.ask("api/v1/recordings", {}, { method: "POST", body });
      [round.given, agree.hidden] = [checksum(drawing), true];
      say(words, THANKS);
    } catch (error) {
      agree.disabled = false;
      say(words, `It was not kept: ${messageOf(error)}.`);
    }
  };
  /** @type {HTMLButtonElement} */
  const agree = button("done", "Yes, keep it", { id: "agree", hidden: isGiven, onclick });
  return html("div", { id: "consent" }, words, agree);
}

/**
 * Plain HTTP has no `crypto.subtle`.
 * @param {string} text
 * @returns {number}
 */
function checksum(text) {
  return [...text].reduce((sum, character) => (Math.imul(sum, 31) + character.charCodeAt(0)) | 0, 0);
}
