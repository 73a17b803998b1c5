//! What a gallery has and does not show.

use anyhow::Result;
use rusqlite::Row;
use serde::Serialize;
use utoipa::ToSchema;

use super::faces::KEPT;
use super::{GalleryId, GalleryRow, Store, all, one};
use crate::gallery::{PhotoId, ThumbnailId};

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

#[derive(Serialize, ToSchema)]
pub struct LeftOutPhoto {
    pub id: String,
    pub photo: String,
    pub caption: Option<String>,
    pub reason: WhyLeftOut,
    /// Of a picture with no face.
    pub thumbnail: Option<String>,
    pub recordings: usize,
}

impl WhyLeftOut {
    pub fn words(self) -> &'static str {
        match self {
            Self::NoFace => "no face was found in it",
            Self::Deleted => "removed",
            Self::Erased => "its person was erased",
            Self::Missing => "it has left the folder",
        }
    }
}

impl Store {
    pub fn left_out(&self, gallery: &GalleryRow) -> Result<LeftOut> {
        let no_face = format!(
            "SELECT photo, name, caption, (SELECT thumbnail FROM faces WHERE content = listed.content AND model = ?2)
             FROM ({KEPT}) AS listed WHERE lacks_face ORDER BY name"
        );
        let deleted = "SELECT photo, min(name), caption, NULL FROM photo_files
                       WHERE gallery = ?1 AND is_deleted AND (SELECT is_erased FROM photos WHERE id = photo) = ?2
                       GROUP BY photo ORDER BY 2";
        let missing = "SELECT id, name, caption, NULL FROM photos
                       WHERE gallery = ?1 AND missing_since IS NOT NULL
                       AND (caption IS NOT NULL OR id IN (SELECT photo_id FROM recordings)) ORDER BY name";
        self.read(|db| {
            let mut photos = Vec::new();
            let read = |row: &Row| row.try_into();
            for (reason, rows) in [
                (WhyLeftOut::NoFace, all(db, &no_face, (gallery.id, gallery.answering_model()), read)?),
                (WhyLeftOut::Deleted, all(db, deleted, (gallery.id, false), read)?),
                (WhyLeftOut::Erased, all(db, deleted, (gallery.id, true), read)?),
                (WhyLeftOut::Missing, all(db, missing, [gallery.id], read)?),
            ] {
                for row in rows {
                    let (id, photo, caption, thumbnail): (PhotoId, _, _, Option<String>) = row;
                    photos.push(LeftOutPhoto {
                        id: id.to_string(),
                        thumbnail: thumbnail.and_then(|id| id.parse().ok()).map(ThumbnailId::url),
                        recordings: one(db, "SELECT count(*) FROM recordings WHERE photo_id = ?", [id])?,
                        photo,
                        caption,
                        reason,
                    });
                }
            }
            let sql = "SELECT name, problem FROM files WHERE gallery = ? AND problem IS NOT NULL ORDER BY name";
            let skipped = all(db, sql, [gallery.id], |row| {
                let (file, reason) = row.try_into()?;
                Ok(SkippedFile { file, reason })
            })?;
            let sql = "SELECT name FROM photo_files WHERE gallery = ? AND is_deleted ORDER BY name";
            let deleted = all(db, sql, [gallery.id], |row| row.get(0))?;
            Ok(LeftOut { skipped, deleted, photos })
        })
    }

    pub fn count_skipped(&self, gallery: GalleryId) -> Result<usize> {
        self.read(|db| {
            one(
                db,
                "SELECT count(problem) FROM files WHERE gallery = ?",
                [gallery],
            )
        })
    }
}
