/** Reads what a page that stands alone carries inside it. */

/** @type {(id: string) => string} The JSON in one of the page's script elements. */
export const embeddedJson = (id) => document.getElementById(id)?.textContent ?? "null";

/** @type {Record<string, string>} */
const files = JSON.parse(embeddedJson("files"));

/** @type {(name: string) => string} */
export const embeddedText = (name) => files[name] ?? "";

/**
 * @param {string} name
 * @returns {Uint8Array}
 */
export function embeddedBytes(name) {
  const text = atob(embeddedText(name));
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}

/** @returns {Worker} */
export function startWorker() {
  return new Worker(embeddedText("worker"), { type: "module" });
}
