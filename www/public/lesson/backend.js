/** The backend of a lesson, whose gallery is in the page and is searched by a worker. */
/** @import { FaceName } from "../api.js" */
/** @import { Backend } from "../canvas/backend.js" */
/** @import { Socket } from "../client.js" */
/** @import { functions } from "./worker.js" */
/** @import { Caller } from "./worker-calls.js" */
import { ApiError } from "../canvas/backend.js";
import { embeddedBytes, embeddedJson, startWorker } from "./embedded.js";
import { Faces } from "./faces.js";
import { callsTo } from "./worker-calls.js";

/** The client gives up on a socket that is silent for three of these. */
const HEARTBEAT_MS = 2000;

/**
 * @param {FaceName[]} portraits Practice goes through these in order, or picks any face if there are none
 * @returns {Promise<Backend>}
 */
export async function lessonBackend(portraits) {
  /** @type {Caller<typeof functions>} */
  const call = callsTo(startWorker());
  await call("start", embeddedBytes("search-worker_bg.wasm"), embeddedJson("model"), embeddedJson("photos"));
  const faces = new Faces();
  /** @type {(json: Promise<string>) => Promise<any>} */
  const read = async (json) => JSON.parse(await faces.loadAllIn(await json));
  let next = 0;
  /** @type {(last: string) => Promise<string>} */
  const portraitAfter = (last) => {
    // After a reload only the last photo is known, and a group photo may be in the list twice.
    if (portraits.at(next - 1)?.photo !== last) next = portraits.findIndex(({ photo }) => photo === last) + 1;
    next %= portraits.length || 1;
    const given = portraits[next++];
    return given ? call("portrait", given.photo, given.face ?? 0) : call("anyPortrait", last);
  };
  return {
    openStream: () => {
      const gallery = read(call("gallery")).then((summary) => JSON.stringify({ type: "gallery", ...summary }));
      return localSocket([call("hello"), gallery], async (query) => faces.loadAllIn(await call("answer", query)));
    },
    readyText: "Ready",
    setsPortraits: portraits.length > 0,
    gallery: () => read(call("gallery")),
    portrait: async (which) => {
      const portrait = await read("not" in which ? portraitAfter(which.not) : call("portrait", which.photo, which.face ?? 0));
      if (!portrait) throw new ApiError({ error: "this lesson has no such portrait", code: "bad_target" });
      return portrait;
    },
    map: () => read(call("map")),
    thumbnailUrl: (id) => faces.address(id),
    lines: async (address) => faces.lines(address),
    trace: () => Promise.reject(new Error("a lesson opens only drawings that were saved from its menu")),
  };
}

/**
 * @param {Promise<string>[]} greeting
 * @param {(query: string | Uint8Array) => Promise<string>} answer
 * @returns {Socket}
 */
function localSocket(greeting, answer) {
  const socket = new EventTarget();
  /** @type {(data: string) => void} */
  const deliver = (data) => void socket.dispatchEvent(new MessageEvent("message", { data }));
  const fail = () => socket.dispatchEvent(new Event("close"));
  const heartbeat = setInterval(() => deliver(JSON.stringify({ type: "heartbeat" })), HEARTBEAT_MS);
  Promise.all(greeting).then((messages) => messages.forEach(deliver), fail);
  return Object.assign(socket, {
    // The bytes are a view of all the client's memory, which a message would copy whole.
    send: (/** @type {string | Uint8Array} */ query) => void answer(query.slice(0)).then(deliver, fail),
    close: () => clearInterval(heartbeat),
  });
}
