import { showDialog } from "../canvas/controls.js";
import { html } from "../canvas/dom.js";
import { failure, reportErrors } from "./requests.js";

/**
 * @param {(form: HTMLFormElement) => Promise<unknown>} act
 * @param {...Node} fields
 * @returns {HTMLFormElement}
 */
export function form(act, ...fields) {
  const onsubmit = reportErrors(async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    failure.hidden = true;
    await act(made);
  });
  /** @type {HTMLFormElement} */
  const made = html("form", { onsubmit }, ...fields);
  return made;
}

/**
 * Asks before something that cannot be taken back.
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb
 * @param {() => Promise<unknown>} act
 * @returns {void}
 */
export function confirmThen(question, consequence, verb, act) {
  const onclick = reportErrors(() => (dialog.close(), act()));
  const footer = html("footer", {}, html("button", { id: "confirm", class: "primary", onclick }, verb));
  const dialog = showDialog(document.body, "question", question, html("p", {}, consequence), footer);
}
