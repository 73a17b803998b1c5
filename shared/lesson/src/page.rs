//! Writes a lesson as one page, as a folder's files or as a package.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use sketchless_core::ids::ThumbnailId;
use sketchless_core::protocol::FaceName;

use crate::face::{FacePicture, LessonPhoto};
use crate::index::{IndexedPhoto, LessonModel};
use crate::scorm;
use crate::settings::Settings;

/// That is about 60 MB, which is as much as a tablet should be asked to open.
pub const MOST_FACES_IN_ONE_FILE: usize = 2000;

/// Why a lesson cannot be made as it was asked for, and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LessonError(pub String);

/// A path with forward slashes, and the file's bytes.
pub type LessonFile = (String, Vec<u8>);

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    OneFile,
    Folder,
    Package,
}

impl Form {
    pub fn check_room_for(self, faces: usize) -> Result<(), LessonError> {
        match self == Self::OneFile && faces > MOST_FACES_IN_ONE_FILE {
            true => Err(LessonError(format!(
                "one file holds {MOST_FACES_IN_ONE_FILE} faces at most, and here are {faces}; \
                 save a SCORM package (.zip), or export to a folder, whose name ends with a slash"
            ))),
            false => Ok(()),
        }
    }
}

pub struct Lesson {
    pub settings: Settings,
    pub model: LessonModel,
    pub photos: Vec<LessonPhoto>,
    /// The faces to practise on, in order.
    pub portraits: Vec<ThumbnailId>,
}

/// What `lesson/page.js` reads before it starts the canvas.
#[derive(Serialize)]
struct PageSettings<'a> {
    #[serde(flatten)]
    settings: &'a Settings,
    portraits: Vec<FaceName>,
    #[serde(rename = "isScorm")]
    is_scorm: bool,
}

impl Lesson {
    /// `runtime` is the elements that hold the page's scripts, styles and wasm. Only a folder has several files.
    pub fn write(&self, runtime: &str, form: Form) -> Result<Vec<LessonFile>> {
        self.settings.check(!self.portraits.is_empty())?;
        // In order of id, since the order of the files' names would tell something of them.
        let photos = BTreeMap::from_iter(self.photos.iter().map(|photo| (photo.id(), photo)));
        let faces = photos.values().flat_map(|photo| &photo.faces);
        let pictures =
            BTreeMap::from_iter(faces.map(|face| (face.indexed.thumbnail, &face.picture)));
        ensure!(
            !pictures.is_empty(),
            LessonError("there is no face to put in a lesson".into())
        );
        form.check_room_for(pictures.len())?;
        let is_split = form == Form::Folder || pictures.len() > MOST_FACES_IN_ONE_FILE;

        let indexed = Vec::from_iter(photos.iter().map(|(id, photo)| {
            IndexedPhoto {
                id: id.to_string(),
                caption: photo.caption.clone(),
                faces: photo
                    .faces
                    .iter()
                    .map(|face| face.indexed.clone())
                    .collect(),
            }
        }));
        let name_of = |&thumbnail: &ThumbnailId| {
            indexed.iter().find_map(|photo| {
                let face = photo
                    .faces
                    .iter()
                    .position(|face| face.thumbnail == thumbnail)?;
                Some(FaceName {
                    photo: photo.id.clone(),
                    face,
                })
            })
        };
        let settings = PageSettings {
            settings: &self.settings,
            portraits: self.portraits.iter().filter_map(name_of).collect(),
            is_scorm: form == Form::Package,
        };
        let title = self.settings.title();
        let body = html! {
            sketchless-canvas autofocus { h1 slot="title" { span { (title) } } }
            (PreEscaped(runtime))
            (json_script("settings", &settings))
            (json_script("model", &self.model))
            (json_script("photos", &indexed))
            @for (id, picture) in pictures.iter().filter(|_| !is_split) { (json_script(&format!("face-{id}"), picture)) }
        };
        let mut files = vec![(
            "index.html".into(),
            standalone_page(title, is_split, body).into(),
        )];
        files.extend(pictures.into_iter().filter(|_| is_split).map(face_file));
        Ok(match form {
            Form::Package => vec![("lesson.zip".into(), scorm::package(title, &files)?)],
            _ => files,
        })
    }
}

/// A page on which the browser itself refuses every request, unless it `loads_faces` from its folder.
pub fn standalone_page(title: &str, loads_faces: bool, body: Markup) -> String {
    let own_files = if loads_faces { " 'self' file:" } else { "" };
    let policy = format!(
        "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' data:{own_files}; \
         worker-src data:; style-src 'unsafe-inline'; img-src data:"
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (title) }
                link rel="icon" href="data:,";
            }
            body {
                p #starting { "This page is opening. If nothing happens, save the file, and open it in a browser from 2023 or later." }
                (body)
            }
        }
    };
    page.into_string()
}

/// A script, since a page that is opened from a disk may neither fetch a file nor read a picture's pixels.
fn face_file((id, picture): (ThumbnailId, &FacePicture)) -> LessonFile {
    let script = format!("document.currentScript.text = '{}';\n", json(picture));
    (format!("faces/{id}.js"), script.into())
}

/// It has no `<`, so no text in it can end its element.
fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).expect("texts and numbers can be written");
    text.replace('<', "\\u003c")
}

pub fn json_script(id: &str, value: &impl Serialize) -> Markup {
    html! { script type="application/json" id=(id) { (PreEscaped(json(value))) } }
}
