/** Takes a sketch file that is dropped on the page, pasted or chosen, and has the server trace it. */

/** The server refuses more, and may hang up before a browser has read why. */
const MOST_BYTES = 16 << 20;

/**
 * @param {HTMLInputElement} chooser
 * @param {(drawing: string) => void} onDrawing is given the drawing as JSON
 * @param {(problem: string) => void} onProblem
 * @returns {void}
 */
export function takeSketchFiles(chooser, onDrawing, onProblem) {
  let latest = 0;
  /** @type {(files: FileList | null | undefined) => Promise<void>} */
  const open = async (files) => {
    const file = files?.[0];
    if (!file) return;
    const turn = ++latest;
    document.body.dataset.opening = "";
    try {
      const drawing = await traced(file);
      if (turn === latest) onDrawing(drawing);
    } catch (error) {
      if (turn === latest) onProblem(`${file.name}: ${error instanceof Error ? error.message : error}`);
    }
    if (turn === latest) delete document.body.dataset.opening;
  };
  chooser.addEventListener("change", () => open(chooser.files).then(() => (chooser.value = "")));
  addEventListener("paste", (paste) => open(paste.clipboardData?.files));
  addEventListener("dragover", (drag) => {
    drag.preventDefault();
    if (drag.dataTransfer?.types.includes("Files")) document.body.dataset.dropping = "";
  });
  addEventListener("dragleave", () => delete document.body.dataset.dropping);
  addEventListener("drop", (drop) => {
    // Otherwise the browser would leave the page, and the drawing, to show the file.
    drop.preventDefault();
    delete document.body.dataset.dropping;
    open(drop.dataTransfer?.files);
  });
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
async function traced(file) {
  if (file.size > MOST_BYTES) throw new Error("it is over 16 MiB; save a smaller copy");
  const response = await fetch("api/v1/trace", { method: "POST", body: file }).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response.text();
}
