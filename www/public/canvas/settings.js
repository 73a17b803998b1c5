/** The element's attributes. */

export const ATTRIBUTES = ["gallery", "search-key", "mode", "matches", "portrait", "face", "memory", "hand", "theme"];
const MOST_MATCHES = 100;
const LONGEST_LOOK_SECONDS = 600;

/**
 * @typedef {object} Settings
 * @property {string} gallery
 * @property {string} key
 * @property {string | undefined} mode without one, the person drawing chooses
 * @property {number} matches
 * @property {string} portrait
 * @property {number} face
 * @property {number | undefined} lookSeconds how many seconds the portrait is shown for
 * @property {"left" | "right" | undefined} hand
 * @property {"light" | "dark" | undefined} theme
 * @property {string[]} problems
 */

/**
 * An invalid attribute is reported in `problems`, and treated as absent.
 * @param {Element} element
 * @param {string[]} modeNames
 * @returns {Settings}
 */
export function settingsOf(element, modeNames) {
  /** @type {string[]} */
  const problems = [];
  /** @type {(name: string) => string} */
  const text = (name) => element.getAttribute(name) ?? "";
  /** @type {<T extends string>(name: string, allowed: readonly T[]) => T | undefined} */
  const oneOf = (name, allowed) => {
    const found = allowed.find((value) => value === text(name).trim().toLowerCase());
    if (text(name) && !found) problems.push(`${name}="${text(name)}" is not one of ${allowed.join(", ")}.`);
    return found;
  };
  /** @type {(name: string, least: number, most: number) => number | undefined} */
  const count = (name, least, most) => {
    if (!text(name)) return undefined;
    const number = Number(text(name));
    if (Number.isInteger(number) && number >= least && number <= most) return number;
    problems.push(`${name}="${text(name)}" is not a whole number from ${least} to ${most}.`);
    return undefined;
  };
  return {
    gallery: text("gallery").trim(),
    key: text("search-key").trim(),
    mode: oneOf("mode", modeNames),
    matches: count("matches", 1, MOST_MATCHES) ?? 10,
    portrait: text("portrait"),
    face: count("face", 0, 199) ?? 0,
    lookSeconds: count("memory", 1, LONGEST_LOOK_SECONDS),
    hand: oneOf("hand", /** @type {const} */ (["left", "right"])),
    theme: oneOf("theme", /** @type {const} */ (["light", "dark"])),
    problems,
  };
}
