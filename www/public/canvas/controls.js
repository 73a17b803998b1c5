/** Buttons, their icons, and dialogs. */
/** @import { Attributes } from "./dom.js" */
import { html, svg } from "./dom.js";

const ICONS = {
  pen: "m3 17 1-4L14 3l3 3L7 16zM12 5l3 3",
  eraser: "M17 17H7l-4-4 9-9 6 6-7 7M7 9l6 6",
  undo: "M7 4 3 8l4 4M3 8h9a4 4 0 0 1 0 8H9",
  redo: "m13 4 4 4-4 4m4-4H8a4 4 0 0 0 0 8h3",
  clear: "M3 6h14M8 6V3h4v3M5 6l1 11h8l1-11",
  again: "M17 10a7 7 0 1 1-2-5m1-3v4h-4",
  menu: "M3 5h14M3 10h14M3 15h14",
  close: "m5 5 10 10M15 5 5 15",
  open: "M10 13V3M6 7l4-4 4 4M4 13v4h12v-4",
  save: "M10 3v10M6 9l4 4 4-4M4 14v3h12v-3",
  hand: "M7 3 3 7l4 4M3 7h11m-1 2 4 4-4 4m4-4H6",
  dark: "M16 12A7 7 0 0 1 8 3a7 7 0 1 0 8 9Z",
  add: "M10 4v12M4 10h12",
  choose: "M3 3h5v5H3zM12 3h5v5h-5zM3 12h5v5H3zm8 2 3 3 4-6",
  look: "M2 10q8-11 16 0-8 11-16 0Zm6 0a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  next: "M3 10h14m-5-5 5 5-5 5",
  link: "m8 12 4-4M9 6l1-1a3.5 3.5 0 0 1 5 5l-1 1m-3 3-1 1a3.5 3.5 0 0 1-5-5l1-1",
  done: "m3 11 4 4L17 5",
  play: "M6 4v12l10-6z",
};

/** @typedef {keyof typeof ICONS} Icon */

/**
 * @param {Icon} name
 * @returns {SVGSVGElement}
 */
function icon(name) {
  return svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
}

/**
 * @param {Icon} name
 * @param {string} label
 * @param {Attributes} attributes
 * @returns {HTMLButtonElement}
 */
export function iconButton(name, label, attributes) {
  return html("button", { class: "icon", title: label, "aria-label": label, ...attributes }, icon(name));
}

/**
 * @param {Icon} name
 * @param {string} label
 * @param {Attributes} attributes
 * @returns {HTMLButtonElement}
 */
export function button(name, label, attributes) {
  return html("button", { title: label, ...attributes }, icon(name), html("span", {}, label));
}

/**
 * Shows a modal dialog, which removes itself when it closes.
 * @param {Element} parent
 * @param {string} id
 * @param {string} title
 * @param {...Node} content
 * @returns {HTMLDialogElement}
 */
export function showDialog(parent, id, title, ...content) {
  const close = iconButton("close", "Close", { onclick: () => dialog.close() });
  const heading = html("header", {}, html("h2", {}, title), close);
  /** @type {HTMLDialogElement} */
  const dialog = html("dialog", { id, "aria-label": title, "data-changes-view": true, onclose: () => dialog.remove() }, heading, ...content);
  parent.append(dialog);
  dialog.showModal();
  return dialog;
}
