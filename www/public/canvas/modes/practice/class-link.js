import { button, showDialog } from "../../controls.js";
import { html, setText } from "../../dom.js";

/**
 * @param {Element} parent
 * @param {string} link
 * @returns {void}
 */
export function showClassLink(parent, link) {
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(link).hostname);
  const advice = isLocal
    ? "This link works only on this computer. For a class, start the server with --host 0.0.0.0, open the link that it prints, and come back here."
    : "Everyone who opens this link draws this portrait, and can search its gallery.";
  const field = html("input", { id: "link", readonly: true, value: link, "aria-label": "Link" });
  const note = html("p", { class: "note", role: "status" });
  const copy = async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(link);
      setText(note, "Copied.");
    } catch {
      // A page on plain HTTP may not use the clipboard.
      setText(note, "The link is selected. Copy it as you would any text.");
    }
  };
  const footer = html("footer", {}, note, button("link", "Copy", { class: "primary", onclick: copy }));
  showDialog(parent, "class-link", "One portrait for the whole class", html("p", {}, advice), field, footer);
}
