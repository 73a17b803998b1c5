//! What indexing knows of a gallery's files, and what it finds out.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::Connection;

use crate::database::Store;
use crate::faces::PreparedPhoto;
use crate::fingerprints::save_fingerprint;
use crate::galleries::GalleryId;
use crate::identity::PhotoMatcher;
use crate::removed_faces::follow_removed_faces;
use crate::sql::{all, column, count_changed, maybe, one, run, tuples};
use crate::{faces, identity, jobs, purge};

pub struct KnownFile {
    pub name: String,
    /// `None` for an upload, and empty for a file that has changed and is yet to be read.
    pub stamp: Option<String>,
    pub content: Option<String>,
    pub is_skipped: bool,
    /// Whether the store lacks something that only its pixels can give.
    pub needs_decoding: bool,
}

pub struct FileRecord {
    pub name: String,
    pub stamp: Option<String>,
    pub outcome: FileOutcome,
}

pub enum FileOutcome {
    /// `photo` is `None` where the store needs nothing of it.
    Read {
        content: String,
        photo: Option<PreparedPhoto>,
    },
    Skipped {
        reason: String,
        may_pass: bool,
    },
}

/// A condition on `file.content` in gallery ?1, for model ?2.
const NEEDS_DECODING: &str = "(
    NOT EXISTS (SELECT 1 FROM fingerprints WHERE content = file.content)
    OR NOT EXISTS (SELECT 1 FROM versions JOIN photos ON id = photo
                   WHERE content = file.content AND versions.gallery = ?1 AND is_deleted)
       AND (NOT EXISTS (SELECT 1 FROM faces WHERE content = file.content AND model = ?2)
            OR file.content IN (SELECT content FROM version_faces WHERE +gallery = ?1
                                AND model = ?2 AND thumbnail = '' AND NOT is_removed)))";

impl Store {
    pub fn files(&self, gallery: GalleryId, model: &str) -> Result<Vec<KnownFile>> {
        let sql = format!(
            "SELECT name, stamp, content, problem IS NOT NULL, problem IS NULL AND {NEEDS_DECODING}
             FROM files AS file WHERE gallery = ?1"
        );
        self.read(|db| {
            all(db, &sql, (gallery, model), |row| {
                let (name, stamp, content, is_skipped, needs_decoding) = row.try_into()?;
                Ok(KnownFile {
                    name,
                    stamp,
                    content,
                    is_skipped,
                    needs_decoding,
                })
            })
        })
    }

    pub fn needs_decoding(&self, gallery: GalleryId, content: &str, model: &str) -> Result<bool> {
        let sql = format!("SELECT {NEEDS_DECODING} FROM (SELECT ?3 AS content) AS file");
        self.read(|db| one(db, &sql, (gallery, model, content)))
    }

    pub fn record_files(
        &self,
        gallery: GalleryId,
        model: &str,
        records: &[FileRecord],
    ) -> Result<()> {
        self.write(|db| {
            let still_wanted = "SELECT id FROM galleries WHERE id = ? AND wanted_model = ?";
            if maybe::<GalleryId>(db, still_wanted, (gallery, model))?.is_none() {
                return Ok(());
            }
            for FileRecord { name, outcome, .. } in records {
                match outcome {
                    FileOutcome::Read { content, .. } => mark_changed(db, gallery, name, content)?,
                    FileOutcome::Skipped { .. } => mark_changed(db, gallery, name, "")?,
                }
            }
            let mut matcher = PhotoMatcher::new(db, gallery);
            (records.iter()).try_for_each(|file| record(db, gallery, model, file, &mut matcher))
        })
    }

    /// Marks files as changed or gone. Their photos may turn up in other files, so nothing of a
    /// photo is deleted until [`Self::note_missing`].
    pub fn note_changes(
        &self,
        gallery: GalleryId,
        changed: &[String],
        gone: &[String],
    ) -> Result<()> {
        self.remove_in_parts(gone, &|db, name| {
            mark_changed(db, gallery, name, "")?;
            let sql = "DELETE FROM files WHERE gallery = ? AND name = ?";
            run(db, sql, (gallery, name))
        })?;
        self.remove_in_parts(changed, &|db, name| mark_changed(db, gallery, name, ""))
    }

    /// Marks the photos that no file holds any longer as missing. Call it once every file has been read.
    pub fn note_missing(&self, gallery: GalleryId) -> Result<()> {
        let has_file = "EXISTS (SELECT 1 FROM versions JOIN files USING (content, gallery) WHERE photo = photos.id)";
        let sql = format!(
            "SELECT id FROM photos WHERE gallery = ? AND (is_absent OR is_deleted)
             AND is_absent AND missing_since IS NULL AND NOT {has_file}"
        );
        let missing: Vec<i64> = self.read(|db| column(db, &sql, [gallery]))?;
        if missing.is_empty() {
            return Ok(());
        }
        self.write_even_if_full(|db| jobs::reset_inputs(db, gallery))?;
        // A file's name is often a person's, and a deletion holds without it.
        let sql = "UPDATE photos SET missing_since = unixepoch(), name = iif(is_deleted, '', name) WHERE id = ?";
        self.remove_in_parts(&missing, &|db, photo| run(db, sql, [photo]))
    }

    /// What each subfolder was when it last held a file, by its name.
    pub fn subfolders(&self, gallery: GalleryId) -> Result<HashMap<String, String>> {
        let sql = "SELECT name, identity FROM subfolders WHERE gallery = ?";
        let rows = self.read(|db| tuples(db, sql, [gallery]))?;
        Ok(rows.into_iter().collect())
    }

    pub fn set_subfolders(
        &self,
        gallery: GalleryId,
        subfolders: &HashMap<String, String>,
    ) -> Result<()> {
        self.write_even_if_full(|db| {
            run(db, "DELETE FROM subfolders WHERE gallery = ?", [gallery])?;
            let sql = "INSERT INTO subfolders (gallery, name, identity) VALUES (?, ?, ?)";
            (subfolders.iter())
                .try_for_each(|(name, identity)| run(db, sql, (gallery, name, identity)))
        })
    }

    /// How many files of its folder the gallery has read as pictures.
    pub fn count_pictures(&self, gallery: GalleryId) -> Result<usize> {
        let sql = "SELECT count(content) FROM files WHERE gallery = ? AND stamp IS NOT NULL";
        self.read(|db| one(db, sql, [gallery]))
    }

    /// Whether a file of the gallery has this hash of its bytes or of its pixels.
    pub fn has_picture(&self, gallery: GalleryId, hash: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM files WHERE gallery = ?1
                   AND content IN (SELECT ?2 UNION SELECT content FROM fingerprints WHERE pixels = ?2))";
        self.read(|db| one(db, sql, (gallery, hash)))
    }
}

/// Marks a file as changed unless it still has `content`, and its photo as absent if no other file holds that.
fn mark_changed(db: &Connection, gallery: GalleryId, name: &str, content: &str) -> Result<()> {
    let sql = "UPDATE files SET stamp = '' WHERE gallery = ? AND name = ? AND stamp != '' AND content != ?";
    if count_changed(db, sql, (gallery, name, content))? > 0 {
        let sql = "UPDATE photos SET is_absent = 1
            WHERE id = (SELECT photo FROM files JOIN versions USING (content, gallery) WHERE gallery = ? AND name = ?)
              AND NOT EXISTS (SELECT 1 FROM versions JOIN files USING (content, gallery)
                              WHERE photo = photos.id AND stamp IS NOT '')";
        run(db, sql, (gallery, name))?;
    }
    Ok(())
}

fn record(
    db: &Connection,
    gallery: GalleryId,
    model: &str,
    file: &FileRecord,
    matcher: &mut PhotoMatcher,
) -> Result<()> {
    let (name, outcome) = (&file.name, &file.outcome);
    let (content, problem) = match outcome {
        FileOutcome::Read { content, .. } => (Some(content), None),
        FileOutcome::Skipped { reason, .. } => (None, Some(reason)),
    };
    let written = match &file.stamp {
        Some(stamp) => count_changed(
            db,
            "INSERT INTO files (gallery, name, stamp, content, problem) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET stamp = ?3, content = ?4, problem = ?5",
            (gallery, name, stamp, content, problem),
        ),
        // An upload may have been deleted while it was being read.
        None => count_changed(
            db,
            "UPDATE files SET problem = ?4 WHERE gallery = ?1 AND name = ?2 AND content = coalesce(?3, content)",
            (gallery, name, content, problem),
        ),
    }?;
    let (FileOutcome::Read { content, photo }, 1..) = (outcome, written) else {
        return Ok(());
    };
    let mut has_new_heads = false;
    if let Some(photo) = photo {
        has_new_heads = save_fingerprint(db, content, &photo.fingerprint)?;
        faces::replace(db, content, model, photo)?;
        identity::unhide_same_name(db, content, &photo.fingerprint)?;
    }
    let is_known = identity::photo_with(db, gallery, content)?.is_some();
    let fresh = photo.as_ref().map(|photo| &photo.fingerprint);
    let photo = matcher.identify(name, content, fresh)?;
    if is_known && has_new_heads {
        follow_removed_faces(db, photo, content, fresh)?;
    }
    // Hidden faces are dropped within this transaction, so that they never reach the disk.
    purge::drop_hidden_faces(db, content)
}
