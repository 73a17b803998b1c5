/** The admin page: signing in, the list of galleries, and the one that is open. */
/** @import { GalleryState } from "../api.js" */
import { button } from "../canvas/controls.js";
import { html, messageOf, replaceKeepingFocus, setText } from "../canvas/dom.js";
import { counted } from "../canvas/labels.js";
import { ApiError } from "../canvas/backend.js";
import { call, failure, hasKey, pathOf, useKey } from "./requests.js";
import { confirmThen, form } from "./forms.js";
import { KeysTab } from "./keys.js";
import { LeftOutTab } from "./left-out.js";
import { LessonTab } from "./lesson.js";
import { PhotosTab } from "./photos.js";
import { RecordingsTab } from "./recordings.js";
import { TrainingTab } from "./training.js";

const POLL_MS = 1000;

/**
 * @typedef {{ element: HTMLElement, update(gallery: GalleryState): unknown }} Tab
 * @type {Record<string, [string, new (gallery: GalleryState) => Tab]>}
 */
const TABS = {
  photos: ["Photos", PhotosTab],
  "left-out": ["Left out", LeftOutTab],
  keys: ["Links and keys", KeysTab],
  lesson: ["Lesson file", LessonTab],
  recordings: ["Recorded drawings", RecordingsTab],
  training: ["Training", TrainingTab],
};

const list = html("ul", { id: "galleries" });
const connection = html("p", { class: "note", role: "status" });
const title = html("h2", { id: "name" });
const summary = html("p", { id: "summary", class: "note" });
const progress = html("progress", { "aria-label": "Indexing" });
const problem = html("p", { id: "problem", role: "alert" });
const remove = button("clear", "Delete gallery", { id: "delete-gallery", onclick: deleteGallery });
const tabs = html("nav", {}, ...Object.entries(TABS).map(([id, [label]]) => html("button", { id: `to-${id}`, onclick: () => open(gallery?.name, id) }, label)));
const panel = html("div");

/** @type {GalleryState[]} */
let galleries = [];
/** @type {GalleryState | undefined} */
let gallery;
/** @type {Tab | undefined} */
let tab;

/**
 * @param {...Node} content
 * @returns {void}
 */
function showPage(...content) {
  const heading = html("h1", {}, html("img", { src: "icon.svg", alt: "", width: 28 }), "sketchless admin");
  const signOut = html("button", { id: "sign-out", hidden: !hasKey(), onclick: () => (useKey(undefined), location.reload()) }, "Sign out");
  document.body.replaceChildren(html("header", {}, heading, connection, signOut), html("main", {}, ...content), failure);
}

/** @returns {void} */
function askForKey() {
  useKey(undefined);
  const key = html("input", { id: "key", type: "password", required: true, autocomplete: "current-password", pattern: "\\s*[!-~]+\\s*" });
  const signIn = form(
    async () => {
      useKey(key.value.trim());
      await call("GET", "").catch((error) => {
        useKey(undefined);
        throw error.code === "needs_admin_key" ? new Error("that is not the admin key") : error;
      });
      start();
    },
    html("label", {}, "Admin key", key),
    html("p", { class: "note" }, "It is in the file admin.key, in the server's data folder. The server names that file when it starts."),
    html("button", { id: "sign-in", class: "primary" }, "Sign in"),
  );
  signIn.id = "signing-in";
  showPage(signIn);
  key.focus();
}

/** @returns {Promise<void>} */
async function start() {
  const name = html("input", { id: "new-name", required: true, maxlength: 64 });
  const folder = html("input", { id: "new-folder", placeholder: "none: drop photos in" });
  const create = form(
    async (made) => {
      const created = await call("POST", "", {}, { name: name.value.trim(), folder: folder.value.trim() || undefined });
      made.reset();
      await refresh();
      open(created.name, "photos");
    },
    html("label", {}, "New gallery", name),
    html("label", {}, "Folder on the server", folder),
    button("add", "Create", { id: "create" }),
  );
  const head = html("div", { class: "head" }, html("div", {}, title, summary), remove);
  showPage(html("aside", {}, list, create), html("section", {}, head, progress, problem, tabs, panel));
  while (hasKey()) {
    await refresh();
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** @returns {Promise<void>} */
async function refresh() {
  try {
    const found = await call("GET", "");
    setText(connection, "");
    if (JSON.stringify(found) === JSON.stringify(galleries)) return;
    galleries = found;
  } catch (error) {
    if (error instanceof ApiError && error.code === "needs_admin_key") return askForKey();
    return setText(connection, `Not up to date: ${messageOf(error)}.`);
  }
  const same = galleries.find(({ name }) => name === gallery?.name);
  if (!same) return open(decodeURIComponent(location.hash.slice(1)), "photos");
  const hasChanged = JSON.stringify(same) !== JSON.stringify(gallery);
  gallery = same;
  showState();
  if (hasChanged) tab?.update(same);
}

/**
 * @param {string | undefined} name
 * @param {string} tabId
 * @returns {void}
 */
function open(name, tabId) {
  gallery = galleries.find((gallery) => gallery.name === name) ?? galleries[0];
  const TabClass = TABS[tabId]?.[1];
  if (!gallery || !TabClass) return;
  history.replaceState(null, "", `#${encodeURIComponent(gallery.name)}`);
  for (const each of tabs.children) each.setAttribute("aria-pressed", `${each.id === `to-${tabId}`}`);
  tab = new TabClass(gallery);
  panel.replaceChildren(tab.element);
  tab.update(gallery);
  showState();
}

/** @returns {void} */
function showState() {
  const item = (/** @type {GalleryState} */ { name, photos, live, problem }) => {
    const note = problem ? "has a problem" : live ? counted(photos, "photo") : "not served";
    const attributes = { title: name, "aria-pressed": `${name === gallery?.name}`, onclick: () => open(name, "photos") };
    return html("li", {}, html("button", attributes, html("span", {}, name), html("small", {}, note)));
  };
  replaceKeepingFocus(list, galleries.map(item));
  if (!gallery) return;
  const { name, photos, skipped, faceless, folder, done, total, live, model_failure: modelFailure } = gallery;
  setText(title, name);
  const facts = [
    counted(photos, "photo"),
    skipped && `${counted(skipped, "file")} skipped`,
    faceless && `${counted(faceless, "picture")} left out, with no face`,
    done < total && `indexing, ${done} of ${total}`,
    folder,
    gallery.default && "the default gallery",
    !live && "kept from an earlier start, and not served now",
  ];
  setText(summary, facts.filter(Boolean).join(" · "));
  Object.assign(progress, { max: total || 1, value: done, hidden: done >= total });
  const problems = [
    gallery.problem && `This gallery stays as it is until this is mended: ${gallery.problem}.`,
    modelFailure && `Its own model has failed, so it is searched with the server's. Upload the model again, or roll back. The cause: ${modelFailure}.`,
  ];
  setText(problem, problems.filter(Boolean).join(" "));
  problem.hidden = !problem.textContent;
  remove.hidden = gallery.default;
}

/** @returns {void} */
function deleteGallery() {
  const selected = gallery;
  const consequence = "Its uploads, captions, keys, recorded drawings and trained models are gone for good, and so is the record of which photos were deleted. A folder's own files are left as they are.";
  if (selected) confirmThen(`Delete ${selected.name}?`, consequence, "Delete", () => call("DELETE", pathOf(selected)).then(refresh));
}

if (matchMedia("(prefers-color-scheme: dark)").matches) document.body.dataset.theme = "dark";
// The browser would otherwise leave this page to show a photo that is dropped outside the drop zone.
for (const name of ["dragover", "drop"]) addEventListener(name, (drag) => drag.preventDefault());
if (hasKey()) start();
else askForKey();
