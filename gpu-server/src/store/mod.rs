//! What lasts under `--data`: one SQLite database. No other module speaks SQL.
//!
//! A server and the `gallery` command may have it open at once. Each change is one transaction,
//! which is on the disk before it returns.

mod curation;
mod faces;
mod files;
mod folder;
mod galleries;
mod jobs;
mod keys;
mod models;
mod recordings;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, ErrorCode, Params, Row, Transaction, TransactionBehavior};

pub use curation::{Added, ListedPhoto, MAX_UPLOAD_BYTES, SkippedFile};
pub use files::{FileRecord, KnownFile, Outcome};
pub use folder::DataFolder;
pub use galleries::{DEFAULT_NAME, GalleryId, GalleryRow, Source};
pub use jobs::{JobId, JobRow, JobSettings, JobState};
pub use keys::{Key, KeyId, is_same_secret};
pub use recordings::{DRAWINGS_FILE, Recording};

/// The store's format is the number of these that have been run on it. Add to them; change none.
const MIGRATIONS: [&str; 1] = [include_str!("format-1.sql")];
/// "SkLs", which tells this database from another program's.
const APPLICATION_ID: i32 = 0x536b_4c73;
const IDLE_CONNECTIONS: usize = 8;
const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// A request that the store cannot follow, in words that are safe to show to whoever made it.
#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error("{0}")]
    Missing(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Invalid(String),
}

pub struct Store {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Store {
    pub fn open(data: &DataFolder) -> Result<Self> {
        let store = Self {
            path: data.database()?,
            idle: Mutex::default(),
        };
        let opened = store.migrate(&MIGRATIONS);
        opened.with_context(|| format!("cannot open the store {}", store.path.display()))?;
        Ok(store)
    }

    fn migrate(&self, migrations: &[&str]) -> Result<()> {
        let format_of = |db: &Connection| -> Result<usize> {
            let (format, application, tables): (usize, i32, usize) = db.query_row(
                "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_user_version, pragma_application_id",
                [],
                |row| row.try_into(),
            )?;
            ensure!(
                application == APPLICATION_ID || tables == 0,
                "it is another program's database"
            );
            ensure!(
                format <= migrations.len(),
                "it has format {format}, and this sketchless reads up to {}; upgrade sketchless",
                migrations.len()
            );
            Ok(format)
        };
        if self.read(format_of)? == migrations.len() {
            return Ok(());
        }
        self.with(|db| Ok(db.pragma_update(None, "journal_mode", "WAL")?))?;
        self.write(|db| {
            for migration in &migrations[format_of(db)?..] {
                db.execute_batch(migration)?;
            }
            db.pragma_update(None, "application_id", APPLICATION_ID)?;
            Ok(db.pragma_update(None, "user_version", migrations.len())?)
        })
    }

    /// What is wrong with the database, if anything.
    pub fn damage(&self) -> Result<Option<String>> {
        let verdict: String = self.read(|db| one(db, "PRAGMA quick_check(1)", []))?;
        Ok(Some(verdict).filter(|verdict| verdict != "ok"))
    }

    /// Copies the store as it is at one moment. A copy that is cut short gets no database.
    pub fn back_up(&self, data: &DataFolder, copy: &DataFolder) -> Result<()> {
        ensure!(
            !copy.has_store(),
            "{} holds a store already; name a new folder",
            copy.path().display()
        );
        let _lock = copy.lock_for_serving()?;
        let partial = tempfile::NamedTempFile::new_in(copy.path())?.into_temp_path();
        let mut target = Connection::open(&partial)?;
        self.read(|db| {
            let backup = rusqlite::backup::Backup::new(db, &mut target)?;
            Ok(backup.run_to_completion(i32::MAX, Duration::from_millis(50), None)?)
        })?;
        drop(target);
        data.copy_admin_key_to(copy)?;
        Ok(partial.persist(copy.path().join(folder::DATABASE))?)
    }

    /// Empties the write-ahead log, which still holds what was just deleted.
    pub fn settle(&self) -> Result<()> {
        self.with(|db| one::<i32>(db, "PRAGMA wal_checkpoint(TRUNCATE)", []).map(drop))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().expect("no holder panics");
        let waiting = idle().pop();
        let mut db = waiting.map_or_else(|| self.connect(), Ok)?;
        let outcome = work(&mut db);
        if idle().len() < IDLE_CONNECTIONS {
            idle().push(db);
        }
        outcome
    }

    fn connect(&self) -> Result<Connection> {
        let db = Connection::open(&self.path)?;
        db.busy_timeout(LOCK_PATIENCE)?;
        db.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
             PRAGMA temp_store = MEMORY;",
        )?;
        db.set_prepared_statement_cache_capacity(64);
        Ok(db)
    }

    /// Sees the store as it is at one moment.
    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with(|db| work(&*db.transaction()?))
    }

    fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.with(|db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }
}

/// Whether the disk is full or failing.
pub fn is_unwritable(error: &anyhow::Error) -> bool {
    let code = error
        .downcast_ref()
        .and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure))
}

fn run(db: &Connection, sql: &str, params: impl Params) -> Result<usize> {
    Ok(db.prepare_cached(sql)?.execute(params)?)
}

fn all<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    let mut statement = db.prepare_cached(sql)?;
    Ok(statement
        .query_map(params, read)?
        .collect::<Result<_, _>>()?)
}

/// The first column of the first row.
fn maybe<T: rusqlite::types::FromSql>(
    db: &Connection,
    sql: &str,
    params: impl Params,
) -> Result<Option<T>> {
    Ok(all(db, sql, params, |row| row.get(0))?.into_iter().next())
}

fn one<T: rusqlite::types::FromSql>(db: &Connection, sql: &str, params: impl Params) -> Result<T> {
    maybe(db, sql, params)?.context("the store lacks a row")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_migration_keeps_the_data_or_changes_nothing_and_a_newer_store_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let data = DataFolder::at(Some(folder.path().into())).unwrap();
        let store = Store::open(&data).unwrap();
        store.create_gallery("class", None).unwrap();
        let with = |next| [&MIGRATIONS[..], &[next]].concat();

        assert!(
            store
                .migrate(&with("DELETE FROM galleries; NONSENSE"))
                .is_err()
        );
        assert_eq!(Store::open(&data).unwrap().galleries().unwrap().len(), 1);
        store
            .migrate(&with("ALTER TABLE galleries ADD note TEXT"))
            .unwrap();
        assert_eq!(store.gallery("class").unwrap().name, "class");
        let error = Store::open(&data).err().unwrap();
        assert!(format!("{error:#}").contains("upgrade sketchless"));
    }
}
