/** The admin API. The key is kept for as long as the tab is open. */
/** @import { GalleryState, paths } from "../api.js" */
import { ApiError } from "../canvas/backend.js";
import { html, messageOf } from "../canvas/dom.js";
import { download } from "../canvas/save-file.js";

const KEY = "sketchless-admin-key";
const GALLERIES = "api/v1/admin/galleries";

/**
 * @template Body
 * @typedef {{ content: { "application/json": Body } }} Json
 */

/**
 * The JSON that the OpenAPI document promises for a successful request.
 * @template {string} Method
 * @template {string} Path
 * @typedef {paths extends Record<`/${typeof GALLERIES}${Path}`, Record<Lowercase<Method>, { responses: { 200: Json<infer Body> } | { 201: Json<infer Body> } }>> ? Body : unknown} ResponseBody
 */

/**
 * @param {string | undefined} key undefined signs out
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
  throw new ApiError(await response.json().catch(() => ({ error: `a proxy answered ${response.status}`, code: "proxy" })));
}

/**
 * @template {string} Method
 * @template {string} Path
 * @param {Method} method
 * @param {Path} path below the galleries
 * @param {Record<string, string | number>} parameters
 * @param {Blob | object} [body]
 * @returns {Promise<ResponseBody<Method, Path>>}
 */
export async function call(method, path, parameters = {}, body) {
  const search = new URLSearchParams(Object.entries(parameters).map(([name, value]) => [name, `${value}`]));
  const response = await send(method, `${GALLERIES}${path}?${search}`, body);
  return response.status === 204 ? /** @type {any} */ (undefined) : response.json();
}

/**
 * @template {string} [Rest=""]
 * @param {GalleryState} gallery
 * @param {Rest} [rest]
 * @returns {`/{gallery}${Rest}`} typed as the OpenAPI document spells it, so that `call` can look up its response
 */
export function pathOf({ name }, rest) {
  return /** @type {any} */ (`/${encodeURIComponent(name)}${rest ?? ""}`);
}

/** @type {(method: string, path: string, body?: object) => Promise<Blob>} The path is below the galleries. */
export const sendForFile = async (method, path, body) => (await send(method, GALLERIES + path, body)).blob();

/** @type {(path: string, name: string) => Promise<void>} */
export const downloadFile = async (path, name) => download(await sendForFile("GET", path), name);

/**
 * Fetched by script, since an image element cannot send the key in a header.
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
 * @returns {(...given: Given) => Promise<void>} a function that calls `act`, and shows any error on the page
 */
export function reportErrors(act) {
  return async (...given) => {
    try {
      await act(...given);
    } catch (error) {
      Object.assign(failure, { textContent: `That did not work: ${messageOf(error)}.`, hidden: false });
    }
  };
}
