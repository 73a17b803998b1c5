//! What indexing knows of a gallery's files, and what it finds out.

use anyhow::Result;
use rusqlite::Connection;

use super::{GalleryId, Store, all, faces, maybe, run};
use crate::gallery::PreparedFace;

pub struct KnownFile {
    pub name: String,
    /// `None` for an upload.
    pub stamp: Option<String>,
    pub content: Option<String>,
    pub is_skipped: bool,
    /// Whether it is to be shown, and the model has not seen it.
    pub lacks_faces: bool,
}

pub struct FileRecord {
    pub name: String,
    pub stamp: Option<String>,
    pub outcome: Outcome,
}

pub enum Outcome {
    /// `faces` is empty where the store needs none.
    Read {
        content: String,
        faces: Vec<PreparedFace>,
    },
    Skipped {
        reason: String,
        may_pass: bool,
    },
}

impl Store {
    pub fn files(&self, gallery: GalleryId, model: &str) -> Result<Vec<KnownFile>> {
        let sql = "SELECT name, stamp, content, problem IS NOT NULL,
                     NOT EXISTS (SELECT 1 FROM faces WHERE content = files.content AND model = ?2)
                     AND EXISTS (SELECT 1 FROM photos WHERE gallery = ?1 AND name = files.name)
                   FROM files WHERE gallery = ?1";
        self.read(|db| {
            all(db, sql, (gallery, model), |row| {
                let (name, stamp, content, is_skipped, lacks_faces) = row.try_into()?;
                Ok(KnownFile {
                    name,
                    stamp,
                    content,
                    is_skipped,
                    lacks_faces,
                })
            })
        })
    }

    pub fn needs_faces(
        &self,
        gallery: GalleryId,
        name: &str,
        content: &str,
        model: &str,
    ) -> Result<bool> {
        self.read(|db| needs_faces(db, gallery, name, content, model))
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
            records
                .iter()
                .try_for_each(|file| record(db, gallery, model, file))
        })
    }

    /// Their faces stay until [`Store::drop_unused`], in case they have only been renamed.
    pub fn forget_files(&self, gallery: GalleryId, names: &[String]) -> Result<()> {
        let sql = "DELETE FROM files WHERE gallery = ? AND name = ?";
        self.write(|db| {
            names
                .iter()
                .try_for_each(|name| run(db, sql, (gallery, name)).map(drop))
        })
    }
}

fn record(db: &Connection, gallery: GalleryId, model: &str, file: &FileRecord) -> Result<()> {
    let FileRecord {
        name,
        stamp,
        outcome,
    } = file;
    let (content, problem) = match outcome {
        Outcome::Read { content, .. } => (Some(content), None),
        Outcome::Skipped { reason, .. } => (None, Some(reason)),
    };
    let sql = "SELECT content FROM files WHERE gallery = ? AND name = ? AND content IS NOT NULL";
    let before: Option<String> = maybe(db, sql, (gallery, name))?;
    let written = match stamp {
        Some(stamp) => run(
            db,
            "INSERT INTO files (gallery, name, stamp, content, problem) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET stamp = ?3, content = ?4, problem = ?5",
            (gallery, name, stamp, content, problem),
        ),
        // An upload may have been deleted while it was being read.
        None => run(
            db,
            "UPDATE files SET problem = ?4 WHERE gallery = ?1 AND name = ?2 AND content = coalesce(?3, content)",
            (gallery, name, content, problem),
        ),
    }?;
    let (Outcome::Read { content, faces }, 1..) = (outcome, written) else {
        return Ok(());
    };
    follow(db, gallery, name, content, before.as_deref())?;
    if needs_faces(db, gallery, name, content, model)? {
        faces::insert(db, content, model, faces)?;
    }
    Ok(())
}

/// What administrators decided follows a file that was edited, and one that was renamed.
fn follow(
    db: &Connection,
    gallery: GalleryId,
    name: &str,
    content: &str,
    before: Option<&str>,
) -> Result<()> {
    for sql in [
        "UPDATE OR IGNORE captions SET content = ?3 WHERE gallery = ?1 AND name = ?2 AND content != ?3
         AND NOT EXISTS (SELECT 1 FROM files WHERE gallery = ?1 AND content = captions.content)",
        "UPDATE captions SET name = ?2 WHERE gallery = ?1 AND content = ?3 AND name != ?2",
        // Unless another photo of the gallery has been copied over it.
        "UPDATE deleted SET content = ?3 WHERE gallery = ?1 AND name = ?2
         AND NOT EXISTS (SELECT 1 FROM photos WHERE gallery = ?1 AND content = ?3)",
        "INSERT OR IGNORE INTO deleted (gallery, name, content)
         SELECT ?1, ?2, ?3 FROM deleted WHERE gallery = ?1 AND content = ?3 LIMIT 1",
    ] {
        run(db, sql, (gallery, name, content))?;
    }
    for table in ["wrong_faces", "recordings"]
        .iter()
        .filter(|_| before.is_some_and(|before| before != content))
    {
        let sql = format!(
            "UPDATE OR IGNORE {table} SET content = ?3 WHERE gallery = ?1 AND content = ?2
             AND NOT EXISTS (SELECT 1 FROM files WHERE gallery = ?1 AND content = ?2)"
        );
        run(db, &sql, (gallery, before, content))?;
    }
    Ok(())
}

fn needs_faces(
    db: &Connection,
    gallery: GalleryId,
    name: &str,
    content: &str,
    model: &str,
) -> Result<bool> {
    let reason_not_to = "SELECT 1 FROM faces WHERE content = ?3 AND model = ?4
        UNION ALL SELECT 1 FROM deleted WHERE gallery = ?1 AND name = ?2
        UNION ALL SELECT 1 FROM deleted WHERE gallery = ?1 AND content = ?3 LIMIT 1";
    Ok(maybe::<i32>(db, reason_not_to, (gallery, name, content, model))?.is_none())
}
