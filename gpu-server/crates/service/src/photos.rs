//! What an administrator sees of a gallery's photos, and does to them.

use anyhow::{Result, ensure};
use serde::Serialize;
use sketchless_core::drawing::Drawing;
use sketchless_core::embedding::Embedding;
use sketchless_core::ids::ThumbnailId;
use sketchless_core::search::{Face, Photos};
use sketchless_faces::{Framing, WORKING_SIDE};
use sketchless_lines::outline::outline;
use sketchless_pictures::photo::{Decoded, decode_photo};
use sketchless_store::{
    AddedPhoto, ERASED, GalleryRow, LeftOutRow, PhotoRow, RequestError, SkippedFile, WhyLeftOut,
};
use utoipa::ToSchema;

use crate::gallery::thumbnail_url;
use crate::service::Service;

pub const MAX_UPLOAD_BYTES: usize = 128 << 20;

#[derive(Serialize, ToSchema)]
pub struct ListedPhoto {
    /// The id is taken wherever a name is, and stays when the file is renamed.
    pub id: String,
    pub photo: String,
    pub caption: Option<String>,
    /// The list is empty until the photo is indexed, or if all its faces were removed.
    pub faces: Vec<ListedFace>,
    /// How many removed faces can be restored. An erased face cannot.
    pub removed_faces: usize,
}

#[derive(Serialize, ToSchema)]
pub struct ListedFace {
    pub face: usize,
    pub thumbnail: String,
}

#[derive(Serialize, ToSchema)]
pub struct LeftOut {
    /// The files that could not be read.
    pub skipped: Vec<SkippedFile>,
    /// The names of the folder's files that were deleted from the gallery.
    pub deleted: Vec<String>,
    /// The photos that are not shown, each with the reason.
    pub photos: Vec<LeftOutPhoto>,
}

#[derive(Serialize, ToSchema)]
pub struct LeftOutPhoto {
    pub id: String,
    pub photo: String,
    pub caption: Option<String>,
    pub reason: WhyLeftOut,
    /// Only a picture with no face has one.
    pub thumbnail: Option<String>,
    pub recordings: usize,
}

impl Service {
    /// The photos whose name or caption holds `words`, in order of name.
    pub fn photos(
        &self,
        gallery: &GalleryRow,
        words: &str,
        skip: usize,
        most: usize,
    ) -> Result<Vec<ListedPhoto>> {
        let face = |(face, _): &(Face, _)| ListedFace {
            face: face.number.into(),
            thumbnail: thumbnail_url(face.thumbnail),
        };
        let listed = |row: PhotoRow| ListedPhoto {
            id: row.photo.id.to_string(),
            faces: row.photo.faces.iter().map(face).collect(),
            photo: row.photo.name,
            caption: row.photo.caption,
            removed_faces: row.restorable_faces,
        };
        let rows = self.store.list_photos(gallery, words, skip, most)?;
        Ok(rows.into_iter().map(listed).collect())
    }

    pub fn left_out(&self, gallery: &GalleryRow) -> Result<LeftOut> {
        let listed = |row: LeftOutRow| LeftOutPhoto {
            id: row.id.to_string(),
            photo: row.name,
            caption: row.caption,
            reason: row.reason,
            thumbnail: row.thumbnail.map(thumbnail_url),
            recordings: row.recordings,
        };
        let photos = self.store.left_out_photos(gallery)?;
        Ok(LeftOut {
            skipped: self.store.skipped_files(gallery.id)?,
            deleted: self.store.deleted_files(gallery.id)?,
            photos: photos.into_iter().map(listed).collect(),
        })
    }

    pub fn thumbnail(&self, id: ThumbnailId) -> Result<Option<Vec<u8>>> {
        self.store.thumbnail(id)
    }

    /// The main lines of a face's thumbnail, placed on the canvas.
    pub fn outline(&self, face: &Face, framing: Framing) -> Result<Option<Drawing>> {
        let trace = |jpeg: Vec<u8>| {
            let picture = decode_photo(&jpeg, WORKING_SIDE)?;
            Ok(outline(&picture, framing, face.place))
        };
        self.thumbnail(face.thumbnail)?.map(trace).transpose()
    }

    /// Stores an upload, which can be searched once the indexer has reached it.
    pub fn add_photo(&self, gallery: &GalleryRow, name: &str, file: &[u8]) -> Result<AddedPhoto> {
        let limit = MAX_UPLOAD_BYTES >> 20;
        let too_large = format!("it is over {limit} MiB; put it in a gallery's folder instead");
        ensure!(
            file.len() <= MAX_UPLOAD_BYTES,
            RequestError::Invalid(too_large)
        );
        decode_photo(file, 16).map_err(|error| RequestError::Invalid(format!("{error:#}")))?;
        let decoded = || Decoded::for_framing(file, Framing::Face);
        let fingerprint = || Ok(decoded()?.fingerprint_and_frame(Framing::Face).0);
        // An erased person's photo may come with a whole folder, so an upload is no sign of new consent.
        let is_erased = self.store.is_erased_picture(name, fingerprint)?;
        ensure!(!is_erased, RequestError::Conflict(ERASED.into()));
        self.store.add_photo(gallery, name, file)
    }

    pub fn set_caption(&self, gallery: &GalleryRow, photo: &str, caption: &str) -> Result<()> {
        self.change(|store| store.set_caption(gallery.id, photo, caption))
    }

    pub fn remove_face(&self, gallery: &GalleryRow, photo: &str, face: usize) -> Result<()> {
        self.change(|store| store.remove_face(gallery, photo, face))
    }

    /// Returns the number of recorded drawings that went with it.
    pub fn delete_photo(&self, gallery: &GalleryRow, photo: &str) -> Result<usize> {
        self.change(|store| store.delete_photo(gallery.id, photo))
    }

    pub fn restore_photo(&self, gallery: &GalleryRow, photo: &str) -> Result<()> {
        self.change(|store| store.restore_photo(gallery.id, photo))
    }

    /// Adds photos for a benchmark. `make` is given the gallery's photos, and returns names and vectors.
    pub fn add_bare_vectors<Made: Iterator<Item = (String, Embedding)>>(
        &self,
        gallery: &GalleryRow,
        make: impl FnOnce(&Photos) -> Result<Made>,
    ) -> Result<()> {
        let model = gallery.answering_model().unwrap_or_default();
        let photos = (self.store).load_photos(gallery.id, model, Photos::default())?;
        (self.store).add_bare_vectors(gallery.id, model, make(&photos)?)
    }
}
