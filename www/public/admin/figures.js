/** Small pictures of drawings and of curves. */
/** @import { Curve, DrawingJson } from "../api.js" */
import { html, svg } from "../canvas/dom.js";

/**
 * @param {DrawingJson} lines
 * @returns {SVGSVGElement}
 */
export function drawingFigure({ size, drawing }) {
  const path = drawing.map(([xs = [], ys = []]) => `M${xs.map((x, at) => `${x} ${ys[at]}`).join("L")}h.01`).join("");
  return svg("svg", { class: "inked", viewBox: `0 0 ${size} ${size}`, role: "img", "aria-label": "A drawing" }, svg("path", { d: path }));
}

/**
 * @param {string} title
 * @param {Curve[]} curves
 * @param {number} steps
 * @returns {HTMLElement}
 */
export function chart(title, curves, steps) {
  const all = curves.flatMap(({ values }) => values);
  const [least, most] = all.length ? [Math.min(...all), Math.max(...all)] : [0, 1];
  /** @type {(value: number | undefined) => number} */
  const height = (value = 0) => 96 - (92 * (value - least)) / (most - least || 1);
  const lines = curves.map(({ steps: at, values }, index) => {
    const points = at.map((step, place) => `${(100 * step) / steps} ${height(values[place])}`);
    return svg("path", { class: `series-${index % 3}`, d: points.length ? `M${points.join("L")}h.01` : "" });
  });
  const legend = curves.map(({ name, values }, index) => html("span", { class: `series-${index % 3}` }, `${name} ${values.at(-1)?.toFixed(1) ?? ""}`));
  const scale = html("div", { class: "scale" }, ...[most, least].map((value) => html("small", {}, value.toFixed(1))));
  const plot = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" }, ...lines);
  return html("figure", { class: "plot" }, html("figcaption", {}, html("b", {}, title), ...legend), scale, plot);
}
