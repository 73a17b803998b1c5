//! Practice drawings that people agreed to give, each with the portrait that it depicts.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use sketchless_shared::ink::Ink;
use utoipa::ToSchema;

use super::galleries::count_edit;
use super::{GalleryId, Refused, Store, all, jobs, one, run};
use crate::gallery::{PhotoId, ThumbnailId};

/// Whoever has a search key can add to these, so they must not be able to fill the disk.
const MOST_BYTES_A_GALLERY: usize = 512 << 20;

/// The recordings of gallery ?1 whose photo is there, with the name that it has now.
const PRESENT: &str = "
    SELECT * FROM (SELECT recordings.*, (
        SELECT min(name) FROM versions JOIN files USING (content, gallery)
        WHERE photo = photo_id AND problem IS NULL) AS name
      FROM recordings WHERE gallery = ?1) WHERE name IS NOT NULL";

#[derive(Clone, Copy)]
pub enum WhichRecordings {
    One(i64),
    /// Those that are listed, up to this one. Later ones have not been seen.
    Through(i64),
    All,
}

pub const DRAWINGS_FILE: &str = "drawings.ndjson";

#[derive(Serialize, ToSchema)]
pub struct Recording {
    pub id: i64,
    pub photo: String,
    /// In UTC. It has no time of day, which could tell who drew it.
    pub day: String,
    #[schema(value_type = sketchless_shared::drawing::DrawingJson)]
    pub drawing: Value,
}

impl Store {
    pub fn set_recording(&self, gallery: GalleryId, is_on: bool) -> Result<()> {
        self.write_even_if_full(|db| {
            count_edit(db, gallery)?;
            run(
                db,
                "UPDATE galleries SET is_recording = ? WHERE id = ?",
                (is_on, gallery),
            )
            .map(drop)
        })
    }

    pub fn record(
        &self,
        gallery: GalleryId,
        photo: PhotoId,
        portrait: ThumbnailId,
        ink: &Ink,
    ) -> Result<()> {
        let drawing = ink.to_json();
        self.write(|db| {
            let is_on: bool = one(db, "SELECT is_recording FROM galleries WHERE id = ?", [gallery])?;
            ensure!(is_on, Refused::Conflict("this gallery does not record drawings".into()));
            let size = "SELECT coalesce(sum(bytes), 0) FROM recordings WHERE gallery = ?";
            let is_full = Refused::Conflict("this gallery has as many recorded drawings as it can keep".into());
            ensure!(one::<usize>(db, size, [gallery])? < MOST_BYTES_A_GALLERY, is_full);
            let sql = "INSERT INTO recordings (gallery, photo_id, day, bytes, drawing, portrait)
                       SELECT ?1, ?2, date(), length(?3) + length(jpeg), ?3, jpeg FROM thumbnails, photos
                       WHERE thumbnails.id = ?4 AND photos.id = ?2 AND NOT is_deleted";
            let kept = run(db, sql, (gallery, photo, &drawing, portrait.to_string()))?;
            ensure!(kept > 0, Refused::Missing("the portrait has left the gallery".into()));
            Ok(())
        })
    }

    /// How many are listed, and the id of the newest.
    pub fn count_recordings(&self, gallery: GalleryId) -> Result<(usize, Option<i64>)> {
        let sql = format!("SELECT count(*), max(id) FROM ({PRESENT})");
        self.read(|db| Ok(db.query_row(&sql, [gallery], |row| row.try_into())?))
    }

    /// The newest first.
    pub fn recordings(
        &self,
        gallery: GalleryId,
        skip: usize,
        most: usize,
    ) -> Result<Vec<Recording>> {
        let sql = format!(
            "SELECT id, name, day, drawing FROM ({PRESENT}) ORDER BY id DESC LIMIT ?2 OFFSET ?3"
        );
        let [most, skip] = [most, skip].map(|count| count.min(u32::MAX as usize));
        let rows = self.read(|db| all(db, &sql, (gallery, most, skip), |row| row.try_into()))?;
        let read = |(id, photo, day, drawing): (_, _, _, String)| {
            Ok(Recording {
                id,
                photo,
                day,
                drawing: serde_json::from_str(&drawing)?,
            })
        };
        rows.into_iter().map(read).collect()
    }

    /// Gives `write` each portrait as `photos/ID.jpg`, and then the drawings file that names them.
    pub fn export_recordings(
        &self,
        gallery: GalleryId,
        mut write: impl FnMut(&str, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (mut lines, mut written) = (String::new(), HashSet::new());
        let sql = format!(
            "SELECT name, day, drawing, portrait FROM ({PRESENT}) WHERE length(portrait) ORDER BY id"
        );
        self.read(|db| {
            let mut rows = db.prepare_cached(&sql)?;
            for row in rows.query_map([gallery], |row| row.try_into())? {
                let (source, day, drawing, portrait): (String, String, String, Vec<u8>) = row?;
                let name = format!("photos/{}.jpg", ThumbnailId::of(&portrait));
                if written.insert(name.clone()) {
                    write(&name, &portrait)?;
                }
                let mut line: Value = serde_json::from_str(&drawing)?;
                (line["photo"], line["source"], line["day"]) =
                    (json!(name), json!(source), json!(day));
                lines += &format!("{line}\n");
            }
            Ok(())
        })?;
        write(DRAWINGS_FILE, lines.as_bytes())
    }

    pub fn delete_recordings(&self, gallery: GalleryId, which: WhichRecordings) -> Result<()> {
        let (sql, id) = match which {
            WhichRecordings::One(id) => (
                "SELECT id FROM recordings WHERE gallery = ?1 AND id = ?2".into(),
                id,
            ),
            WhichRecordings::Through(id) => {
                (format!("SELECT id FROM ({PRESENT}) WHERE id <= ?2"), id)
            }
            WhichRecordings::All => (
                "SELECT id FROM recordings WHERE gallery = ?1 AND id <= ?2".into(),
                i64::MAX,
            ),
        };
        let ids: Vec<i64> = self.read(|db| all(db, &sql, [gallery, id], |row| row.get(0)))?;
        if ids.is_empty() {
            let missing = Refused::Missing("the gallery has no such recording".into());
            ensure!(!matches!(which, WhichRecordings::One(_)), missing);
            return Ok(());
        }
        self.remove_recordings(&ids)?;
        self.write_even_if_full(|db| jobs::forget_inputs(db, gallery))?;
        self.purge_contents(&[])
    }

    pub(super) fn remove_recordings(&self, ids: &[i64]) -> Result<()> {
        self.remove_in_parts(ids, &|db, id| {
            run(db, "DELETE FROM recordings WHERE id = ?", [id]).map(drop)
        })
    }
}
