/** Keeps the second half of a double tap from landing on whatever the first half has put under the finger. */

const WITHIN_MS = 450;
const WITHIN_PIXELS = 30;

/**
 * Applies after a tap on anything inside an element with `data-changes-view`.
 * @param {HTMLElement} area
 * @returns {void}
 */
export function ignoreDoubleTaps(area) {
  /** @type {MouseEvent | undefined} */
  let first;
  let isSecond = false;
  /** @type {(event: Event) => void} */
  const ignoreIfSecond = (event) => void (isSecond && (event.stopPropagation(), event.preventDefault()));
  /** @type {(press: PointerEvent) => void} */
  const onPress = (press) => {
    const isSoon = first !== undefined && press.timeStamp - first.timeStamp < WITHIN_MS;
    isSecond = isSoon && Math.hypot(press.x - (first?.x ?? 0), press.y - (first?.y ?? 0)) < WITHIN_PIXELS;
    ignoreIfSecond(press);
  };
  /** @type {(click: MouseEvent) => void} */
  const onClick = (click) => {
    // A key or a script gives a click with no `detail`.
    if (!click.detail) return;
    if (!isSecond) first = click.target instanceof Element && click.target.closest("[data-changes-view]") ? click : undefined;
    ignoreIfSecond(click);
  };
  area.addEventListener("pointerdown", onPress, { capture: true });
  area.addEventListener("click", onClick, { capture: true });
}
