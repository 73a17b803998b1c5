/** A gallery's search keys, each with its link, QR code and embed code. */
/** @import { GalleryState, SearchKey } from "../api.js" */
import { button } from "../canvas/controls.js";
import { html } from "../canvas/dom.js";
import { call, pathOf, reportErrors } from "./requests.js";
import { confirmThen, form } from "./forms.js";

export class KeysTab {
  #list = html("ul", { id: "keys", class: "rows" });

  /** @param {GalleryState} gallery */
  constructor(gallery) {
    const label = html("input", { id: "label", maxlength: 200, placeholder: "Year 7, or the course page" });
    const until = html("input", { id: "until", type: "date" });
    const names = html("input", { id: "names", type: "checkbox" });
    const create = form(
      async (made) => {
        await call("POST", pathOf(gallery, "/keys"), {}, { label: label.value, names: names.checked, until: until.value || undefined });
        made.reset();
        await this.update(gallery);
      },
      html("label", {}, "Who is it for?", label),
      html("label", {}, "Last day, if any", until),
      html("label", { class: "tick" }, names, "Show file names"),
      button("link", "Make a link and embed code", { id: "new-key", class: "primary" }),
    );
    create.className = "wrapping";
    const warning = "Whoever has a key can search this gallery and see its faces and captions. Publishing a key publishes the gallery.";
    this.element = html("div", {}, html("p", {}, warning), create, this.#list);
  }

  update = reportErrors(async (/** @type {GalleryState} */ gallery) => {
    const keys = await call("GET", pathOf(gallery, "/keys"));
    if (this.#list.dataset.keys === `${keys.map(({ id }) => id)}`) return;
    this.#list.dataset.keys = `${keys.map(({ id }) => id)}`;
    this.#list.replaceChildren(...keys.reverse().map((key) => this.#card(gallery, key)));
  });

  /**
   * @param {GalleryState} gallery
   * @param {SearchKey} key
   * @returns {HTMLElement}
   */
  #card(gallery, { id, label, key, names, until, ended, link, qr }) {
    const script = html("script", { type: "module", src: new URL("embed.js", link).href });
    const canvas = document.createElement("sketchless-canvas");
    if (!gallery.default) canvas.setAttribute("gallery", gallery.name);
    canvas.setAttribute("search-key", key);
    const frame = html("iframe", { src: link, title: "Draw a face", width: "100%", height: 640, allow: "clipboard-write" });
    /** @type {(name: string, title: string, text: string) => HTMLElement} */
    const code = (name, title, text) => {
      const onfocus = (/** @type {{ target: HTMLTextAreaElement }} */ { target }) => target.select();
      return html("label", {}, title, html("textarea", { class: name, readonly: true, rows: name === "link" ? 1 : 3, onfocus }, text));
    };
    const revoke = () => call("DELETE", pathOf(gallery, `/keys/${id}`)).then(() => this.update(gallery));
    const onclick = () => confirmThen("Revoke this key?", "Every link and page that has it stops working at once.", "Revoke", revoke);
    const src = URL.createObjectURL(new Blob([qr], { type: "image/svg+xml" }));
    return html(
      "li",
      {},
      html(
        "div",
        { class: "codes" },
        html("footer", {}, html("b", {}, label || `Key ${id}`), html("button", { class: "revoke", onclick }, "Revoke")),
        html("p", { class: "note terms" }, `It shows ${names ? "file names and captions" : "captions, and no file names"}. ${until ? `Its last day ${ended ? "was" : "is"} ${until}.` : "It works until it is revoked."}`),
        code("link", "Link", link),
        code("embed", "Embed code, for a site that --allow-origin names", `${script.outerHTML}\n${canvas.outerHTML}`),
        code("iframe", "The same, where scripts are stripped", frame.outerHTML),
      ),
      html("a", { href: src, download: "qr-code.svg", title: "Save the QR code" }, html("img", { class: "qr", src, alt: "The link as a QR code" })),
    );
  }
}
