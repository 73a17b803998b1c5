/** The server's own page, and the iframe form. Its address sets the element's attributes. */
import { ATTRIBUTES } from "./canvas/settings.js";

const canvas = document.querySelector("sketchless-canvas");
const query = new URLSearchParams(location.search);
for (const attribute of ATTRIBUTES) {
  const value = query.get(attribute === "search-key" ? "key" : attribute);
  if (value !== null) canvas?.setAttribute(attribute, value);
}

if (window.top !== window.self) {
  // A lesson has a title of its own, and keeps its focus.
  canvas?.replaceChildren();
  canvas?.removeAttribute("autofocus");
}
