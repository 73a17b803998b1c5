// Run in the page by the browser tests, to watch what it sends, computes and shows.
(() => {
  /** @typedef {[number, number]} Point */
  const root = () => /** @type {ShadowRoot} */ (probe.element().shadowRoot);
  const canvas = () => /** @type {HTMLCanvasElement} */ (root().querySelector("#canvas"));

  const probe = {
    /** Which of the page's canvases is being tested. */
    index: 0,
    /** @type {Uint8Array | string} */
    lastSent: "",
    /** @type {unknown} */
    lastReceived: null,
    /** @type {Map<EventTarget | null, import("../../../www/public/embed.js").MatchesDetail>} */
    details: new Map(),
    /** @type {Set<WebSocket>} */
    sockets: new Set(),
    /** @type {import("../../../www/public/embed.js").FoundDetail[]} */
    found: [],
    /** @type {MouseEvent | undefined} */
    lastClick: undefined,
    dispatches: 0,
    /** @type {unknown} */
    device: null,
    destroyedDevices: 0,
    blankTiles: 0,
    /** @type {string[]} */
    faults: [],

    element: () => /** @type {HTMLElement} */ (document.querySelectorAll("sketchless-canvas")[probe.index]),
    detail: () => probe.details.get(probe.element()),

    /**
     * How many pixels are inked in a column of 41 about the point.
     * @param {Point} point
     * @returns {number}
     */
    inkAt([x, y]) {
      const { width } = canvas();
      const column = canvas().getContext("2d")?.getImageData(x * width, y * width - 20, 1, 41).data ?? [];
      return [...column].filter((alpha, at) => at % 4 === 3 && alpha > 100).length;
    },

    /**
     * @param {string} type
     * @param {Point} point on the canvas
     * @param {PointerEventInit} settings
     * @param {EventTarget} target
     * @returns {void}
     */
    point(type, [x, y], settings = {}, target = canvas()) {
      const box = canvas().getBoundingClientRect();
      const at = { clientX: box.x + x * box.width, clientY: box.y + y * box.height };
      target.dispatchEvent(new PointerEvent(`pointer${type}`, { bubbles: true, composed: true, ...at, ...settings }));
    },

    /**
     * WebDriver rounds positions, and cannot leave the window.
     * @param {Point[][]} strokes
     * @param {PointerEventInit} settings
     * @returns {void}
     */
    drawExactly(strokes, settings = {}) {
      for (const stroke of strokes) {
        stroke.forEach((point, index) => {
          probe.point(index ? "move" : "down", point, settings);
          if (index === stroke.length - 1) probe.point("up", point, settings);
        });
      }
    },

    /**
     * @param {Point} point on the screen
     * @returns {Promise<void>}
     */
    async outlastDoubleTap([x, y]) {
      const last = probe.lastClick;
      if (last && Math.hypot(last.x - x, last.y - y) < 40) await new Promise((done) => setTimeout(done, last.timeStamp + 500 - performance.now()));
    },

    /** @returns {void} */
    watchTiles() {
      const list = /** @type {HTMLElement} */ (root().querySelector("#photos"));
      const count = () => [...list.querySelectorAll("img")].filter((image) => !image.naturalWidth).length;
      new MutationObserver(() => (probe.blankTiles += count())).observe(list, { childList: true });
    },

    /** @returns {string[]} the visible controls that are too small, have no name, or leave the element */
    badControls() {
      const frame = probe.element().getBoundingClientRect();
      const isBad = (/** @type {HTMLElement} */ control) => {
        const box = control.getBoundingClientRect();
        const mayLeave = control.closest(".shelf, #chips, #menu, dialog:not(#chooser, #ending)");
        const leaves = box.left < frame.left || box.right > frame.right + 1 || box.top < frame.top || box.bottom > frame.bottom + 1;
        const isNamed = control.ariaLabel || control.title || control.innerText || control.closest("label");
        return Math.min(box.width, box.height) < 43.5 || !isNamed || (leaves && !mayLeave);
      };
      const controls = /** @type {HTMLElement[]} */ ([...root().querySelectorAll("button, input")]);
      return controls.filter((control) => control.checkVisibility() && isBad(control)).map(({ outerHTML }) => outerHTML);
    },
  };
  Object.assign(window, { probe });

  /**
   * @param {string} className
   * @param {string} method
   * @param {(target: any, argument: any) => void} observe
   * @returns {void}
   */
  function beforeEachCall(className, method, observe) {
    const prototype = Reflect.get(window, className)?.prototype;
    if (!prototype) return;
    prototype[method] = new Proxy(prototype[method], {
      apply(original, target, parameters) {
        observe(target, parameters[0]);
        return Reflect.apply(original, target, parameters);
      },
    });
  }

  beforeEachCall("GPUComputePassEncoder", "dispatchWorkgroups", () => probe.dispatches++);
  beforeEachCall("GPUDevice", "createCommandEncoder", (device) => (probe.device = device));
  beforeEachCall("GPUDevice", "destroy", () => probe.destroyedDevices++);
  beforeEachCall("WebSocket", "send", (socket, message) => {
    probe.sockets.add(socket);
    probe.lastSent = typeof message === "string" ? message : message.slice();
    socket.onmessage = (/** @type {MessageEvent} */ { data }) => {
      if (data.includes('"answer"')) probe.lastReceived = JSON.parse(data);
    };
  });
  addEventListener("matches", (event) => probe.details.set(event.target, event.detail));
  addEventListener("found", ({ detail }) => probe.found.push(detail));
  addEventListener("click", (click) => (probe.lastClick = click), { capture: true });
  addEventListener("error", ({ message }) => probe.faults.push(message));
  addEventListener("unhandledrejection", ({ reason }) => probe.faults.push(`${reason}`));
  addEventListener("securitypolicyviolation", ({ violatedDirective, blockedURI }) => {
    // The browser asks the host for that by itself.
    if (!blockedURI.endsWith("/favicon.ico")) probe.faults.push(`${violatedDirective} ${blockedURI}`);
  });
})();
