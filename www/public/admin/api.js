/** The admin API. The key is kept for as long as the tab is open. */
import { html, messageOf } from "../canvas/dom.js";
import { Refusal } from "../canvas/server.js";

const KEY = "sketchless-admin-key";

/**
 * @typedef {object} GalleryState
 * @property {string} name
 * @property {string | null} folder
 * @property {boolean} default
 * @property {boolean} live
 * @property {number} photos
 * @property {number} skipped
 * @property {number} faceless
 * @property {number} done
 * @property {number} total
 * @property {string | null} problem
 * @property {string | null} model_failure
 */

/**
 * @param {string | undefined} key none signs out
 * @returns {void}
 */
export function useKey(key) {
  if (key) sessionStorage.setItem(KEY, key);
  else sessionStorage.removeItem(KEY);
}

/** @returns {boolean} */
export function hasKey() {
  return sessionStorage.getItem(KEY) !== null;
}

/**
 * @param {string} method
 * @param {string} path relative to the server's root
 * @param {Blob | object} [body]
 * @returns {Promise<Response>}
 */
export async function send(method, path, body) {
  const isJson = body && !(body instanceof Blob);
  const response = await fetch(path, {
    method,
    headers: { authorization: `Bearer ${sessionStorage.getItem(KEY)}`, ...(isJson && { "content-type": "application/json" }) },
    body: isJson ? JSON.stringify(body) : /** @type {Blob | undefined} */ (body),
  }).catch(() => undefined);
  if (!response) throw new Error("the server cannot be reached");
  if (response.ok) return response;
  throw new Refusal(await response.json().catch(() => ({ error: `a proxy answered ${response.status}`, code: "proxy" })));
}

/**
 * @param {string} method
 * @param {string} path below the galleries
 * @param {Record<string, string | number>} query
 * @param {Blob | object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, query = {}, body) {
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, `${value}`]));
  const response = await send(method, `api/v1/admin/galleries${path}?${search}`, body);
  return response.status === 204 ? undefined : response.json();
}

/**
 * @param {GalleryState} gallery
 * @param {string} rest
 * @returns {string}
 */
export function pathOf({ name }, rest = "") {
  return `/${encodeURIComponent(name)}${rest}`;
}

/**
 * An image element cannot send the key itself.
 * @param {string} path
 * @returns {HTMLImageElement}
 */
export function thumbnail(path) {
  /** @type {HTMLImageElement} */
  const image = html("img", { alt: "", onload: () => URL.revokeObjectURL(image.src) });
  const show = async (/** @type {Response} */ response) => void (image.src = URL.createObjectURL(await response.blob()));
  send("GET", path).then(show, () => image.classList.add("absent"));
  return image;
}

/** @type {HTMLElement} */
export const failure = html("p", { id: "failure", role: "alert", hidden: true, onclick: () => (failure.hidden = true) });

/**
 * @template {unknown[]} Given
 * @param {(...given: Given) => Promise<unknown>} act
 * @returns {(...given: Given) => Promise<void>} the same, which shows its failure on the page
 */
export function shown(act) {
  return async (...given) => {
    try {
      await act(...given);
    } catch (error) {
      Object.assign(failure, { textContent: `That did not work: ${messageOf(error)}.`, hidden: false });
    }
  };
}
