/** A lesson's settings and the buttons that save it, for the admin page and the maker. */
/** @import { LessonMode, LessonSettings } from "../api.js" */
import { button } from "../canvas/controls.js";
import { html, messageOf, setText } from "../canvas/dom.js";
import { download } from "../canvas/save-file.js";

const MODES = { "": "Pupils choose", search: "Search", shadow: "Shadow", practice: "Practice", map: "Map" };

export class LessonForm {
  #title = html("input", { id: "title", maxlength: 200, placeholder: "Draw a face" });
  #mode = html("select", { id: "mode" }, ...Object.entries(MODES).map(([value, words]) => html("option", { value }, words)));
  #memory = html("input", { id: "memory", type: "number", min: 1, max: 600, placeholder: "As long as they like" });
  #status = html("p", { id: "saving", role: "status" });
  #isBusy = false;

  /**
   * @param {(settings: LessonSettings, isPackage: boolean) => Promise<Blob>} make
   * @param {{ fields?: Node[], buttons?: Node[], onSaved?: () => void }} extras
   */
  constructor(make, { fields = [], buttons = [], onSaved }) {
    /** @type {(isPackage: boolean) => Promise<void>} */
    const save = (isPackage) =>
      this.withSettings(async (settings) => {
        const [file, name] = [await make(settings, isPackage), isPackage ? "lesson.zip" : "lesson.html"];
        download(file, name);
        onSaved?.();
        return `Your browser is saving ${name} (${(file.size / 1e6).toFixed(1)} MB).`;
      });
    /** @type {HTMLFormElement} */
    this.element = html(
      "form",
      { class: "lesson", onsubmit: (submit) => submit.preventDefault() },
      html("label", {}, "Title", this.#title),
      html("label", {}, "Mode", this.#mode),
      html("label", {}, "Seconds to look at a portrait in Practice", this.#memory),
      ...fields,
      html("p", { class: "warning" }, "Whoever has the lesson has its faces. Once you have shared it, it cannot be recalled."),
      ...buttons,
      button("save", "Save as one file", { id: "save-file", type: "button", class: "primary", onclick: () => save(false) }),
      button("save", "Save for Moodle (SCORM)", { id: "save-package", type: "button", onclick: () => save(true) }),
      this.#status,
    );
  }

  /** @returns {void} */
  clearStatus() {
    if (!this.#isBusy) setText(this.#status, "");
  }

  /**
   * Does nothing while another action runs, or if a field is wrong.
   * @param {(settings: LessonSettings) => Promise<string>} act gives what to say when it is done
   * @returns {Promise<void>}
   */
  async withSettings(act) {
    if (this.#isBusy || !this.element.reportValidity()) return;
    const mode = /** @type {LessonMode | ""} */ (this.#mode.value) || undefined;
    this.#isBusy = true;
    setText(this.#status, "Making the lesson…");
    const done = act({ title: this.#title.value, mode, memory: this.#memory.valueAsNumber || undefined });
    setText(this.#status, await done.catch((error) => `That did not work: ${messageOf(error)}.`));
    this.#isBusy = false;
  }
}

/**
 * A tick box for setting a face as a portrait to practise on.
 * @param {(isTicked: boolean) => void} onChange
 * @param {boolean} isTicked
 * @returns {HTMLElement}
 */
export function portraitTick(onChange, isTicked = false) {
  /** @type {HTMLInputElement} */
  const box = html("input", { type: "checkbox", class: "portrait", checked: isTicked, onchange: () => onChange(box.checked) });
  return html("label", { class: "tick" }, box, "Practise");
}
