//! What a gallery has and does not show.

use anyhow::Result;
use serde::Serialize;
use sketchless_core::ids::{PhotoId, ThumbnailId};
use utoipa::ToSchema;

use crate::database::Store;
use crate::faces::UNDELETED;
use crate::galleries::{GalleryId, GalleryRow};
use crate::sql::{PhotoKey, column, one, tuples};

#[derive(Serialize, ToSchema)]
pub struct SkippedFile {
    pub file: String,
    pub reason: String,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WhyLeftOut {
    NoFace,
    Deleted,
    Erased,
    /// Its file has left the folder, and its caption or its recorded drawings are still kept.
    Missing,
}

pub struct LeftOutRow {
    pub id: PhotoId,
    pub name: String,
    pub caption: Option<String>,
    pub reason: WhyLeftOut,
    pub thumbnail: Option<ThumbnailId>,
    pub recordings: usize,
}

impl Store {
    pub fn left_out_photos(&self, gallery: &GalleryRow) -> Result<Vec<LeftOutRow>> {
        let no_face = format!(
            "SELECT photo, name, caption, (SELECT thumbnail FROM faces WHERE content = listed.content AND model = ?2)
             FROM ({UNDELETED}) AS listed WHERE lacks_face ORDER BY name"
        );
        let deleted = "SELECT photo, min(name), caption, NULL FROM photo_files
                       WHERE gallery = ?1 AND is_deleted AND (SELECT is_erased FROM photos WHERE id = photo) = ?2
                       GROUP BY photo ORDER BY 2";
        let missing = "SELECT id, name, caption, NULL FROM photos
                       WHERE gallery = ?1 AND missing_since IS NOT NULL
                       AND (caption IS NOT NULL OR id IN (SELECT photo_id FROM recordings)) ORDER BY name";
        self.read(|db| {
            let mut photos = Vec::new();
            let faceless = tuples(db, &no_face, (gallery.id, gallery.answering_model()))?;
            let deleted = |is_erased: bool| tuples(db, deleted, (gallery.id, is_erased));
            for (reason, rows) in [
                (WhyLeftOut::NoFace, faceless),
                (WhyLeftOut::Deleted, deleted(false)?),
                (WhyLeftOut::Erased, deleted(true)?),
                (WhyLeftOut::Missing, tuples(db, missing, [gallery.id])?),
            ] {
                for row in rows {
                    let (id, name, caption, thumbnail): (PhotoKey, _, _, Option<String>) = row;
                    let thumbnail = thumbnail.and_then(|id| id.parse().ok());
                    let sql = "SELECT count(*) FROM recordings WHERE photo_id = ?";
                    let recordings = one(db, sql, [id])?;
                    photos.push(LeftOutRow {
                        id: PhotoId(id),
                        name,
                        caption,
                        reason,
                        thumbnail,
                        recordings,
                    });
                }
            }
            Ok(photos)
        })
    }

    pub fn skipped_files(&self, gallery: GalleryId) -> Result<Vec<SkippedFile>> {
        let sql = "SELECT name, problem FROM files WHERE gallery = ? AND problem IS NOT NULL ORDER BY name";
        let rows = self.read(|db| tuples(db, sql, [gallery]))?.into_iter();
        let skipped = rows.map(|(file, reason)| SkippedFile { file, reason });
        Ok(skipped.collect())
    }

    pub fn deleted_files(&self, gallery: GalleryId) -> Result<Vec<String>> {
        let sql = "SELECT name FROM photo_files WHERE gallery = ? AND is_deleted ORDER BY name";
        self.read(|db| column(db, sql, [gallery]))
    }

    /// Whether a photo or a face has been deleted or erased from it.
    pub fn has_removals(&self, gallery: GalleryId) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM photo_files WHERE gallery = ?1 AND is_deleted)
                   OR EXISTS (SELECT 1 FROM removed_faces JOIN photos ON photo = id WHERE gallery = ?1)";
        self.read(|db| one(db, sql, [gallery]))
    }

    pub fn count_skipped(&self, gallery: GalleryId) -> Result<usize> {
        let sql = "SELECT count(problem) FROM files WHERE gallery = ?";
        self.read(|db| one(db, sql, [gallery]))
    }
}
