/** The maker: a teacher's photos become a lesson, all within her browser. */
/** @import { LessonSettings } from "../api.js" */
/** @import { Upload } from "../admin/drop-zone.js" */
import { dropZone } from "../admin/drop-zone.js";
import { button, showDialog } from "../canvas/controls.js";
import { html, messageOf, setText } from "../canvas/dom.js";
import { ignoreDoubleTaps } from "../canvas/double-tap.js";
import { counted } from "../canvas/labels.js";
import { TabStorage } from "../canvas/storage.js";
import { embeddedJson } from "../lesson/embedded.js";
import { LessonForm } from "../lesson/form.js";
import { FaceList } from "./face-list.js";
import { readPhotos, startMakerWorker } from "./reading.js";

const status = html("p", { id: "reading", role: "status" }, "Drop photos here. They never leave this computer.");
const progress = html("progress", { hidden: true, "aria-label": "Finding faces" });
const refusals = html("ul", { id: "refused" });
const count = html("h2", { id: "count" }, "0 faces");
/** @type {FaceList} */
const faces = new FaceList(onChange);
const tryButton = button("play", "Try it", { id: "try", type: "button", onclick: () => form.withSettings(tryLesson) });
/** @type {LessonForm} */
const form = new LessonForm(makeLesson, { buttons: [tryButton], onSaved: () => (isSaved = true) });
let isSaved = true;
let reading = Promise.resolve();

/** @returns {void} */
function onChange() {
  isSaved = !faces.count;
  form.clearStatus();
  setText(count, counted(faces.count, "face"));
}

/**
 * @param {Upload[]} uploads
 * @returns {Promise<void>}
 */
async function addPhotos(uploads) {
  Object.assign(progress, { max: uploads.length, value: 0, hidden: false });
  const showProgress = () => setText(status, `Finding faces: ${progress.value} of ${counted(uploads.length, "photo")}`);
  showProgress();
  await readPhotos(uploads, (place, outcome) => {
    const name = uploads[place]?.[0] ?? "";
    const refuse = (/** @type {string} */ why) => refusals.append(html("li", {}, `${name}: ${why}`));
    if (typeof outcome === "string") refuse(outcome);
    else if (outcome.map((face) => faces.add(face, name)).includes(false)) refuse("The face that you removed stays out.");
    progress.value++;
    showProgress();
  });
  setText(status, "Drop more photos here. They never leave this computer.");
}

/**
 * @param {Promise<Upload[]>} listing
 * @returns {void}
 */
function queuePhotos(listing) {
  const uploads = listing.catch(() => Promise.reject(new Error("this browser cannot look into a dropped folder, so press Choose a folder")));
  reading = reading
    .then(async () => addPhotos(await uploads))
    .catch((error) => setText(status, `That did not work: ${messageOf(error)}.`))
    .finally(() => (progress.hidden = true));
}

/**
 * @param {LessonSettings} settings
 * @param {boolean} isPackage
 * @returns {Promise<Blob>}
 */
async function makeLesson(settings, isPackage) {
  await reading;
  if (!faces.count) throw new Error("add some photos first");
  const { call, stop } = await startMakerWorker();
  const contents = JSON.stringify({ settings, ...faces.contents });
  const file = await call("writeLesson", JSON.parse(embeddedJson("lesson-runtime")), embeddedJson("model"), contents, isPackage).finally(stop);
  return new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (file)], { type: isPackage ? "application/zip" : "text/html" });
}

/**
 * @param {LessonSettings} settings
 * @returns {Promise<string>}
 */
async function tryLesson(settings) {
  const srcdoc = await (await makeLesson(settings, false)).text();
  TabStorage.clearAll();
  showDialog(document.body, "trial", "What your pupils will see", html("iframe", { title: "The lesson", srcdoc }));
  return "";
}

const advice = "Remove any face that should not be in the lesson. Pupils see your captions, but no file names. To set portraits for them to practise on, tick them in order.";
const photos = html("div", {}, dropZone(queuePhotos, status, progress, refusals), html("div", { class: "head" }, count, faces.undo), html("p", { class: "note" }, advice), faces.element);
document.getElementById("starting")?.remove();
document.body.classList.add("frame");
if (matchMedia("(prefers-color-scheme: dark)").matches) document.body.dataset.theme = "dark";
document.body.prepend(html("header", {}, html("h1", {}, "Make a sketchless lesson")), html("main", { class: "with-lesson-form" }, photos, form.element));
form.element.addEventListener("input", onChange);
ignoreDoubleTaps(faces.element);
// The browser would otherwise leave this page to show a photo that is dropped outside the drop zone.
for (const name of ["dragover", "drop"]) addEventListener(name, (drag) => drag.preventDefault());
addEventListener("beforeunload", (leaving) => isSaved || leaving.preventDefault());
