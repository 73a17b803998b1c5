/** All that the shell and its modes ask of whatever holds the gallery. */
/** @import { DrawingJson, ErrorBody, FaceName, GalleryMap, GallerySummary, NewRecording, Portrait } from "../api.js" */
/** @import { Socket } from "../client.js" */

/**
 * @typedef {object} Backend
 * @property {() => Socket} openStream
 * @property {string} readyText what the status says while it answers
 * @property {boolean} [setsPortraits] whether a teacher has chosen the faces that `portrait` picks
 * @property {() => Promise<GallerySummary>} gallery
 * @property {(which: FaceName | { not: string }) => Promise<Portrait>} portrait a given face, or a random one of another photo
 * @property {() => Promise<GalleryMap>} map
 * @property {(path: string) => string} thumbnailUrl
 * @property {(thumbnailUrl: string) => Promise<DrawingJson>} lines the outlines of the face in a thumbnail
 * @property {(sketch: File, signal: AbortSignal) => Promise<DrawingJson>} trace
 * @property {(recording: DrawingJson & NewRecording) => Promise<unknown>} [record]
 * @property {(attributes: Record<string, string | number>) => string} [classLink] the address of a canvas with these attributes
 */

/** @typedef {(access: { gallery: string, key: string }) => Backend} OpenBackend */

/** The backend was reached and refused the request. A failure to reach it is a plain `Error`. */
export class ApiError extends Error {
  /** @param {ErrorBody} body */
  constructor({ error, code }) {
    super(error);
    this.code = code;
  }
}
