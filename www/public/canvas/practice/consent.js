/** @import { Sketchpad } from "../../client.js" */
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
 * @returns {HTMLElement}
 */
export function offerToRecord(server, pad, round) {
  const words = html("p", { class: "note", role: "status" }, round.isGiven ? THANKS : QUESTION);
  const onclick = async () => {
    agree.disabled = true;
    const { photo, face } = round.portrait;
    const body = JSON.stringify({ ...JSON.parse(pad.drawing()), target: { photo, face }, consent: true });
    try {
      await server.ask("api/v1/recordings", {}, { method: "POST", body });
      round.isGiven = agree.hidden = true;
      say(words, THANKS);
    } catch (error) {
      agree.disabled = false;
      say(words, `It was not kept: ${messageOf(error)}.`);
    }
  };
  /** @type {HTMLButtonElement} */
  const agree = button("done", "Yes, keep it", { id: "agree", hidden: round.isGiven, onclick });
  return html("div", { id: "consent" }, words, agree);
}
