/** The interface between the shell and its modes. */
/** @import { Query } from "../../api.js" */
/** @import { AnswerEvent, DrawingEvent, GalleryEvent, Sketchpad } from "../../client.js" */
/** @import { Backend } from "../backend.js" */
/** @import { Settings } from "../settings.js" */

/**
 * @typedef {object} ModeContext What a mode may use of the shell. The backend and the settings can be replaced at any time.
 * @property {Sketchpad} pad
 * @property {Backend} backend
 * @property {Settings} settings
 * @property {() => void} updateQuery searches again, with the active mode's part of the query
 * @property {() => void} saveSoon
 */

/**
 * @typedef {object} Hooks The shell calls `enter` and `query` on the active mode, and the rest on every mode.
 * @property {(gallery: GalleryEvent) => void} enter is called again whenever the gallery or the settings change
 * @property {() => Query} query what the mode adds to each search
 * @property {(gallery: GalleryEvent | undefined) => void} onGallery is given none when the page has lost its gallery
 * @property {(drawing: DrawingEvent, isActive: boolean) => void} onDrawing
 * @property {(answer: AnswerEvent, isActive: boolean) => void} onAnswer
 * @property {(code: string) => boolean} onError returns whether the mode has handled the failed search
 * @property {() => object | undefined} save fields that the mode's constructor gets back after a reload
 * @property {() => void} reset drops the person's progress, for the next person or for another gallery
 */

/**
 * @typedef {object} Appearance
 * @property {{ tab: string, title: string, hint: string }} labels the title and the hint are shown on the empty paper
 * @property {boolean} [isInkOnly] hides the field for words
 * @property {HTMLElement} [panel] takes the place of the matches
 * @property {HTMLElement} [underlay] lies on the paper, under the ink
 */

/** @typedef {Appearance & Partial<Hooks>} Mode */
