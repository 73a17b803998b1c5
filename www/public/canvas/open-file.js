/** Opens a sketch file that is dropped, pasted or chosen. */
/** @import { Backend } from "./backend.js" */
import { savedStrokes } from "../client.js";
import { button } from "./controls.js";
import { html, messageOf, setText } from "./dom.js";

/** The server refuses larger files, and may close the connection before the browser has read the reason. */
const MOST_BYTES = 16 << 20;
/** Leaves time to send a large picture over a slow line, and for the server to trace it. */
const LONGEST_WAIT_MS = 45_000;

/**
 * @param {HTMLElement} area where files are dropped and pasted
 * @param {() => Backend} backend
 * @param {(drawing: string) => void} onDrawing is given JSON, and may throw
 * @param {(problem: string) => void} onProblem
 * @returns {{ chooser: HTMLInputElement, progress: HTMLElement, cancel: () => void }} `cancel` drops a file that is being opened
 */
export function acceptSketchFiles(area, backend, onDrawing, onProblem) {
  let opening = new AbortController();
  const cancel = () => {
    opening.abort();
    if (progress.matches(":focus-within")) area.focus({ preventScroll: true });
    progress.hidden = true;
    delete area.dataset.opening;
  };
  const status = html("p", { role: "status" });
  /** @type {HTMLElement} */
  const progress = html("div", { id: "opening", hidden: true, "data-changes-view": true }, status, button("close", "Cancel", { onclick: cancel }));
  /** @type {(files: FileList | null | undefined) => Promise<void>} */
  const open = async (files) => {
    const file = files?.[0];
    if (!file) return;
    cancel();
    const { signal } = (opening = new AbortController());
    /** @type {(why: string) => void} */
    const fail = (why) => void (signal.aborted || (cancel(), onProblem(`${file.name} could not be opened: ${why}.`)));
    setTimeout(() => fail("the server took too long"), LONGEST_WAIT_MS);
    [area.dataset.opening, progress.hidden] = ["", false];
    setText(status, `Opening ${file.name}…`);
    try {
      const drawing = await drawingIn(file, backend(), signal);
      if (!signal.aborted) (onDrawing(drawing), cancel());
    } catch (error) {
      fail(plainReason(error));
    }
  };
  area.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
  area.addEventListener("paste", (paste) => open(paste.clipboardData?.files));
  area.addEventListener("dragover", (drag) => {
    drag.preventDefault();
    if (drag.dataTransfer?.types.includes("Files")) area.dataset.dropping = "";
  });
  area.addEventListener("dragleave", () => delete area.dataset.dropping);
  area.addEventListener("drop", (drop) => {
    // Otherwise the browser would leave the page, and the drawing, to show the file.
    drop.preventDefault();
    delete area.dataset.dropping;
    open(drop.dataTransfer?.files);
  });
  const accept = "image/jpeg,image/png,image/webp,image/gif,image/bmp,image/tiff,.svg,.json";
  const chooser = html("input", { id: "file", type: "file", accept, hidden: true });
  chooser.addEventListener("change", () => (open(chooser.files), (chooser.value = "")));
  return { chooser, progress, cancel };
}

/**
 * @param {File} file
 * @param {Backend} backend
 * @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
async function drawingIn(file, backend, signal) {
  if (file.size > MOST_BYTES) throw new Error("it is over 16 MiB; save a smaller copy");
  // The page's own files are read here, which keeps their pressures and needs no server.
  if (/^\s*[{[]/.test(await file.slice(0, 64).text())) return file.text();
  return savedStrokes(new Uint8Array(await file.arrayBuffer())) ?? JSON.stringify(await backend.trace(file, signal));
}

/**
 * @param {unknown} error
 * @returns {string} without what a parser or a decoder adds for programmers
 */
function plainReason(error) {
  const code = error instanceof Error ? error.cause : undefined;
  if (code && code !== "too_many_points") return "it is damaged, or is not a drawing";
  return messageOf(error).split(": ")[0] ?? "";
}
