//! Practice drawings that people agreed to give, each with the portrait that it depicts.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use sketchless_shared::ink::Ink;
use utoipa::ToSchema;

use super::curation::content_of;
use super::{GalleryId, Refused, Store, all, one, run};
use crate::gallery::ThumbnailId;

/// Whoever has a search key can add to these, so they must not be able to fill the disk.
const MOST_BYTES_A_GALLERY: usize = 512 << 20;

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
        self.edit(gallery, |db| {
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
        photo: &str,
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
            let sql = "INSERT INTO recordings (gallery, content, photo, day, bytes, drawing, portrait)
                       SELECT ?1, ?2, ?3, date(), length(?4) + length(jpeg), ?4, jpeg FROM thumbnails WHERE id = ?5";
            let kept = run(db, sql, (gallery, content_of(db, gallery, photo)?, photo, &drawing, portrait.to_string()))?;
            ensure!(kept > 0, Refused::Missing("the portrait has left the gallery".into()));
            Ok(())
        })
    }

    pub fn count_recordings(&self, gallery: GalleryId) -> Result<usize> {
        self.read(|db| {
            one(
                db,
                "SELECT count(*) FROM recordings WHERE gallery = ?",
                [gallery],
            )
        })
    }

    /// The newest first.
    pub fn recordings(
        &self,
        gallery: GalleryId,
        skip: usize,
        most: usize,
    ) -> Result<Vec<Recording>> {
        let sql = "SELECT id, photo, day, drawing FROM recordings WHERE gallery = ? ORDER BY id DESC LIMIT ? OFFSET ?";
        let [most, skip] = [most, skip].map(|count| count.min(u32::MAX as usize));
        let rows = self.read(|db| all(db, sql, (gallery, most, skip), |row| row.try_into()))?;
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
        self.read(|db| {
            let mut rows = db.prepare_cached("SELECT photo, day, drawing, portrait FROM recordings WHERE gallery = ? ORDER BY id")?;
            for row in rows.query_map([gallery], |row| row.try_into())? {
                let (source, day, drawing, portrait): (String, String, String, Vec<u8>) = row?;
                let name = format!("photos/{}.jpg", ThumbnailId::of(&portrait));
                if written.insert(name.clone()) {
                    write(&name, &portrait)?;
                }
                let mut line: Value = serde_json::from_str(&drawing)?;
                (line["photo"], line["source"], line["day"]) = (json!(name), json!(source), json!(day));
                lines += &format!("{line}\n");
            }
            Ok(())
        })?;
        write(DRAWINGS_FILE, lines.as_bytes())
    }

    /// One, or with no `id` all of them.
    pub fn delete_recordings(&self, gallery: GalleryId, id: Option<i64>) -> Result<()> {
        let sql = "DELETE FROM recordings WHERE gallery = ? AND id = coalesce(?, id)";
        self.write(|db| match run(db, sql, (gallery, id))? {
            0 if id.is_some() => {
                Err(Refused::Missing("the gallery has no such recording".into()).into())
            }
            0 => Ok(()),
            _ => super::jobs::forget_inputs(db, gallery),
        })?;
        self.settle()
    }
}
