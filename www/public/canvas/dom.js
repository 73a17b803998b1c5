/** Builds elements. Nothing is parsed as HTML, so every name and caption stays text. */

const [FIRST_RETRY_MS, LONGEST_RETRY_MS] = [1000, 8000];

/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Among the attributes, a function adds a listener, `true` an empty attribute, and `false` nothing.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * The server gives thumbnails only to allowed origins, and `crossorigin` makes the browser send ours.
 * A picture that fails to load is tried again for as long as it is in the document.
 * @param {string} src
 * @returns {HTMLImageElement}
 */
export function picture(src) {
  let waitMs = FIRST_RETRY_MS;
  const onerror = () => {
    setTimeout(() => image.isConnected && (image.src = src), waitMs);
    waitMs = Math.min(2 * waitMs, LONGEST_RETRY_MS);
  };
  /** @type {HTMLImageElement} */
  const image = html("img", { crossorigin: "anonymous", alt: "", draggable: "false", src, onerror });
  return image;
}

/**
 * Leaves unchanged text alone, or a screen reader would read it out again.
 * @param {Element} element
 * @param {string} words
 * @returns {void}
 */
export function setText(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

/**
 * The focus stays on its button or, if that was removed, moves to the one that took its place.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 * @returns {void}
 */
export function replaceKeepingFocus(parent, children) {
  const root = /** @type {ShadowRoot} */ (parent.getRootNode());
  const before = [...parent.querySelectorAll("button")];
  const place = before.findIndex((button) => button === root.activeElement);
  parent.replaceChildren(...children);
  const focused = before[place];
  if (!focused) return;
  const after = [...parent.querySelectorAll("button")];
  const next = focused.isConnected ? focused : (after[place] ?? after.at(-1));
  (next ?? root.querySelector("canvas"))?.focus({ preventScroll: true });
}

/** @returns {boolean} */
export function prefersReducedMotion() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
