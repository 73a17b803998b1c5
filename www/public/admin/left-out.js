/** The files that were skipped, and the folder's photos that were deleted. */
/** @import { GalleryState } from "./api.js" */
import { html } from "../canvas/dom.js";
import { call, pathOf, shown } from "./api.js";

export class LeftOutTab {
  element = html("ul", { id: "left-out", class: "rows" });

  update = shown(async (/** @type {GalleryState} */ gallery) => {
    /** @type {{ skipped: { file: string, reason: string }[], deleted: string[] }} */
    const { skipped, deleted } = await call("GET", pathOf(gallery, "/left-out"));
    /** @type {(name: string, reason: string, ...controls: Node[]) => HTMLElement} */
    const row = (name, reason, ...controls) => html("li", {}, html("div", {}, html("b", {}, name), html("p", { class: "note" }, reason)), ...controls);
    const restorable = deleted.map((photo) => {
      const onclick = shown(() => call("POST", pathOf(gallery, "/restore"), { photo }).then(() => this.update(gallery)));
      return row(photo, "Deleted from the gallery. The file is still in the folder.", html("button", { onclick }, "Restore"));
    });
    const rows = [...restorable, ...skipped.map(({ file, reason }) => row(file, reason))];
    this.element.replaceChildren(...(rows.length ? rows : [html("li", { class: "note" }, "Nothing is left out.")]));
  });
}
