//! Gathers a lesson from a gallery, from a folder or from the sample.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use sketchless_core::ids::PhotoId;
use sketchless_core::protocol::FaceName;
use sketchless_encoders::PhotoWeights;
use sketchless_engine::{Engine, StoredModel};
use sketchless_faces::WORKING_SIDE;
use sketchless_lesson::{
    Form, Lesson, LessonError, LessonFace, LessonModel, LessonPhoto, Settings,
};
use sketchless_pictures::photo::{decode_photo, is_picture};
use sketchless_store::{GalleryRow, PreparedFace, PreparedPhoto, RequestError};
use sketchless_terminal::note;

use crate::indexing::{Origin, SampleGallery, run_all, task_pool, tasks_of};
use crate::service::Service;

pub struct LessonRequest {
    pub settings: Settings,
    pub form: Form,
    pub has_captions: bool,
    /// Each by its photo's name or id.
    pub portraits: Vec<FaceName>,
}

#[derive(Clone, Copy)]
pub enum LessonSource<'a> {
    Folder(&'a Path),
    Sample(SampleGallery, usize),
}

struct SourcePhoto {
    name: String,
    id: Option<PhotoId>,
    caption: Option<String>,
    faces: Vec<PreparedFace>,
}

/// The halves of a model that a lesson and the maker run.
pub fn portable_model(model: &StoredModel) -> Result<(LessonModel, PhotoWeights)> {
    let Some((weights, photo_weights)) = model.portable()? else {
        bail!(LessonError(
            "this model cannot run in a browser, where only the built-in model and those trained like it can; \
             switch to one of those, or serve the gallery and share a link".into()
        ));
    };
    let (likeness, framing) = (model.likeness.clone(), model.framing);
    Ok((
        LessonModel {
            weights,
            likeness,
            framing,
        },
        photo_weights,
    ))
}

/// Names and leaves out the pictures in which no face is found, as a server would.
pub fn lesson_of_photos(
    source: LessonSource,
    model: StoredModel,
    start_engine: impl FnOnce(StoredModel) -> Result<Engine>,
    request: LessonRequest,
) -> Result<Lesson> {
    let tasks = match source {
        LessonSource::Folder(folder) => tasks_of(folder)?,
        LessonSource::Sample(sample, count) => (0..count).map(|index| sample.task(index)).collect(),
    };
    let pictures = tasks
        .iter()
        .filter(|it| !matches!(&it.origin, Origin::File(path) if !is_picture(path)));
    request.form.check_room_for(pictures.count())?;
    let (portable, _) = portable_model(&model)?;
    let with_faces = |name,
                      PreparedPhoto {
                          faces, is_faceless, ..
                      }| {
        if is_faceless {
            note(format!("Left out {name}: no face was found in it"));
        }
        (!is_faceless).then_some(SourcePhoto {
            name,
            id: None,
            caption: None,
            faces,
        })
    };
    let photos = run_all(tasks, &start_engine(model)?, with_faces)?;
    assemble(photos.into_iter().flatten().collect(), portable, request)
}

impl Service {
    /// The gallery as searchers see it, with its own model.
    pub fn lesson(&self, gallery: &GalleryRow, request: LessonRequest) -> Result<Lesson> {
        let unfinished = || {
            RequestError::Conflict(
                "the gallery has not been indexed yet; let the server finish".into(),
            )
        };
        let model_id = gallery.model.as_deref().ok_or_else(unfinished)?;
        let (model, _) = portable_model(&self.gallery_model(gallery)?)?;
        let mut shown = Vec::new();
        self.store
            .for_each_shown_photo(gallery.id, model_id, |photo| shown.push(photo))?;
        request
            .form
            .check_room_for(shown.iter().map(|it| it.faces.len()).sum())?;
        let mut photos = Vec::new();
        for photo in shown {
            let mut faces = Vec::new();
            for (face, embedding) in photo.faces {
                // It has none if it was deleted a moment ago.
                let jpeg = self.store.thumbnail(face.thumbnail)?;
                faces.extend(jpeg.map(|jpeg| PreparedFace {
                    face,
                    jpeg,
                    embedding,
                }));
            }
            let (name, id, caption) = (photo.name, Some(photo.id), photo.caption);
            photos.push(SourcePhoto {
                name,
                id,
                caption,
                faces,
            });
        }
        assemble(photos, model, request)
    }

    /// Refuses a folder whose files still hold faces that were deleted from its gallery.
    pub fn ensure_nothing_deleted_in(&self, folder: &Path) -> Result<()> {
        let folder = folder.canonicalize()?;
        for gallery in self.store.galleries()? {
            let overlaps = |own: &Path| own.starts_with(&folder) || folder.starts_with(own);
            let name = &gallery.name;
            ensure!(
                !gallery.folder().is_some_and(overlaps) || !self.store.has_removals(gallery.id)?,
                "faces were deleted from the gallery {name:?}, and this folder's files may still show them; \
                 export that gallery with --gallery in place of the folder"
            );
        }
        Ok(())
    }
}

fn assemble(
    mut photos: Vec<SourcePhoto>,
    model: LessonModel,
    request: LessonRequest,
) -> Result<Lesson> {
    let portrait = |FaceName { photo, face }: &FaceName| {
        let is_named = |it: &&SourcePhoto| {
            it.name == *photo || it.id.is_some_and(|id| id.to_string() == *photo)
        };
        let mut faces = photos.iter().filter(is_named).flat_map(|it| &it.faces);
        let found = faces.find(|it| usize::from(it.face.number) == *face);
        let missing = || {
            LessonError(format!(
                "there is no face {face} of {photo:?} to practise on; name a photo by its path within the folder"
            ))
        };
        found.map(|it| it.face.thumbnail).ok_or_else(missing)
    };
    let portraits = request
        .portraits
        .iter()
        .map(portrait)
        .collect::<Result<_, _>>()?;
    let face = |PreparedFace {
                    face,
                    jpeg,
                    embedding,
                }| {
        let picture = decode_photo(&jpeg, WORKING_SIDE)?;
        LessonFace::new(face, embedding, jpeg, &picture, model.framing)
    };
    let photo = |photo: SourcePhoto| {
        anyhow::Ok(LessonPhoto {
            caption: photo.caption.filter(|_| request.has_captions),
            faces: photo.faces.into_iter().map(face).collect::<Result<_>>()?,
        })
    };
    photos.retain(|photo| !photo.faces.is_empty());
    // Tracing takes a while, and the global pool is the one that searches use.
    let photos =
        task_pool()?.install(|| photos.into_par_iter().map(photo).collect::<Result<_>>())?;
    Ok(Lesson {
        settings: request.settings,
        model,
        photos,
        portraits,
    })
}
