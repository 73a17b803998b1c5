/** A flat map of the gallery's faces, on which the drawing leaves a trail as it grows. */
/** @import { GalleryMap } from "../../api.js" */
/** @import { AnswerEvent } from "../../client.js" */
/** @import { Hooks, ModeContext } from "./mode.js" */
import { html, picture, svg } from "../dom.js";

const MARKED_MATCHES = 3;
const LONGEST_TRAIL = 400;
/** In percent of the map. It keeps a picture at the edge from being cut off. */
const MARGIN = 8;

/** @typedef {[number, number]} Point */

export class MapMode {
  labels = { tab: "Map", title: "Draw a face", hint: "Watch your drawing travel across the gallery." };
  #dots = svg("path", { class: "dots" });
  #line = svg("polyline", { class: "trail" });
  #links = svg("path", { class: "links" });
  #landmarks = html("div", { class: "landmarks" });
  #matches = html("div", { class: "nearest" });
  #marker = html("div", { id: "marker", hidden: true });
  panel = html(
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
  /** @type {GalleryMap | undefined} */
  #map;
  /** @type {(point: Point) => Point} */
  #toPercent = (point) => point;
  /** @type {AnswerEvent[]} Answers are kept in place of points, since the axes change when the gallery does. */
  #trail = [];
  #latestRequest = 0;
  /** @type {string | undefined} The one that made the trail, since the embeddings of two models cannot be compared. */
  #model;
  #context;

  /** @param {ModeContext} context */
  constructor(context) {
    this.#context = context;
  }

  /** @type {Hooks["enter"]} */
  async enter() {
    const { backend } = this.#context;
    const request = ++this.#latestRequest;
    const map = await backend.map().catch(() => undefined);
    if (!map || request !== this.#latestRequest) return;
    /** @type {(axis: 0 | 1) => (value: number) => number} */
    const scale = (axis) => {
      const values = map.dots.map((dot) => dot[axis]);
      const [least, most] = [Math.min(...values), Math.max(...values)];
      const span = Math.max(most - least, 1e-6);
      return (value) => Math.min(Math.max(50 + ((value - (least + most) / 2) / span) * (100 - 2 * MARGIN), 2), 98);
    };
    const [across, down] = [scale(0), scale(1)];
    [this.#map, this.#toPercent] = [map, ([x, y]) => [across(x), down(y)]];
    this.#dots.setAttribute("d", map.dots.map((dot) => `M${this.#toPercent(dot)}h.01`).join(""));
    const pictures = map.landmarks.map(({ thumbnail, at }) => this.#position(picture(backend.thumbnailUrl(thumbnail)), at));
    this.#landmarks.replaceChildren(...pictures);
    this.#draw();
  }

  /** @type {Hooks["query"]} */
  query() {
    return { map: true };
  }

  /** @type {Hooks["onGallery"]} */
  onGallery(gallery) {
    if (gallery?.model !== this.#model) this.#rewind(-1);
    this.#model = gallery?.model;
  }

  /** @type {Hooks["onDrawing"]} */
  onDrawing({ hasNothingToSearch, empty, strokes }) {
    this.#rewind(hasNothingToSearch ? -1 : empty ? 0 : strokes);
  }

  /** @type {Hooks["onAnswer"]} */
  onAnswer(answer, isActive) {
    if (!isActive) return;
    this.#trail = answer.matches.length ? [...this.#trail.slice(-LONGEST_TRAIL), answer] : [];
    this.#draw();
  }

  /**
   * @param {number} strokes the trail is cut back to where the drawing had this many, or wholly for -1
   * @returns {void}
   */
  #rewind(strokes) {
    if (this.#trail.every((answer) => answer.strokes <= strokes)) return;
    this.#trail = this.#trail.filter((answer) => answer.strokes <= strokes);
    this.#draw();
  }

  /** @returns {void} */
  #draw() {
    const map = this.#map;
    if (!map) return;
    /** @type {(embedding: number[], axis: 0 | 1) => number} */
    const along = (embedding, axis) =>
      map.axes[axis].reduce((sum, weight, at) => sum + weight * (embedding[at] ?? 0), -map.origin[axis]);
    /** @type {Point[]} */
    const points = this.#trail.map(({ embedding }) => [along(embedding, 0), along(embedding, 1)]);
    this.#line.setAttribute("points", points.map(this.#toPercent).join(" "));
    const here = points.at(-1);
    this.#marker.hidden = !here;
    if (here) this.#position(this.#marker, here);

    const best = (this.#trail.at(-1)?.matches ?? []).slice(0, MARKED_MATCHES);
    const links = best.map(({ at }) => (here && at ? `M${this.#toPercent(here)}L${this.#toPercent(at)}` : ""));
    this.#links.setAttribute("d", links.join(""));
    const marks = best.flatMap(({ thumbnail, at }, place) =>
      at ? this.#position(html("div", {}, picture(thumbnail), html("b", {}, `${place + 1}`)), at) : [],
    );
    this.#matches.replaceChildren(...marks.reverse());
  }

  /**
   * @param {HTMLElement} element
   * @param {Point} point
   * @returns {HTMLElement}
   */
  #position(element, point) {
    const [left, top] = this.#toPercent(point);
    Object.assign(element.style, { left: `${left}%`, top: `${top}%` });
    return element;
  }
}
