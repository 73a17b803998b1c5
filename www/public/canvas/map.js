/** The drawing's embeddings as a trail over a flat map of the gallery's. */
/** @import { AnswerEvent } from "../client.js" */
/** @import { Server } from "./server.js" */
import { html, picture, svg } from "./dom.js";

const MARKED_MATCHES = 3;
const LONGEST_TRAIL = 400;
/** In hundredths of the map, which keeps a picture at the edge whole. */
const MARGIN = 8;

/**
 * @typedef {[number, number]} Point
 * @typedef {{ axes: [number[], number[]], origin: Point, dots: Point[], landmarks: { thumbnail: string, at: Point }[] }} Chart
 */

export class GalleryMap {
  #dots = svg("path", { class: "dots" });
  #line = svg("polyline", { class: "trail" });
  #links = svg("path", { class: "links" });
  #landmarks = html("div", { class: "landmarks" });
  #matches = html("div", { class: "nearest" });
  #marker = html("div", { id: "marker", hidden: true });
  element = html(
    "section",
    { id: "map" },
    html("div", { class: "title" }, html("h2", {}, "Map of the gallery")),
    html(
      "div",
      { class: "chart", role: "img", "aria-label": "A map of the gallery's faces, with the trail of your drawing" },
      this.#landmarks,
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, this.#dots, this.#links, this.#line),
      this.#matches,
      this.#marker,
    ),
    html(
      "p",
      { class: "note" },
      "Each dot is a face, and the trail is your drawing. The map shows two of the model's many directions, so the closest matches can look far away.",
    ),
  );
  /** @type {Chart | undefined} */
  #chart;
  /** @type {(point: Point) => Point} */
  #onMap = (point) => point;
  /** @type {AnswerEvent[]} Kept whole, since a changed gallery has other axes. */
  #trail = [];
  #turn = 0;

  /**
   * @param {Server} server
   * @returns {Promise<void>}
   */
  async load(server) {
    const turn = ++this.#turn;
    /** @type {Chart | undefined} */
    const chart = await server.ask("api/v1/map").catch(() => undefined);
    if (!chart || turn !== this.#turn) return;
    /** @type {(axis: 0 | 1) => (value: number) => number} */
    const scale = (axis) => {
      const values = chart.dots.map((dot) => dot[axis]);
      const [least, most] = [Math.min(...values), Math.max(...values)];
      const span = Math.max(most - least, 1e-6);
      return (value) => Math.min(Math.max(50 + ((value - (least + most) / 2) / span) * (100 - 2 * MARGIN), 2), 98);
    };
    const [across, down] = [scale(0), scale(1)];
    [this.#chart, this.#onMap] = [chart, ([x, y]) => [across(x), down(y)]];
    this.#dots.setAttribute("d", chart.dots.map((dot) => `M${this.#onMap(dot)}h.01`).join(""));
    const pictures = chart.landmarks.map(({ thumbnail, at }) => this.#placed(picture(server.url(thumbnail)), at));
    this.#landmarks.replaceChildren(...pictures);
    this.#draw();
  }

  /**
   * @param {AnswerEvent} answer
   * @returns {void}
   */
  onAnswer(answer) {
    this.#trail = [...this.#trail.slice(-LONGEST_TRAIL), answer];
    this.#draw();
  }

  /**
   * @param {number} strokes the trail is cut back to where the drawing had this many
   * @returns {void}
   */
  rewind(strokes) {
    if (this.#trail.every((answer) => answer.strokes <= strokes)) return;
    this.#trail = this.#trail.filter((answer) => answer.strokes <= strokes);
    this.#draw();
  }

  /** @returns {void} */
  #draw() {
    const chart = this.#chart;
    if (!chart) return;
    /** @type {(embedding: number[], axis: 0 | 1) => number} */
    const along = (embedding, axis) =>
      chart.axes[axis].reduce((sum, weight, at) => sum + weight * (embedding[at] ?? 0), -chart.origin[axis]);
    /** @type {Point[]} */
    const points = this.#trail.map(({ embedding }) => [along(embedding, 0), along(embedding, 1)]);
    this.#line.setAttribute("points", points.map(this.#onMap).join(" "));
    const here = points.at(-1);
    this.#marker.hidden = !here;
    if (here) this.#placed(this.#marker, here);

    const best = (this.#trail.at(-1)?.matches ?? []).slice(0, MARKED_MATCHES);
    const links = best.map(({ at }) => (here && at ? `M${this.#onMap(here)}L${this.#onMap(at)}` : ""));
    this.#links.setAttribute("d", links.join(""));
    const marks = best.flatMap(({ thumbnail, at }, place) =>
      at ? this.#placed(html("div", {}, picture(thumbnail), html("b", {}, `${place + 1}`)), at) : [],
    );
    this.#matches.replaceChildren(...marks.reverse());
  }

  /**
   * @param {HTMLElement} element
   * @param {Point} point
   * @returns {HTMLElement}
   */
  #placed(element, point) {
    const [left, top] = this.#onMap(point);
    Object.assign(element.style, { left: `${left}%`, top: `${top}%` });
    return element;
  }
}
