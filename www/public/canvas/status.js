/** The connection's status line, and the notice shown when the server refuses the page. */
/** @import { Backend } from "./backend.js" */
import { ApiError } from "./backend.js";
import { html, setText } from "./dom.js";
import { counted } from "./labels.js";

export class Status {
  #connection = html("p", { id: "connection", role: "status", "data-state": "waiting" }, "Starting…");
  #count = html("p", { id: "count" });
  element = html("div", { class: "status" }, this.#connection, this.#count);
  notice = html("p", { id: "notice", role: "alert", hidden: true });
  readyText = "";
  #indexing = "";
  /** Counts changes of status, so that a slow `showOffline` cannot overwrite a newer one. */
  #version = 0;

  /**
   * @param {"waiting" | "live" | "failed"} state
   * @param {string} words
   * @param {string} notice
   * @returns {void}
   */
  show(state, words, notice = "") {
    this.#version++;
    this.#connection.dataset.state = state;
    setText(this.#connection, words);
    setText(this.notice, notice);
    this.notice.hidden = !notice;
  }

  /** @returns {void} */
  showLive() {
    const notice = this.#count.dataset.photos === "0" && !this.#indexing ? "This gallery has no photos yet." : "";
    this.show(this.#indexing ? "waiting" : "live", this.#indexing || this.readyText, notice);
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
    setText(this.#count, counted(photos, "photo"));
    this.showLive();
  }

  /**
   * A browser never says why a WebSocket failed, so the server is asked over HTTP.
   * @param {Backend} backend
   * @returns {Promise<boolean>} whether the server refused the page
   */
  async showOffline(backend) {
    const offline = () => this.show("failed", "Offline. Keep drawing while it reconnects.");
    this.#indexing = "";
    if (this.notice.hidden) offline();
    const version = this.#version;
    const outcome = await backend.gallery().catch((error) => error);
    if (version !== this.#version) return false;
    const isRefused = outcome instanceof ApiError && !["indexing", "too_busy"].includes(outcome.code);
    if (isRefused) this.show("failed", "Not connected", `The server says: ${outcome.message}`);
    else offline();
    return isRefused;
  }
}
