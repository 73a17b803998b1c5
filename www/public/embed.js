/** Defines <sketchless-canvas>. `embed.d.ts` describes it. */
import { defineCanvas, defineErrorMessage } from "./canvas/element.js";
import { serverBackend } from "./canvas/server-backend.js";
import init from "./client.js";

try {
  await defineCanvas(init(), async (path) => (await fetch(new URL(path, import.meta.url))).text(), serverBackend);
} catch (error) {
  defineErrorMessage(
    `The canvas could not start. It needs a browser from 2023 or later, a connection to ${new URL(import.meta.url).origin}, ` +
      "and a Content-Security-Policy that allows that connection and 'wasm-unsafe-eval'.",
  );
  throw error;
}
