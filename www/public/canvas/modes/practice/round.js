/** One round of practice, and the figures and the curve that sum up its ranks. */
/** @import { Portrait } from "../../../api.js" */

export const TOP = 10;

/**
 * @typedef {(number | null)[]} Ranks One for each stroke, or null if the next stroke came before its answer.
 * @typedef {{ portrait: Portrait, ranks: Ranks, fromMemory: boolean, looks: number, given?: number, isGone: boolean, isRecropped?: boolean }} Round `given` is the checksum of the drawing that was recorded.
 */

/**
 * @param {Ranks} ranks
 * @returns {[label: string, value: string][]}
 */
export function figuresOf(ranks) {
  const known = ranks.filter((rank) => rank !== null);
  const strokes = ranks.findIndex((rank) => rank !== null && rank <= TOP) + 1;
  return [
    ["Rank now", `${known.at(-1) ?? "–"}`],
    ["Best rank", known.length ? `${Math.min(...known)}` : "–"],
    [`Strokes to top ${TOP}`, `${strokes || "–"}`],
  ];
}

/**
 * Rank 1 is at the top, and the scale is logarithmic, since the first places matter most.
 * @param {Ranks} ranks
 * @param {number} photos
 * @returns {{ line: string, goal: number }} a path, and the height of the top 10, both from 0 to 100
 */
export function curveOf(ranks, photos) {
  /** @type {(rank: number) => number} */
  const height = (rank) => (100 * Math.log(rank)) / Math.log(Math.max(photos, rank, 2 * TOP));
  const strokes = Math.max(ranks.length - 1, 9);
  const points = ranks.flatMap((rank, at) => (rank === null ? [] : `${(100 * at) / strokes} ${height(rank)}`));
  return { line: points.length ? `M${points.join("L")}h.01` : "", goal: height(TOP) };
}
