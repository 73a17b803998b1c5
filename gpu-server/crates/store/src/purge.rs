//! Takes off the disk what no gallery has any use for.

use anyhow::Result;
use rusqlite::Connection;
use rusqlite::types::Value;
use sketchless_core::ids::ThumbnailId;

use crate::database::{Store, is_unwritable};
use crate::sql::{column, one, run};
use crate::{jobs, models};

/// How long the faces of a folder that is no longer served are kept, and the name of a photo that
/// has left its folder with nothing decided about it.
const RETENTION_SECONDS: i64 = 30 * 24 * 3600;

/// A change to each row of `table` that meets `condition`. Its rows have a `content`.
struct Rule {
    change: &'static str,
    table: &'static str,
    key: &'static str,
    condition: &'static str,
}

const UNUSED_FACES: Rule = Rule {
    change: "DELETE FROM faces",
    table: "faces",
    key: "rowid",
    condition: "NOT EXISTS (SELECT 1 FROM photo_files JOIN galleries ON galleries.id = gallery
        WHERE content = faces.content AND NOT is_deleted AND faces.model IN (galleries.model, wanted_model))",
};
const REMOVED_FACES: Rule = Rule {
    change: "UPDATE faces SET thumbnail = '', embedding = x''",
    table: "faces",
    key: "rowid",
    condition: "thumbnail != '' AND NOT EXISTS (
        SELECT 1 FROM photo_files AS file JOIN galleries ON galleries.id = file.gallery
        JOIN version_faces AS face ON face.gallery = file.gallery AND face.content = faces.content
        WHERE file.content = faces.content AND face.model = faces.model AND face.number = faces.number
          AND NOT is_removed AND NOT is_deleted AND faces.model IN (galleries.model, wanted_model))",
};
const FACE_RULES: [Rule; 2] = [UNUSED_FACES, REMOVED_FACES];
const UNUSED_UPLOADS: Rule = Rule {
    change: "DELETE FROM uploads",
    table: "uploads",
    key: "content",
    condition: "NOT EXISTS (SELECT 1 FROM files WHERE content = uploads.content AND stamp IS NULL)",
};
const UNUSED_FINGERPRINTS: Rule = Rule {
    change: "DELETE FROM fingerprints",
    table: "fingerprints",
    key: "content",
    condition: "NOT EXISTS (SELECT 1 FROM versions WHERE content = fingerprints.content)",
};

impl Store {
    /// Applies `remove` to each item. Where the disk has no room for that at once, it is done in parts.
    pub(crate) fn remove_in_parts<T>(
        &self,
        items: &[T],
        remove: &dyn Fn(&Connection, &T) -> Result<()>,
    ) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        match self.write_even_if_full(|db| items.iter().try_for_each(|item| remove(db, item))) {
            Err(error) if is_unwritable(&error) && items.len() > 1 => {
                let mut halves = items.chunks(items.len().div_ceil(2));
                halves.try_for_each(|half| self.remove_in_parts(half, remove))
            }
            outcome => outcome,
        }
    }

    /// Runs `remove` with each value that `select` gives as its ?1.
    pub(crate) fn remove_selected(
        &self,
        select: &str,
        params: impl rusqlite::Params,
        remove: &str,
    ) -> Result<()> {
        let keys: Vec<Value> = self.read(|db| column(db, select, params))?;
        self.remove_in_parts(&keys, &|db, key| run(db, remove, [key]))
    }

    /// Deletes the faces, uploads and fingerprints of these content hashes that nothing uses.
    pub(crate) fn purge_contents(&self, contents: &[String]) -> Result<()> {
        contents
            .iter()
            .try_for_each(|content| self.apply_rules(Some(content)))?;
        self.checkpoint_after_deleting()
    }

    /// Deletes all that nothing uses, from the whole store.
    pub fn purge(&self) -> Result<()> {
        self.empty_portraits_of_absent_photos()?;
        self.apply_rules(None)?;
        // The next two steps can wait for room on the disk, since a model is too large for the reserve.
        let _ = self.commit(models::drop_unused);
        let _ = self.write(restore_portraits);
        self.checkpoint_after_deleting()
    }

    /// Deletes what has been kept for longer than [`RETENTION_SECONDS`]. Captions and deletions stay.
    pub fn expire_old_data(&self) -> Result<()> {
        let forgotten = "missing_since < unixepoch() - ?1 AND caption IS NULL AND NOT is_deleted
            AND NOT is_included AND id NOT IN (SELECT photo FROM removed_faces)
            AND NOT EXISTS (SELECT 1 FROM recordings WHERE photo_id = photos.id)";
        self.remove_selected(
            &format!("SELECT id FROM photos WHERE (is_absent OR is_deleted) AND {forgotten}"),
            [RETENTION_SECONDS],
            "DELETE FROM photos WHERE id = ? AND is_absent",
        )?;
        let sql = "SELECT id FROM galleries WHERE is_served AND NOT is_default
                   AND served_at < unixepoch() - ? AND coalesce(model, wanted_model) IS NOT NULL";
        let unserved: Vec<i64> = self.read(|db| column(db, sql, [RETENTION_SECONDS]))?;
        self.remove_in_parts(&unserved, &|db, &gallery| {
            let sql = "UPDATE galleries SET model = NULL, wanted_model = NULL WHERE id = ?";
            run(db, sql, [gallery])?;
            let sql = "UPDATE jobs SET state = 'stopped' WHERE gallery = ? AND state = 'running'";
            run(db, sql, [gallery])?;
            jobs::reset_inputs(db, gallery)
        })?;
        if unserved.is_empty() {
            Ok(())
        } else {
            self.purge()
        }
    }

    fn apply_rules(&self, content: Option<&str>) -> Result<()> {
        let scope = content.map_or("?1 IS NULL", |_| "content = ?1");
        let others = [UNUSED_UPLOADS, UNUSED_FINGERPRINTS];
        for rule in FACE_RULES.iter().chain(&others) {
            let (table, key, condition) = (rule.table, rule.key, rule.condition);
            let select = format!("SELECT {key} FROM {table} WHERE {scope} AND {condition}");
            let remove = format!("{} WHERE {key} = ?1 AND {condition}", rule.change);
            self.remove_selected(&select, [content], &remove)?;
        }
        Ok(())
    }

    fn empty_portraits_of_absent_photos(&self) -> Result<()> {
        let sql = "SELECT recordings.id FROM recordings JOIN photos ON photos.id = photo_id
                   JOIN galleries ON galleries.id = recordings.gallery
                   WHERE length(portrait) AND (missing_since IS NOT NULL OR wanted_model IS NULL)";
        let recordings: Vec<i64> = self.read(|db| column(db, sql, []))?;
        self.remove_in_parts(&recordings, &|db, id| {
            let sql = "SELECT coalesce((SELECT portrait FROM recordings WHERE id = ?), x'')";
            let thumbnail = ThumbnailId::of(&one::<Vec<u8>>(db, sql, [id])?);
            let sql = "UPDATE recordings SET portrait = x'', thumbnail = ? WHERE id = ? AND length(portrait)";
            run(db, sql, (thumbnail.to_string(), id))
        })
    }
}

pub(crate) fn drop_hidden_faces(db: &Connection, content: &str) -> Result<()> {
    for rule in FACE_RULES {
        let sql = format!("{} WHERE content = ? AND {}", rule.change, rule.condition);
        run(db, &sql, [content])?;
    }
    Ok(())
}

/// Gives a recording its portrait again when its photo comes back. If the photo has one face, that
/// face is used even though an edit has changed its crop.
fn restore_portraits(db: &rusqlite::Transaction) -> Result<()> {
    let sql = "UPDATE recordings SET portrait = coalesce((SELECT jpeg FROM thumbnails WHERE id = (
                 SELECT iif(max(number) = 0, max(thumbnail), recordings.thumbnail)
                 FROM version_faces WHERE photo = photo_id)), x'')
               WHERE NOT length(portrait) AND EXISTS (
                 SELECT 1 FROM photos JOIN galleries ON galleries.id = photos.gallery
                 WHERE photos.id = photo_id AND NOT is_absent AND wanted_model IS NOT NULL)";
    run(db, sql, [])
}
