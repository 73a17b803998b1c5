/** The paper: the canvas, with what lies under it and over it. */
import { html, svg } from "./dom.js";

const PROBLEM_SECONDS = 12;
const WATCH_EVERY_MS = 500;

/**
 * The outline of a head, placed where the server frames each photo's head.
 * @returns {SVGSVGElement}
 */
export function headGuide() {
  const head = "M50 13c14 0 23 11 23 27 0 20-10 37-23 37S27 60 27 40c0-16 9-27 23-27ZM38 73v9L14 94M62 73v9l24 12";
  const eyes = "M36 43h8m12 0h8";
  return svg("svg", { class: "guide", viewBox: "0 0 100 100", "aria-hidden": "true" }, svg("path", { d: head + eyes }));
}

export class Paper {
  /** @type {HTMLCanvasElement} */
  canvas = html("canvas", {
    id: "canvas",
    tabindex: 0,
    role: "img",
    "aria-label": "Drawing canvas. Draw with a pen, a finger or a mouse, or open a sketch from the menu.",
    onpointerdown: () => this.canvas.focus(/** @type {FocusOptions} */ ({ preventScroll: true, focusVisible: false })),
  });
  #hint = html("p", { id: "hint" });
  #problem = html("p", { id: "problem", role: "alert", hidden: true });
  #problemTimer = 0;
  element = html("div", { class: "paper" }, this.canvas, headGuide(), this.#hint, this.#problem);

  /**
   * @param {{ title: string, hint: string }} labels
   * @returns {void}
   */
  showHint({ title, hint }) {
    this.#hint.replaceChildren(html("strong", {}, title), hint);
  }

  /**
   * @param {string} problem an empty one hides the message
   * @returns {void}
   */
  showProblem(problem) {
    Object.assign(this.#problem, { textContent: problem, hidden: !problem });
    clearTimeout(this.#problemTimer);
    if (problem) this.#problemTimer = setTimeout(() => this.showProblem(""), PROBLEM_SECONDS * 1000);
  }

  /**
   * Calls back whenever the canvas may have changed its size in screen pixels, or its colour.
   * @param {() => void} refit
   * @param {AbortSignal} signal
   * @returns {void}
   */
  onResize(refit, signal) {
    const resizing = new ResizeObserver(refit);
    resizing.observe(this.canvas);
    visualViewport?.addEventListener("resize", refit, { signal });
    // This polls, since no reliable event reports a change of CSS transform, ink colour or pixel ratio.
    const watch = setInterval(refit, WATCH_EVERY_MS);
    signal.addEventListener("abort", () => (resizing.disconnect(), clearInterval(watch)));
  }
}
