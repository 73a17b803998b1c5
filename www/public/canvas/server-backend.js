/** The backend that talks to the server which this script came from. */
/** @import { Backend } from "./backend.js" */
import { ApiError } from "./backend.js";

const ROOT = new URL("..", import.meta.url);

/**
 * @param {{ gallery: string, key: string }} access
 * @returns {Backend}
 */
export function serverBackend({ gallery, key }) {
  /** @type {(path: string, parameters?: Record<string, string | number>) => string} Empty parameters are left out. */
  const url = (path, parameters) => {
    const filled = Object.entries({ ...parameters, gallery, key }).filter(([, value]) => value !== "");
    const address = new URL(path, ROOT);
    for (const [name, value] of filled) address.searchParams.set(name, value);
    return address.href;
  };
  return {
    openStream: () => new WebSocket(url("api/v1/stream", { live: "true", deflate: "true" }).replace("http", "ws")),
    readyText: "Connected",
    gallery: () => fetchJson(url("api/v1/gallery")),
    portrait: (which) => fetchJson(url("api/v1/portrait", which)),
    map: () => fetchJson(url("api/v1/map")),
    thumbnailUrl: (path) => url(path),
    lines: (thumbnailUrl) => fetchJson(thumbnailUrl.replace(/\?|$/, "/lines$&")),
    trace: (sketch, signal) => fetchJson(url("api/v1/trace"), { method: "POST", body: sketch, signal }),
    record: (recording) => fetchJson(url("api/v1/recordings"), { method: "POST", body: JSON.stringify(recording) }),
    classLink: (attributes) => url("", attributes),
  };
}

/**
 * @param {string} url
 * @param {RequestInit} [request]
 * @returns {Promise<any>}
 */
async function fetchJson(url, request) {
  const response = await fetch(url, request).catch(() => undefined);
  // A proxy whose server is down answers with HTML.
  const body = await response?.json().catch(() => undefined);
  if (!response || !body) throw new Error("the server cannot be reached");
  if (!response.ok) throw new ApiError(body);
  return body;
}
