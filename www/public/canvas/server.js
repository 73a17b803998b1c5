/** The server that this script came from, as one gallery's searcher sees it. */

const ROOT = new URL("..", import.meta.url);

/** The server was reached, and said no. */
export class Refusal extends Error {
  /**
   * @param {{ error: string, code: string }} body
   */
  constructor({ error, code }) {
    super(error);
    this.code = code;
  }
}

export class Server {
  /** @type {{ gallery: string, key: string }} */
  #access;

  /**
   * @param {{ gallery: string, key: string }} access
   */
  constructor({ gallery, key }) {
    this.#access = { gallery, key };
  }

  /**
   * @param {string} path
   * @param {Record<string, string | number>} query those that are empty are left out
   * @returns {string}
   */
  url(path, query = {}) {
    const url = new URL(path, ROOT);
    for (const [name, value] of Object.entries({ ...query, ...this.#access })) {
      if (value !== "") url.searchParams.set(name, `${value}`);
    }
    return url.href;
  }

  /** @returns {string} */
  get stream() {
    return this.url("api/v1/stream", { live: "true", deflate: "true" }).replace("http", "ws");
  }

  /**
   * @param {string} path
   * @param {Record<string, string | number>} query
   * @param {RequestInit} [request]
   * @returns {Promise<any>}
   */
  async ask(path, query = {}, request) {
    const response = await fetch(this.url(path, query), request).catch(() => undefined);
    // A proxy whose server is down answers with a page of its own.
    const body = await response?.json().catch(() => undefined);
    if (!response || !body) throw new Error("the server cannot be reached");
    if (!response.ok) throw new Refusal(body);
    return body;
  }
}
