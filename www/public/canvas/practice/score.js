/** What a round's ranks come to. */

export const TOP = 10;

/** @typedef {(number | null)[]} Ranks After each stroke. Strokes that outran the network have none. */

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
