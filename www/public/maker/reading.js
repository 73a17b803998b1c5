/** Hands photos to the workers, a few at a time. */
/** @import { Upload } from "../admin/drop-zone.js" */
/** @import { Caller } from "../lesson/worker-calls.js" */
/** @import { functions } from "./worker.js" */
import { embeddedBytes, embeddedJson, startWorker } from "../lesson/embedded.js";
import { callsTo } from "../lesson/worker-calls.js";

/** Each holds the model and a photo's pixels, so more would strain a tablet's memory. */
const WORKERS = 2;
const MOST_BYTES = 128 << 20;
const UNREADABLE = "It could not be read. Open it in your photo program, and save a copy as a JPEG.";

/** @typedef {{ indexed: { thumbnail: string }, picture: { jpeg: string } }} FoundFace The rest is passed on as it is. */

/** @returns {Promise<{ call: Caller<typeof functions>, stop: () => void }>} */
export async function startMakerWorker() {
  const worker = startWorker();
  /** @type {Caller<typeof functions>} */
  const call = callsTo(worker);
  await call("start", embeddedBytes("maker-worker_bg.wasm"), embeddedJson("photo-model"));
  return { call, stop: () => worker.terminate() };
}

/**
 * @param {Upload[]} uploads
 * @param {(place: number, outcome: FoundFace[] | string) => void} onRead is given the faces, or what is wrong and what to do
 * @returns {Promise<void>}
 */
export async function readPhotos(uploads, onRead) {
  const waiting = [...uploads.entries()];
  const work = async () => {
    let worker;
    for (let next; (next = waiting.shift()); ) {
      const [place, [, file]] = next;
      if (file.size > MOST_BYTES) {
        onRead(place, "It is too large to be a photo. If it is one, save a smaller copy as a JPEG.");
        continue;
      }
      worker ??= await startMakerWorker();
      const json = await worker.call("readFaces", file).catch(() => undefined);
      // A damaged file may have left the wasm in any state.
      if (json === undefined) worker = void worker.stop();
      const faces = json && JSON.parse(json);
      onRead(place, !faces ? UNREADABLE : faces.length ? faces : "No face was found in it. Crop it closer, or turn it upright.");
    }
    worker?.stop();
  };
  await Promise.all(Array.from({ length: WORKERS }, work));
}
