//! What lasts under `--data`: one SQLite database. No other module speaks SQL.
//!
//! A server and the `gallery` command may have it open at once. Each change is one transaction,
//! which is on the disk before it returns.

mod curation;
mod erasure;
mod faces;
mod files;
mod folder;
mod galleries;
mod health;
mod identity;
mod jobs;
mod keys;
mod left_out;
mod models;
mod purge;
mod recordings;
mod removed_faces;
mod reserve;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, ErrorCode, Params, Row, Transaction, TransactionBehavior};

pub use curation::{Added, ListedPhoto, MAX_UPLOAD_BYTES};
pub use erasure::{Receipt, StoredFace};
pub use files::{FileRecord, KnownFile, Outcome};
pub use folder::DataFolder;
pub use galleries::{DEFAULT_NAME, GalleryId, GalleryRow, Source};
pub use jobs::{JobId, JobRow, JobSettings, JobState};
pub use keys::{Key, KeyId, KeyTerms, is_same_secret};
pub use left_out::LeftOut;
pub use recordings::{DRAWINGS_FILE, Recording, WhichRecordings};

/// The store's format is the number of these that have been run on it. Add to them; change none.
const MIGRATIONS: [&str; 2] = [include_str!("format-1.sql"), include_str!("format-2.sql")];
const SQLITE_HEADER_BYTES: u64 = 100;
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
    data: DataFolder,
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Store {
    pub fn open(data: &DataFolder) -> Result<Self> {
        let store = Self::at(data, data.database());
        let open = || {
            if !data.has_store() {
                Self::create(data)?;
            }
            // SQLite would take a file of a byte or none for a new database, and delete the log beside it.
            ensure!(
                store.path.metadata()?.len() >= SQLITE_HEADER_BYTES,
                "{}: the file is empty or cut short",
                damage_advice(&store.path)
            );
            store.with_reserve(|| store.migrate(&MIGRATIONS))
        };
        open().with_context(|| format!("cannot open the store {}", store.path.display()))?;
        // On a full disk, the store can still be read.
        let _ = store.read(|db| store.fill_reserve(db));
        Ok(store)
    }

    fn at(data: &DataFolder, path: PathBuf) -> Self {
        Self {
            data: data.clone(),
            path,
            idle: Mutex::default(),
        }
    }

    /// The database gets its name only once it has its tables, so an empty one is always damage.
    fn create(data: &DataFolder) -> Result<()> {
        let partial = data.temporary_file()?;
        Self::at(data, partial.to_path_buf()).migrate(&MIGRATIONS)?;
        match partial.persist_noclobber(data.database()) {
            // Another process has just made one.
            Err(error) if error.error.kind() == ErrorKind::AlreadyExists => Ok(()),
            outcome => Ok(outcome?),
        }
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
        self.commit(|db| {
            for migration in &migrations[format_of(db)?..] {
                db.execute_batch(migration)?;
            }
            db.pragma_update(None, "application_id", APPLICATION_ID)?;
            Ok(db.pragma_update(None, "user_version", migrations.len())?)
        })?;
        self.with(|db| Ok(db.pragma_update(None, "journal_mode", "WAL")?))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().expect("no holder panics");
        let waiting = idle().pop();
        let outcome = waiting
            .map_or_else(|| self.connect(), Ok)
            .and_then(|mut db| {
                let outcome = work(&mut db);
                if idle().len() < IDLE_CONNECTIONS {
                    idle().push(db);
                }
                outcome
            });
        outcome.map_err(|error| match code_of(&error) {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                error.context(damage_advice(&self.path))
            }
            _ => error,
        })
    }

    fn connect(&self) -> Result<Connection> {
        let db = Connection::open(&self.path)?;
        db.busy_timeout(LOCK_PATIENCE)?;
        // Without `fullfsync`, macOS leaves a commit in the drive's cache.
        db.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
             PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;",
        )?;
        // Otherwise some statements are compiled again for each value that is bound.
        db.set_db_config(
            rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG,
            true,
        )?;
        db.set_prepared_statement_cache_capacity(128);
        Ok(db)
    }

    /// Sees the store as it is at one moment.
    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with(|db| work(&*db.transaction()?))
    }

    /// For a change that may fail on a full disk. [`Self::write_even_if_full`] is for the others.
    fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.commit(|db| {
            let before = db.total_changes();
            let outcome = work(db)?;
            if db.total_changes() > before {
                self.fill_reserve(db)?;
            }
            Ok(outcome)
        })
    }

    fn commit<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.with(|db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }
}

fn damage_advice(database: &Path) -> String {
    format!(
        "{} is damaged; restore a backup, or move it aside to start afresh, without its captions, deletions and uploads",
        database.display()
    )
}

fn code_of(error: &anyhow::Error) -> Option<ErrorCode> {
    error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code()
}

/// Whether the disk is full or failing.
pub fn is_unwritable(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(std::io::Error::kind);
    matches!(
        code_of(error),
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure)
    ) || matches!(
        kind,
        Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
    )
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
    fn commits_are_flushed_through_the_drives_cache() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&DataFolder::at(Some(folder.path().into())).unwrap()).unwrap();
        let setting = |name| store.read(|db| one::<i32>(db, &format!("PRAGMA {name}"), []));
        assert_eq!(
            ["fullfsync", "synchronous"].map(|name| setting(name).unwrap()),
            [1, 2]
        );
    }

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
