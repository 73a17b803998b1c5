/** The words that stand for a photo or a number on the page. */
/** @import { GalleryPhoto } from "../api.js" */

const CAMERA_NAME = /(^|\/)_?(img|dsc[nf]?|pxl|p)?[\d\s()._-]+(\.\w+)?$/i;

/**
 * @param {GalleryPhoto} photo
 * @param {boolean} showsNames whether the key may see file names
 * @returns {string} its caption, or else its file name, unless a camera generated that
 */
export function labelOf({ photo, caption }, showsNames) {
  return caption ?? (showsNames && !CAMERA_NAME.test(photo) ? photo.replace(/^\.uploads\//, "") : "");
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
