/** @import { GalleryPhoto, SketchpadEvent } from "./client.js" */
import init, { Sketchpad } from "./client.js";
import { takeSketchFiles } from "./files.js";
import { PhotoGrid } from "./grid.js";
import { Verdicts } from "./steering.js";

const PREPASS_NAMES = { webgpu: "WebGPU pre-pass", cpu: "CPU pre-pass", server: "Server pre-pass" };

const canvas = element("canvas", HTMLCanvasElement);
const undo = element("undo", HTMLButtonElement);
const clear = element("clear", HTMLButtonElement);
const hint = element("hint", HTMLElement);
const photos = element("photos", HTMLElement);
const problem = element("problem", HTMLElement);
const verdicts = new Verdicts(element("verdicts", HTMLElement), ({ photo, face }, isWanted) =>
  pad?.judge(photo, face, isWanted),
);
const grid = new PhotoGrid(photos, (match) => verdicts.buttonsFor(match));

/** @type {Sketchpad | undefined} */
let pad;
/** @type {GalleryPhoto[]} */
let preview = [];
let canvasIsEmpty = true;
let drawnRevision = 0;
let shownRevision = 0;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

/**
 * @param {"waiting" | "live" | "failed"} state
 * @param {string} text
 * @returns {void}
 */
function showConnection(state, text) {
  const connection = element("connection", HTMLElement);
  connection.dataset.state = state;
  // Rewriting the same words would have a screen reader repeat them.
  if (connection.textContent !== text) connection.textContent = text;
}

/**
 * @param {"gallery" | "matches"} kind
 * @param {GalleryPhoto[]} shown
 * @param {number} revision that of the drawing which they belong to
 * @returns {Promise<void>}
 */
async function showPhotos(kind, shown, revision) {
  if (!(await grid.show(shown))) return;
  photos.dataset.shows = kind;
  shownRevision = revision;
  showWhetherBehind();
  element("heading", HTMLElement).textContent = kind === "gallery" ? "Gallery" : "Closest matches";
}

/** @returns {void} */
function showWhetherBehind() {
  photos.ariaBusy = String(shownRevision < drawnRevision);
}

/**
 * @param {SketchpadEvent} event
 * @returns {void}
 */
function onEvent(event) {
  switch (event.type) {
    case "offline":
      return showConnection("failed", "Offline. Keep drawing while it reconnects.");
    case "outdated":
      return showConnection("failed", "The server was updated. Reload this page.");
    case "error":
      return showConnection("failed", event.message);
    case "indexing":
      return showConnection("waiting", `Indexing photos: ${event.done} of ${event.total}`);
    case "gallery":
      preview = event.preview;
      element("sample", HTMLElement).hidden = !event.sample;
      element("guide", HTMLElement).hidden = !event.heads;
      element("count", HTMLElement).textContent =
        event.photos === 1 ? "1 photo" : `${event.photos.toLocaleString("en")} photos`;
      if (canvasIsEmpty) showPhotos("gallery", preview, drawnRevision);
      return showConnection("live", "Connected");
    case "prepass":
      element("prepass", HTMLElement).textContent = PREPASS_NAMES[event.prepass];
      return;
    case "drawing":
      canvasIsEmpty = event.empty;
      drawnRevision = event.revision;
      showWhetherBehind();
      verdicts.show(event.steering);
      problem.hidden = true;
      hint.hidden = !event.empty;
      clear.disabled = event.empty;
      undo.disabled = !event.canUndo;
      if (event.empty) showPhotos("gallery", preview, drawnRevision);
      return;
    case "matches":
      photos.dataset.prepass = event.prepass;
      showPhotos("matches", event.matches, event.revision);
      return showConnection("live", "Connected");
  }
}

try {
  await init();
  const stream = new URL("api/v1/stream", location.href);
  stream.protocol = stream.protocol.replace("http", "ws");
  pad = new Sketchpad(canvas, stream.href, onEvent);
  undo.addEventListener("click", () => pad?.undo());
  clear.addEventListener("click", () => pad?.clear());
  const chooser = element("file", HTMLInputElement);
  element("open", HTMLButtonElement).addEventListener("click", () => chooser.click());
  takeSketchFiles(
    chooser,
    (drawing) => pad?.load(drawing),
    (textContent) => Object.assign(problem, { textContent, hidden: false }),
  );
  addEventListener("keydown", (key) => {
    if ((key.ctrlKey || key.metaKey) && !key.shiftKey && key.key.toLowerCase() === "z") {
      key.preventDefault();
      pad?.undo();
    }
  });
} catch (error) {
  showConnection("failed", "The canvas could not start. It needs WebAssembly.");
  throw error;
}
