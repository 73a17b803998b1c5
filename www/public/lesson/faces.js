/** The pictures and lines of a lesson's faces, which lie in the page or in files beside it. */
/** @import { DrawingJson } from "../api.js" */
import { html } from "../canvas/dom.js";

/** A file that hangs must not make the search seem dead. */
const LONGEST_WAIT_MS = 4000;

export class Faces {
  /** @type {Map<string, string>} Addresses by thumbnail. */
  #pictures = new Map();
  /** @type {Map<string, DrawingJson>} By address. */
  #lines = new Map();

  /**
   * Loads every face that `json` has a thumbnail of.
   * @param {string} json
   * @returns {Promise<string>} the same text
   */
  async loadAllIn(json) {
    const ids = [...json.matchAll(/"thumbnail":"(\w+)"/g)].map(([, id = ""]) => id);
    await Promise.all(ids.filter((id) => !this.#pictures.has(id)).map((id) => this.#load(id)));
    return json;
  }

  /**
   * @param {string} id
   * @returns {string}
   */
  address(id) {
    return this.#pictures.get(id) ?? "data:,";
  }

  /**
   * @param {string} address
   * @returns {DrawingJson}
   */
  lines(address) {
    return this.#lines.get(address) ?? { size: 1, drawing: [] };
  }

  /**
   * A face that fails to load is tried again when it next comes up.
   * @param {string} id
   * @returns {Promise<void>}
   */
  async #load(id) {
    const text = document.getElementById(`face-${id}`)?.textContent ?? (await textOfFile(`faces/${id}.js`));
    if (!text) return;
    const { jpeg, ...lines } = JSON.parse(text);
    const address = `data:image/jpeg;base64,${jpeg}`;
    this.#pictures.set(id, address);
    this.#lines.set(address, lines);
  }
}

/**
 * @param {string} src a script that sets its own text
 * @returns {Promise<string>}
 */
async function textOfFile(src) {
  const script = document.head.appendChild(html("script", { src }));
  await new Promise((done) => ((script.onload = script.onerror = done), setTimeout(done, LONGEST_WAIT_MS)));
  script.remove();
  return script.text;
}
