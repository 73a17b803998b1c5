/** The types of <sketchless-canvas>. Save this file beside your own source. */

/** A square canvas of side `size`, y downward. A stroke is xs, ys, then optionally times and pressures. */
export interface Drawing {
  size: number;
  drawing: number[][][];
}

export interface Match {
  /** An id, or the path below the photo folder for a key that is told names. Show it as text, like the caption. */
  photo: string;
  caption?: string;
  /** Which of the photo's faces is the closest, from 0 for the largest. */
  face: number;
  /** Higher is closer. It is not a probability. */
  score: number;
  /** A whole URL, for an image with `crossorigin="anonymous"`. */
  thumbnail: string;
}

export interface MatchesDetail {
  /** Best first. The arrays are empty once there is nothing to search with. */
  matches: Match[];
  embedding: number[];
  /** The words that changed nothing, as they were typed. */
  ignoredWords: string[];
  /** In practice, that of the portrait, from 1. */
  rank?: number;
}

/** The face of which the person said "That's the one". */
export interface FoundDetail extends Omit<Match, "score"> {
  /** How many of each it took. */
  strokes: number;
  words: number;
  rounds: number;
}

/** The portrait of a practice on which the person has pressed Finish. */
export interface PractisedDetail extends Pick<Match, "photo" | "face"> {
  strokes: number;
  /** Where the finished drawing put the portrait, from 1. */
  rank?: number;
}

/** These exist once `customElements.whenDefined("sketchless-canvas")` has resolved. */
export interface SketchlessCanvas extends HTMLElement {
  getDrawing(): Drawing;
  /** Throws for a drawing that is not valid, and leaves the canvas as it was. */
  setDrawing(drawing: Drawing): void;
  getWords(): string;
  /** Searches by what can be seen of the person, beside any ink. Throws for more than 500 characters. */
  setWords(text: string): void;
  /** Clears the ink, the words and the rounds of choosing. The person drawing can undo it, as they can `setDrawing` and `setWords`. */
  clear(): void;
  /** Forgets the drawing, the words, their history and the practice of every canvas in the tab, also in the browser's storage. */
  startAgain(): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "sketchless-canvas": SketchlessCanvas;
  }
  interface GlobalEventHandlersEventMap {
    matches: CustomEvent<MatchesDetail>;
    found: CustomEvent<FoundDetail>;
    practised: CustomEvent<PractisedDetail>;
  }
}
