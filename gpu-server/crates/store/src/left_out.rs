//! What a gallery has and does not show.

use anyhow::Result;
use rusqlite::Row;
use serde::Serialize;
use sketchless_core::ids::{PhotoId, ThumbnailId};
use utoipa::ToSchema;

use crate::database::Store;
use crate::faces::KEPT;
use crate::galleries::{GalleryId, GalleryRow};
use crate::sql::{PhotoKey, all, one};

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
                (
                    WhyLeftOut::NoFace,
                    all(db, &no_face, (gallery.id, gallery.answering_model()), read)?,
                ),
                (
                    WhyLeftOut::Deleted,
                    all(db, deleted, (gallery.id, false), read)?,
                ),
                (
                    WhyLeftOut::Erased,
                    all(db, deleted, (gallery.id, true), read)?,
                ),
                (WhyLeftOut::Missing, all(db, missing, [gallery.id], read)?),
            ] {
                for row in rows {
                    let (id, name, caption, thumbnail): (PhotoKey, _, _, Option<String>) = row;
                    let thumbnail = thumbnail.and_then(|id| id.parse().ok());
                    let recordings = one(
                        db,
                        "SELECT count(*) FROM recordings WHERE photo_id = ?",
                        [id],
                    )?;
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
        let read = |row: &Row| {
            row.try_into()
                .map(|(file, reason)| SkippedFile { file, reason })
        };
        self.read(|db| all(db, sql, [gallery], read))
    }

    pub fn deleted_files(&self, gallery: GalleryId) -> Result<Vec<String>> {
        let sql = "SELECT name FROM photo_files WHERE gallery = ? AND is_deleted ORDER BY name";
        self.read(|db| all(db, sql, [gallery], |row| row.get(0)))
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
