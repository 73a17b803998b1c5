/** The server's own page, and the iframe form. Its address sets the element's attributes. */
import { ATTRIBUTES } from "./canvas/settings.js";

const canvas = document.querySelector("sketchless-canvas");
const parameters = new URLSearchParams(location.search);
for (const attribute of ATTRIBUTES) {
  const value = parameters.get(attribute === "search-key" ? "key" : attribute);
  if (value !== null) canvas?.setAttribute(attribute, value);
}

if (window.top !== window.self) {
  // The page around the frame has its own title, and should keep the focus.
  canvas?.replaceChildren();
  canvas?.removeAttribute("autofocus");
}
