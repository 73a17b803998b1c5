/** Decodes photos, finds and embeds their faces, and writes lessons. */
import { answerCalls } from "../lesson/worker-calls.js";
import init, { FaceReader, writeLesson } from "../maker-worker.js";

/** @type {FaceReader} */
let reader;

export const functions = {
  /** @type {(wasm: Uint8Array, model: string) => Promise<void>} */
  start: async (wasm, model) => {
    await init({ module_or_path: wasm });
    reader = new FaceReader(model);
  },
  readFaces,
  writeLesson,
};

/**
 * @param {Blob} file
 * @returns {Promise<string>} the faces as JSON
 */
async function readFaces(file) {
  // The browser turns a photo upright. Only Safari can decode HEIC.
  const picture = await createImageBitmap(file).catch(() => undefined);
  if (!picture) return reader.readHeic(new Uint8Array(await file.arrayBuffer()));
  const scale = Math.min(1, reader.side / Math.max(picture.width, picture.height));
  const [width = 1, height = 1] = [picture.width, picture.height].map((side) => Math.max(1, Math.round(side * scale)));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true }));
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, 0, 0, width, height);
  picture.close();
  return reader.readPixels(new Uint8Array(context.getImageData(0, 0, width, height).data.buffer), width, height);
}

answerCalls(functions);
