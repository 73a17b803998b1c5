/** Starts and watches a gallery's training job, and switches to its model. */
/** @import { Comparison, GalleryState, SampleSearch, TrainingState } from "../api.js" */
import { html, setText } from "../canvas/dom.js";
import { counted } from "../canvas/labels.js";
import { call, downloadFile, pathOf, reportErrors, thumbnail } from "./requests.js";
import { chart, drawingFigure } from "./figures.js";
import { confirmThen, form } from "./forms.js";

const POLL_MS = 1000;
const ORIGINS = { drawn: "drawn by people", derived: "derived from the photos, not drawn by people", general: "derived from generated portraits" };

export class TrainingTab {
  #state = html("p", { id: "job", role: "status" });
  #model = html("p", { id: "model", class: "note" });
  #actions = html("footer");
  #conclusion = html("div", { id: "verdict" });
  #charts = html("div", { class: "charts" });
  #samples = html("div", { id: "samples" });
  #modelControls = html("footer");
  element = html("div", {}, this.#modelControls, this.#state, this.#conclusion, this.#actions, this.#charts, this.#samples);
  /** @type {Map<HTMLElement, string>} What each part shows, so that one is rebuilt only when that changes. */
  #rendered = new Map();
  #gallery;
  #timer = 0;

  /** @param {GalleryState} gallery */
  constructor(gallery) {
    this.#gallery = gallery;
    const path = pathOf(gallery, "/model");
    const save = reportErrors(() => downloadFile(path, "model.zip"));
    const chooser = html("input", { id: "model-file", type: "file", accept: ".zip", hidden: true });
    chooser.onchange = () => {
      const [file] = chooser.files ?? [];
      const consequence = "It has not been compared with the current one on these photos. You can roll back.";
      if (file) confirmThen(`Switch to ${file.name}?`, consequence, "Switch", () => call("PUT", path, {}, file));
      chooser.value = "";
    };
    const upload = html("button", { onclick: () => chooser.click() }, "Upload a model…");
    this.#modelControls.append(this.#model, html("button", { id: "download", onclick: save }, "Download it"), upload, chooser);
  }

  /** @returns {Promise<void>} */
  async update() {
    // A failure is ignored here, since the page's header already says when the server cannot be reached.
    const training = await call("GET", pathOf(this.#gallery, "/training")).catch(() => undefined);
    clearTimeout(this.#timer);
    if (this.element.isConnected) this.#timer = setTimeout(() => this.update(), POLL_MS);
    if (!training) return;
    const { job, chosen_model: chosen, switching, can_roll_back: canRollBack } = training;
    const model = chosen && !this.#gallery.model_failure ? "a model of its own" : "the server's own model";
    setText(this.#model, switching ? `Switching to ${model}. The old one answers meanwhile.` : `This gallery is searched with ${model}.`);
    setText(this.#state, wordsFor(training));
    const progress = job?.progress;
    this.#render(this.#actions, [job?.state, chosen, canRollBack], () => this.#controls(training));
    this.#render(this.#conclusion, job?.state === "finished" && progress?.comparison, (comparison) => [html("p", {}, html("b", {}, comparison.advice)), table(comparison)]);
    this.#render(this.#charts, progress, ({ loss, validation, steps }) => [
      chart("Loss, lower is better", [loss], steps),
      chart("Validation w@mB, higher is better", validation, steps),
    ]);
    this.#render(this.#samples, progress?.samples, (samples) => [html("b", {}, "Sample queries, with their closest matches"), ...samples.map(sampleRow)]);
  }

  /**
   * @template T
   * @param {HTMLElement} part
   * @param {T | null | undefined | false} state
   * @param {(state: T) => Node[]} build
   * @returns {void}
   */
  #render(part, state, build) {
    const key = JSON.stringify(state ?? null);
    if (this.#rendered.get(part) === key) return;
    this.#rendered.set(part, key);
    part.replaceChildren(...(state ? build(state) : []));
  }

  /**
   * @param {TrainingState} training
   * @returns {Node[]}
   */
  #controls({ job, chosen_model: chosen, can_roll_back: canRollBack }) {
    /** @type {(method: string, rest: string, parameters?: {}, body?: {}) => Promise<void>} */
    const change = (method, rest, parameters, body) => call(method, pathOf(this.#gallery, rest), parameters, body).then(() => this.update());
    /** @type {(id: string, label: string, act: () => unknown, isMain?: boolean) => HTMLElement} */
    const control = (id, label, act, isMain) => html("button", { id, class: isMain && "primary", onclick: reportErrors(async () => act()) }, label);
    const steps = html("input", { id: "steps", type: "number", min: 1, placeholder: "the usual" });
    const start = form(
      () => change("POST", "/training", {}, { steps: steps.valueAsNumber || undefined }),
      html("label", {}, "Steps", steps),
      html("button", { id: "train", class: "primary" }, "Train on this gallery"),
    );
    start.className = "inline";
    const comparison = job?.state === "finished" && job.model !== chosen && job.progress?.comparison;
    const switchAnyway = () => confirmThen("Switch all the same?", "It was not shown to be better. You can roll back.", "Switch", () => change("POST", "/training/switch", { anyway: "true" }));
    const loss = job?.model && job.model === chosen ? "The gallery keeps its model." : "What it has learned is lost, unless the gallery can roll back to it.";
    const controls = [
      !job && start,
      job?.state === "running" && control("stop", "Stop", () => change("POST", "/training/stop")),
      (job?.state === "stopped" || job?.state === "failed") && control("resume", "Resume", () => change("POST", "/training/resume"), true),
      comparison && comparison.verdict === "better" && control("switch", "Switch to the new model", () => change("POST", "/training/switch"), true),
      comparison && comparison.verdict !== "better" && control("switch-anyway", "Switch anyway…", switchAnyway),
      job && control("discard", "Discard this job", () => confirmThen("Discard this job?", loss, "Discard", () => change("DELETE", "/training"))),
      canRollBack && control("roll-back", "Roll back to the previous model", () => change("POST", "/roll-back")),
    ];
    return controls.filter((control) => control instanceof Node);
  }
}

/**
 * @param {TrainingState} training
 * @returns {string}
 */
function wordsFor({ job, recordings }) {
  if (!job) return `Training tunes the model to this gallery's photos and its ${counted(recordings, "recorded drawing")}. People can draw meanwhile, and nothing changes until you switch.`;
  if (job.state === "failed") return `Training failed: ${job.reason}.`;
  if (job.state === "finished") return "Training has finished.";
  const { step, steps, seconds_left: left } = job.progress ?? {};
  if (job.state === "stopped") return "Training is stopped. It will go on from its last checkpoint.";
  if (steps === undefined) return "Studying the photos…";
  if (step === steps) return "Comparing the new model with the current one…";
  return `Step ${step} of ${steps}${left ? `, about ${left < 90 ? counted(left, "second") : counted(Math.round(left / 60), "minute")} left` : ""}.`;
}

/**
 * @param {Comparison} comparison
 * @returns {HTMLElement}
 */
function table({ sets }) {
  const names = /** @type {const} */ (["w@mB", "top1", "top10"]);
  const head = html("tr", {}, ...["Held-out drawings", "Found early (w@mB)", "First, %", "In the top 10, %"].map((title) => html("th", {}, title)));
  const rows = sets.map((set) => {
    const about = html("td", {}, set.name, html("p", { class: "note" }, `${counted(set.drawings, "drawing")}, ${ORIGINS[set.evidence]}`));
    const cells = names.map((name) => `${set.current[name].toFixed(1)} → ${set.new[name].toFixed(1)}${name === "w@mB" ? ` ± ${set.margin.toFixed(1)}` : ""}`);
    return html("tr", {}, about, ...cells.map((cell) => html("td", {}, cell)));
  });
  return html("table", {}, html("caption", { class: "note" }, "The current model → the new one"), head, ...rows);
}

/**
 * @param {SampleSearch} sample
 * @returns {HTMLElement}
 */
function sampleRow({ drawing, photo, rank, matches }) {
  const faces = matches.map((id) => Object.assign(thumbnail(`api/v1/thumbnails/${id}`), { className: id === photo ? "target" : "" }));
  return html("div", { class: "strip" }, drawingFigure(drawing), ...faces, html("span", { class: "note" }, `rank ${rank}`));
}
