/** Keeps matches from trading places over differences that mean nothing. */
/** @import { Match } from "../api.js" */

/** To overtake another, a match must lead it by this share of the gap between the best score and the worst. */
const LEAD = 0.08;

/**
 * @param {Match[]} matches best first
 * @param {string[]} current the names of the photos, in their order on the screen
 * @returns {Match[]}
 */
export function stableOrder(matches, current) {
  const lead = LEAD * ((matches[0]?.score ?? 0) - (matches.at(-1)?.score ?? 0));
  const places = new Map(current.map((photo, place) => [photo, place]));
  /** @type {(match: Match) => number} */
  const placeOf = ({ photo }) => places.get(photo) ?? current.length;
  const waiting = [...matches].sort((a, b) => placeOf(a) - placeOf(b));
  return matches.flatMap(() => {
    const best = Math.max(...waiting.map(({ score }) => score));
    return waiting.splice(waiting.findIndex(({ score }) => score >= best - lead), 1);
  });
}
