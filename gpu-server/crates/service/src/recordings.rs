//! Practice drawings that people have agreed to give.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use sketchless_core::ids::{PhotoId, ThumbnailId};
use sketchless_core::ink::Ink;
use sketchless_core::search::Face;
use sketchless_store::{GalleryId, GalleryRow, WhichRecordings};
use utoipa::ToSchema;

use crate::service::Service;

pub const DRAWINGS_FILE: &str = "drawings.ndjson";

#[derive(Serialize, ToSchema)]
pub struct Recording {
    pub id: i64,
    pub photo: String,
    /// In UTC. It has no time of day, which could tell who drew it.
    pub day: String,
    #[schema(value_type = sketchless_core::drawing::DrawingJson)]
    pub drawing: Value,
}

impl Service {
    pub fn set_recording(&self, gallery: &GalleryRow, is_on: bool) -> Result<()> {
        self.change(|store| store.set_recording(gallery.id, is_on))
    }

    pub fn record(&self, gallery: GalleryId, photo: PhotoId, face: &Face, ink: &Ink) -> Result<()> {
        (self.store).record(gallery, photo, face.thumbnail, &ink.to_json())
    }

    /// The newest come first.
    pub fn recordings(
        &self,
        gallery: &GalleryRow,
        skip: usize,
        most: usize,
    ) -> Result<Vec<Recording>> {
        let mut all = Vec::new();
        (self.store).for_each_recording(gallery.id, true, [skip, most], |row| {
            all.push(Recording {
                drawing: serde_json::from_str(&row.drawing)?,
                id: row.id,
                photo: row.photo,
                day: row.day,
            });
            Ok(())
        })?;
        Ok(all)
    }

    /// Gives `write` each portrait as `photos/ID.jpg`, and then the drawings file that names them.
    pub fn export_recordings(
        &self,
        gallery: GalleryId,
        mut write: impl FnMut(&str, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (mut lines, mut written) = (String::new(), HashSet::new());
        (self.store).for_each_recording(gallery, false, [0, usize::MAX], |row| {
            if row.portrait.is_empty() {
                return Ok(());
            }
            let name = format!("photos/{}.jpg", ThumbnailId::of(&row.portrait));
            if written.insert(name.clone()) {
                write(&name, &row.portrait)?;
            }
            let mut line: Value = serde_json::from_str(&row.drawing)?;
            (line["photo"], line["source"], line["day"]) =
                (json!(name), json!(row.photo), json!(row.day));
            lines += &format!("{line}\n");
            Ok(())
        })?;
        write(DRAWINGS_FILE, lines.as_bytes())
    }

    pub fn delete_recordings(&self, gallery: &GalleryRow, which: WhichRecordings) -> Result<()> {
        self.change(|store| store.delete_recordings(gallery.id, which))
    }
}
