//! Checking a store for damage, and backing it up.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use sketchless_core::ids::{ThumbnailId, content_hash};

use crate::database::{FILE, Store, damage_advice};
use crate::private_files;
use crate::sql::{all, one, run, tuples};

impl Store {
    /// Fails with what is damaged and what to do. Damaged crops are dropped, to be indexed again.
    pub fn check(&self) -> Result<()> {
        let report: String = self.read(|db| one(db, "PRAGMA integrity_check(1)", []))?;
        ensure!(report == "ok", "{}: {report}", damage_advice(&self.path));
        let path = self.path.display();
        let sql = "SELECT content, bytes FROM uploads";
        let mut damaged = self.read(|db| with_wrong_hash(db, sql, content_hash))?;
        if let Some(content) = damaged.pop() {
            let sql = "SELECT group_concat(files.name || ' of ' || galleries.name, ', ') FROM files
                       JOIN galleries ON id = gallery WHERE content = ? AND stamp IS NULL";
            let names: Option<String> = self.read(|db| one(db, sql, [content]))?;
            let names = names.unwrap_or_default();
            anyhow::bail!(
                "an upload in {path} is damaged ({names}); delete it, and upload it again"
            );
        }

        let sql = "SELECT id, jpeg FROM thumbnails WHERE length(jpeg)";
        let hash = |jpeg: &[u8]| ThumbnailId::of(jpeg).to_string();
        for id in self.read(|db| with_wrong_hash(db, sql, hash))? {
            let sql = "DELETE FROM faces WHERE content IN (SELECT content FROM faces WHERE thumbnail = ?)";
            self.write_even_if_full(|db| run(db, sql, [&id]))?;
        }
        Ok(())
    }

    /// Each model's id, with the names of the galleries that use it.
    pub fn models_in_use(&self) -> Result<Vec<(String, String)>> {
        let sql = "SELECT models.id, coalesce(group_concat(galleries.name, ', '), '') FROM models
            LEFT JOIN galleries ON models.id IN (model, wanted_model, chosen_model, previous_model) GROUP BY models.id";
        self.read(|db| tuples(db, sql, []))
    }

    /// Copies the store as it is at one moment. A copy that is cut short leaves no database.
    pub fn back_up(&self, folder: &Path) -> Result<()> {
        let partial = private_files::temporary(folder)?;
        let mut target = Connection::open(&partial)?;
        self.read(|db| {
            let backup = rusqlite::backup::Backup::new(db, &mut target)?;
            Ok(backup.run_to_completion(i32::MAX, Duration::from_millis(50), None)?)
        })?;
        drop(target);
        partial.persist(folder.join(FILE))?;
        // This backup may have kept a deletion from leaving the log.
        self.checkpoint_if_idle()
    }
}

/// `sql` selects a key and some bytes. Returns the keys that are not the hash of their bytes.
fn with_wrong_hash(
    db: &Connection,
    sql: &str,
    hash: impl Fn(&[u8]) -> String,
) -> Result<Vec<String>> {
    let checked = all(db, sql, [], |row| {
        let key: String = row.get(0)?;
        Ok((hash(row.get_ref(1)?.as_bytes()?) != key).then_some(key))
    })?;
    Ok(checked.into_iter().flatten().collect())
}
