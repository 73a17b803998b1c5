/** Searches a lesson, away from the thread that follows the pen. */
import init, { Search } from "../search-worker.js";
import { answerCalls } from "./worker-calls.js";

/** @type {Search} */
let search;

export const functions = {
  /** @type {(wasm: Uint8Array, model: string, photos: string) => Promise<void>} */
  start: async (wasm, model, photos) => {
    await init({ module_or_path: wasm });
    search = new Search(model, photos);
  },
  /** @type {() => string} */
  hello: () => search.hello(),
  /** @type {() => string} */
  gallery: () => search.gallery(),
  /** @type {(message: string | Uint8Array) => string} */
  answer: (message) => (typeof message === "string" ? search.answerText(message) : search.answerFrame(message)),
  /** @type {(photo: string, face: number) => string} */
  portrait: (photo, face) => search.portrait(photo, face),
  /** @type {(not: string) => string} */
  anyPortrait: (not) => search.anyPortrait(Math.random() * 2 ** 31, not),
  /** @type {() => string} */
  map: () => search.map(),
};

answerCalls(functions);
