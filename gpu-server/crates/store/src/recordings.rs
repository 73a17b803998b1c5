//! Practice drawings that people agreed to give, each with the portrait that it depicts.

use anyhow::{Result, ensure};
use sketchless_core::ids::{PhotoId, ThumbnailId};

use crate::database::{RequestError, Store};
use crate::galleries::GalleryId;
use crate::jobs;
use crate::sql::{column, count_changed, one, run};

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
    /// The listed recordings up to this id. The administrator has not seen later ones.
    Through(i64),
    All,
}

pub struct RecordingRow {
    pub id: i64,
    pub photo: String,
    pub day: String,
    /// As JSON.
    pub drawing: String,
    /// A JPEG. It is empty while the photo is not indexed.
    pub portrait: Vec<u8>,
}

impl Store {
    pub fn set_recording(&self, gallery: GalleryId, is_on: bool) -> Result<()> {
        let sql = "UPDATE galleries SET is_recording = ? WHERE id = ?";
        self.write_even_if_full(|db| run(db, sql, (is_on, gallery)))
    }

    pub fn record(
        &self,
        gallery: GalleryId,
        photo: PhotoId,
        portrait: ThumbnailId,
        drawing: &str,
    ) -> Result<()> {
        self.write(|db| {
            let is_on: bool = one(db, "SELECT is_recording FROM galleries WHERE id = ?", [gallery])?;
            ensure!(is_on, RequestError::Conflict("this gallery does not record drawings".into()));
            let size = "SELECT coalesce(sum(bytes), 0) FROM recordings WHERE gallery = ?";
            let is_full = RequestError::Conflict("this gallery has as many recorded drawings as it can keep".into());
            ensure!(one::<usize>(db, size, [gallery])? < MOST_BYTES_A_GALLERY, is_full);
            let sql = "INSERT INTO recordings (gallery, photo_id, day, bytes, drawing, portrait)
                       SELECT ?1, ?2, date(), length(?3) + length(jpeg), ?3, jpeg FROM thumbnails, photos
                       WHERE thumbnails.id = ?4 AND photos.id = ?2 AND NOT is_deleted";
            let kept = count_changed(db, sql, (gallery, photo.0, drawing, portrait.to_string()))?;
            ensure!(kept > 0, RequestError::NotFound("the portrait has left the gallery".into()));
            Ok(())
        })
    }

    /// How many are listed, and the id of the newest.
    pub fn count_recordings(&self, gallery: GalleryId) -> Result<(usize, Option<i64>)> {
        let sql = format!("SELECT count(*), max(id) FROM ({PRESENT})");
        self.read(|db| Ok(db.query_row(&sql, [gallery], |row| row.try_into())?))
    }

    /// Gives `visit` at most `most` recordings, one at a time since they may be large.
    pub fn for_each_recording(
        &self,
        gallery: GalleryId,
        newest_first: bool,
        [skip, most]: [usize; 2],
        mut visit: impl FnMut(RecordingRow) -> Result<()>,
    ) -> Result<()> {
        let order = if newest_first { "DESC" } else { "ASC" };
        let sql = format!(
            "SELECT id, name, day, drawing, portrait FROM ({PRESENT}) ORDER BY id {order} LIMIT ?2 OFFSET ?3"
        );
        let [most, skip] = [most, skip].map(|count| count.min(u32::MAX as usize));
        self.read(|db| {
            let mut statement = db.prepare_cached(&sql)?;
            for row in statement.query_map((gallery, most, skip), |row| row.try_into())? {
                let (id, photo, day, drawing, portrait) = row?;
                visit(RecordingRow {
                    id,
                    photo,
                    day,
                    drawing,
                    portrait,
                })?;
            }
            Ok(())
        })
    }

    pub fn delete_recordings(&self, gallery: GalleryId, which: WhichRecordings) -> Result<()> {
        let all = "recordings WHERE gallery = ?1 AND id";
        let (selection, id) = match which {
            WhichRecordings::One(id) => (format!("{all} = ?2"), id),
            WhichRecordings::Through(id) => (format!("({PRESENT}) WHERE id <= ?2"), id),
            WhichRecordings::All => (format!("{all} <= ?2"), i64::MAX),
        };
        let sql = format!("SELECT id FROM {selection}");
        let ids: Vec<i64> = self.read(|db| column(db, &sql, [gallery, id]))?;
        if ids.is_empty() {
            let missing = RequestError::NotFound("the gallery has no such recording".into());
            ensure!(!matches!(which, WhichRecordings::One(_)), missing);
            return Ok(());
        }
        self.remove_recordings(&ids)?;
        self.write_even_if_full(|db| jobs::reset_inputs(db, gallery))?;
        self.purge_contents(&[])
    }

    pub(crate) fn remove_recordings(&self, ids: &[i64]) -> Result<()> {
        self.remove_in_parts(ids, &|db, id| {
            run(db, "DELETE FROM recordings WHERE id = ?", [id])
        })
    }
}
