// Run in the page by the browser tests, to watch what it sends, computes and shows.

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const list = /** @type {HTMLElement} */ (document.querySelector("#photos"));

const probe = {
  /** @type {number[] | string} */
  lastSent: [],
  /** @type {unknown} */
  lastReceived: null,
  dispatches: 0,
  blankTiles: 0,
  /** @type {unknown} */
  device: null,

  /** @param {[number, number]} point */
  isInked([x, y]) {
    const around = canvas.getContext("2d")?.getImageData(x * canvas.width - 2, y * canvas.height - 2, 5, 5);
    return around?.data.some((value) => value > 0);
  },

  /**
   * WebDriver rounds positions, and cannot leave the window.
   * @param {[number, number][][]} strokes
   */
  drawExactly(strokes) {
    const box = canvas.getBoundingClientRect();
    for (const stroke of strokes) {
      stroke.forEach(([x, y], index) => {
        const at = { clientX: box.x + x * box.width, clientY: box.y + y * box.height };
        canvas.dispatchEvent(new PointerEvent(index ? "pointermove" : "pointerdown", at));
        if (index === stroke.length - 1) canvas.dispatchEvent(new PointerEvent("pointerup", at));
      });
    }
  },
};
Object.assign(window, { probe });

/**
 * @param {string} className
 * @param {string} method
 * @param {(target: any, argument: any) => void} observe
 */
function beforeEachCall(className, method, observe) {
  const prototype = Reflect.get(window, className).prototype;
  prototype[method] = new Proxy(prototype[method], {
    apply(original, target, parameters) {
      observe(target, parameters[0]);
      return Reflect.apply(original, target, parameters);
    },
  });
}

beforeEachCall("GPUComputePassEncoder", "dispatchWorkgroups", () => probe.dispatches++);
beforeEachCall("GPUDevice", "createCommandEncoder", (device) => (probe.device = device));
beforeEachCall("WebSocket", "send", (socket, message) => {
  probe.lastSent = typeof message === "string" ? message : [...message];
  socket.onmessage = (/** @type {MessageEvent} */ event) => (probe.lastReceived = JSON.parse(event.data));
});

new MutationObserver(() => {
  probe.blankTiles += [...list.querySelectorAll("img")].filter((image) => !image.naturalWidth).length;
}).observe(list, { childList: true });
