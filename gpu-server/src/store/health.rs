//! Checking a store for damage, and backing it up.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::{DataFolder, Store, all, damage_advice, one, run};
use crate::gallery::ThumbnailId;
use crate::photo::content_hash;

impl Store {
    /// Fails with what is damaged and what to do. Damaged crops are dropped, to be indexed again.
    pub fn check(&self) -> Result<()> {
        let verdict: String = self.read(|db| one(db, "PRAGMA integrity_check(1)", []))?;
        ensure!(verdict == "ok", "{}: {verdict}", damage_advice(&self.path));
        let path = self.path.display();

        let sql = "SELECT models.id, coalesce(group_concat(galleries.name, ', '), '') FROM models
                   LEFT JOIN galleries ON models.id IN (model, wanted_model, chosen_model, previous_model)
                   GROUP BY models.id";
        let models: Vec<(String, String)> =
            self.read(|db| all(db, sql, [], |row| row.try_into()))?;
        for (id, galleries) in models {
            self.model(&id).with_context(|| format!(
                "a model in {path} is damaged (galleries: {galleries}); starting the server mends its own model, and any other must be uploaded again or restored from a backup"
            ))?;
        }

        let sql = "SELECT content, bytes FROM uploads";
        if let Some(content) = self.read(|db| misfiled(db, sql, content_hash))?.pop() {
            let sql = "SELECT group_concat(files.name || ' of ' || galleries.name, ', ') FROM files
                       JOIN galleries ON id = gallery WHERE content = ? AND stamp IS NULL";
            let names: Option<String> = self.read(|db| one(db, sql, [content]))?;
            let names = names.unwrap_or_default();
            anyhow::bail!(
                "an upload in {path} is damaged ({names}); delete it, and upload it again"
            );
        }

        let sql = "SELECT id, jpeg FROM thumbnails WHERE length(jpeg)";
        for id in self.read(|db| misfiled(db, sql, |jpeg| ThumbnailId::of(jpeg).to_string()))? {
            let sql = "DELETE FROM faces WHERE content IN (SELECT content FROM faces WHERE thumbnail = ?)";
            self.write_even_if_full(|db| run(db, sql, [&id]))?;
        }
        Ok(())
    }

    /// Copies the store as it is at one moment. A copy that is cut short gets no database.
    pub fn back_up(&self, copy: &DataFolder) -> Result<()> {
        ensure!(
            !copy.has_store(),
            "{} holds a store already; name a new folder",
            copy.path().display()
        );
        self.check().context("no backup was made")?;
        let _lock = copy.lock_for_serving()?;
        let partial = copy.temporary_file()?;
        let mut target = Connection::open(&partial)?;
        self.read(|db| {
            let backup = rusqlite::backup::Backup::new(db, &mut target)?;
            Ok(backup.run_to_completion(i32::MAX, Duration::from_millis(50), None)?)
        })?;
        drop(target);
        self.data.copy_admin_key_to(copy)?;
        partial.persist(copy.database())?;
        // This backup may have kept a deletion from leaving the log.
        self.settle_if_idle()
    }
}

/// The keys that are not the hash of their bytes, where `sql` gives those two.
fn misfiled(db: &Connection, sql: &str, hash: impl Fn(&[u8]) -> String) -> Result<Vec<String>> {
    let checked = all(db, sql, [], |row| {
        let key: String = row.get(0)?;
        Ok((hash(row.get_ref(1)?.as_bytes()?) != key).then_some(key))
    })?;
    Ok(checked.into_iter().flatten().collect())
}
