/** The line that says how the connection stands, and the notice when the server turns the page away. */
/** @import { Prepass } from "../client.js" */
/** @import { Server } from "./server.js" */
import { html, say } from "./dom.js";
import { Refusal } from "./server.js";

const PREPASS_NAMES = { webgpu: "WebGPU pre-pass", cpu: "CPU pre-pass", server: "Server pre-pass" };

export class Status {
  #connection = html("p", { id: "connection", role: "status", "data-state": "waiting" }, "Connecting…");
  #count = html("p", { id: "count" });
  #prepass = html("p", { id: "prepass" });
  element = html("div", { class: "status" }, this.#connection, this.#count, this.#prepass);
  notice = html("p", { id: "notice", role: "alert", hidden: true });
  #indexing = "";
  /** Counts what the stream has said, so that a late diagnosis is dropped. */
  #turn = 0;

  /**
   * @param {"waiting" | "live" | "failed"} state
   * @param {string} words
   * @param {string} notice
   * @returns {void}
   */
  show(state, words, notice = "") {
    this.#turn++;
    this.#connection.dataset.state = state;
    say(this.#connection, words);
    say(this.notice, notice);
    this.notice.hidden = !notice;
  }

  /** @returns {void} */
  showLive() {
    const notice = this.#count.dataset.photos === "0" && !this.#indexing ? "This gallery has no photos yet." : "";
    this.show(this.#indexing ? "waiting" : "live", this.#indexing || "Connected", notice);
  }

  /**
   * @param {{ done: number, total: number }} progress
   * @returns {void}
   */
  showIndexing({ done, total }) {
    this.#indexing = done < total ? `Indexing photos: ${done} of ${total}` : "";
    this.showLive();
  }

  /**
   * @param {number} photos
   * @returns {void}
   */
  showCount(photos) {
    this.#count.dataset.photos = `${photos}`;
    say(this.#count, photos === 1 ? "1 photo" : `${photos.toLocaleString("en")} photos`);
    this.showLive();
  }

  /**
   * @param {Prepass} prepass
   * @returns {void}
   */
  showPrepass(prepass) {
    say(this.#prepass, PREPASS_NAMES[prepass]);
  }

  /**
   * A browser never says why a WebSocket failed, so the server is asked over HTTP.
   * @param {Server} server
   * @returns {Promise<boolean>} whether the server turned the page away
   */
  async showOffline(server) {
    const offline = () => this.show("failed", "Offline. Keep drawing while it reconnects.");
    this.#indexing = "";
    if (this.notice.hidden) offline();
    const turn = this.#turn;
    const outcome = await server.ask("api/v1/gallery").catch((error) => error);
    if (turn !== this.#turn) return false;
    const isRefused = outcome instanceof Refusal && !["indexing", "too_busy"].includes(outcome.code);
    if (isRefused) this.show("failed", "Not connected", `The server says: ${outcome.message}`);
    else offline();
    return isRefused;
  }
}
