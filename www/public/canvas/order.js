/** Keeps matches from trading places over differences that mean nothing. */
/** @import { Match } from "../client.js" */

/** A match passes another only with this share of the gap between the best and the last. */
const LEAD = 0.08;

/**
 * @param {Match[]} matches best first
 * @param {string[]} shown the names of the photos, as they stand
 * @returns {Match[]}
 */
export function steadied(matches, shown) {
  const lead = LEAD * ((matches[0]?.score ?? 0) - (matches.at(-1)?.score ?? 0));
  const places = new Map(shown.map((photo, place) => [photo, place]));
  /** @type {(match: Match) => number} */
  const placeOf = ({ photo }) => places.get(photo) ?? shown.length;
  const waiting = [...matches].sort((a, b) => placeOf(a) - placeOf(b));
  return matches.flatMap(() => {
    const best = Math.max(...waiting.map(({ score }) => score));
    return waiting.splice(waiting.findIndex(({ score }) => score >= best - lead), 1);
  });
}
