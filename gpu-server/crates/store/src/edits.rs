//! Notes which photos administrators have edited, so that a running server can read only those.

use anyhow::Result;
use rusqlite::Connection;
use sketchless_core::ids::PhotoId;
use sketchless_core::search::ShownPhoto;

use crate::database::Store;
use crate::faces::{UNDELETED, shown_photo};
use crate::galleries::GalleryId;
use crate::sql::{PhotoKey, column, run, tuples};

impl Store {
    /// The photos that were edited after the edit `since`, as they are now. One that searchers must
    /// no longer see has no faces.
    pub fn edited_photos(
        &self,
        gallery: GalleryId,
        model: &str,
        since: i64,
    ) -> Result<Vec<ShownPhoto>> {
        let edited = "SELECT photo FROM edited_photos WHERE gallery = ? AND number > ?";
        // The plus keeps SQLite from going through all the gallery's files.
        let one_photo =
            "+gallery = ?1 AND content IN (SELECT content FROM versions WHERE photo = ?3)";
        let kept = UNDELETED.replace("gallery = ?1", one_photo);
        let sql =
            format!("SELECT photo, name, content, caption FROM ({kept}) WHERE NOT lacks_face");
        self.read(|db| {
            let as_it_is = |id| match tuples(db, &sql, (gallery, model, id))?.pop() {
                Some(row) => shown_photo(db, gallery, model, row),
                None => Ok(ShownPhoto {
                    id: PhotoId(id),
                    ..ShownPhoto::default()
                }),
            };
            let ids = column(db, edited, (gallery, since))?;
            ids.into_iter().map(as_it_is).collect()
        })
    }
}

pub(crate) fn note_edit(db: &Connection, photo: PhotoKey) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO edited_photos (gallery, photo) SELECT gallery, id FROM photos WHERE id = ?";
    run(db, sql, [photo])
}
