/** Defines <sketchless-canvas>. `embed.d.ts` describes it. */
import { defineCanvas, defineErrorMessage } from "./canvas/element.js";
import init from "./client.js";

const STYLES = ["base", "layout", "paper", "results", "words", "choosing", "modes"];

/**
 * A sheet that a script builds needs no `style-src` in the host's Content-Security-Policy.
 * @param {string} name
 * @returns {Promise<CSSStyleSheet>}
 */
async function loadStyles(name) {
  const response = await fetch(new URL(`canvas/styles/${name}.css`, import.meta.url));
  return new CSSStyleSheet().replace(await response.text());
}

try {
  const [styles] = await Promise.all([Promise.all(STYLES.map(loadStyles)), init()]);
  defineCanvas(styles);
} catch (error) {
  defineErrorMessage(
    `The canvas could not start. It needs a browser from 2023 or later, a connection to ${new URL(import.meta.url).origin}, ` +
      "and a Content-Security-Policy that allows that connection and 'wasm-unsafe-eval'.",
  );
  throw error;
}
