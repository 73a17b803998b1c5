//! Opens and migrates the database, and runs transactions on it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use r2d2::Pool;
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::private_files;

pub const FILE: &str = "sketchless.db";
/// The store's format is the number of these that have been run on it. Add to them; change none.
const MIGRATIONS: [&str; 3] = [
    include_str!("format-1.sql"),
    include_str!("format-2.sql"),
    include_str!("format-3.sql"),
];
const SQLITE_HEADER_BYTES: u64 = 100;
/// "SkLs", which tells this database from another program's.
const APPLICATION_ID: i32 = 0x536b_4c73;
const MOST_CONNECTIONS: u32 = 32;
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(60);

/// A request that the store cannot follow, in words that are safe to show to whoever made it.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Invalid(String),
}

pub struct Store {
    pub(crate) folder: PathBuf,
    pub(crate) path: PathBuf,
    pool: Pool<SqliteConnectionManager>,
}

impl Store {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let manager = SqliteConnectionManager::file(&path).with_init(|db| configure(db));
        let pool = Pool::builder()
            .max_size(MOST_CONNECTIONS)
            .min_idle(Some(0))
            .idle_timeout(None)
            .max_lifetime(None)
            .connection_timeout(LOCK_TIMEOUT)
            .build(manager)?;
        let store = Self {
            folder: folder.into(),
            path,
            pool,
        };
        let open = || {
            if !Self::is_in(folder) {
                create(folder)?;
            }
            // SQLite would take a file of a byte or none for a new database, and delete the log beside it.
            ensure!(
                store.path.metadata()?.len() >= SQLITE_HEADER_BYTES,
                "{}: the file is empty or cut short",
                damage_advice(&store.path)
            );
            // Migrating opens its own connection, because the pool would hide an error by retrying.
            store.with_reserve(|| migrate(&store.path, &MIGRATIONS))
        };
        (open().map_err(|error| store.explain(error)))
            .with_context(|| format!("cannot open the store {}", store.path.display()))?;
        // On a full disk, the store can still be read.
        let _ = store.read(|db| store.fill_reserve(db));
        Ok(store)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        work(&mut *self.pool.get()?).map_err(|error| self.explain(error))
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match code_of(&error) {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                error.context(damage_advice(&self.path))
            }
            _ => error,
        }
    }

    /// Runs `work` in one transaction, so that it sees the store as it is at one moment.
    pub(crate) fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with(|db| work(&*db.transaction()?))
    }

    /// Makes a change that may fail on a full disk. Deletions use [`Self::write_even_if_full`].
    pub(crate) fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.commit(|db| {
            let before = db.total_changes();
            let outcome = work(db)?;
            if db.total_changes() > before {
                self.fill_reserve(db)?;
            }
            Ok(outcome)
        })
    }

    pub(crate) fn commit<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.with(|db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
    }
}

fn configure(db: &Connection) -> rusqlite::Result<()> {
    db.busy_timeout(LOCK_TIMEOUT)?;
    // Without `fullfsync`, macOS leaves a commit in the drive's cache.
    db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
         PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;",
    )?;
    db.set_prepared_statement_cache_capacity(128);
    // Otherwise some statements are compiled again for each value that is bound.
    (db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)).map(drop)
}

/// The database gets its name only once it has its tables, so an empty one is always damage.
fn create(folder: &Path) -> Result<()> {
    let partial = private_files::temporary(folder)?;
    migrate(&partial, &MIGRATIONS)?;
    match partial.persist_noclobber(folder.join(FILE)) {
        // Another process has just made one.
        Err(error) if error.error.kind() == ErrorKind::AlreadyExists => Ok(()),
        outcome => Ok(outcome?),
    }
}

fn migrate(path: &Path, migrations: &[&str]) -> Result<()> {
    let format_of = |db: &Connection| -> Result<usize> {
        let sql = "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
            FROM pragma_user_version, pragma_application_id";
        let (format, application, tables): (usize, i32, usize) =
            db.query_row(sql, [], |row| row.try_into())?;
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
    let mut db = Connection::open(path)?;
    configure(&db)?;
    if format_of(&db)? == migrations.len() {
        return Ok(());
    }
    let change = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for migration in &migrations[format_of(&change)?..] {
        change.execute_batch(migration)?;
    }
    change.pragma_update(None, "application_id", APPLICATION_ID)?;
    change.pragma_update(None, "user_version", migrations.len())?;
    change.commit()?;
    Ok(db.pragma_update(None, "journal_mode", "WAL")?)
}

pub fn damage_advice(database: &Path) -> String {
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
    use ErrorCode::{DiskFull, SystemIoFailure};
    use ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(code_of(error), Some(DiskFull | SystemIoFailure))
        || matches!(kind, Some(StorageFull | QuotaExceeded | FileTooLarge))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::one;

    #[test]
    fn commits_are_flushed_through_the_drives_cache() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let setting = |name| store.read(|db| one::<i32>(db, &format!("PRAGMA {name}"), []));
        let settings = ["fullfsync", "synchronous"].map(|name| setting(name).unwrap());
        assert_eq!(settings, [1, 2]);
    }

    #[test]
    fn a_migration_keeps_the_data_or_changes_nothing_and_a_newer_store_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        store.create_gallery("class", None).unwrap();
        let with = |next| [&MIGRATIONS[..], &[next]].concat();

        assert!(migrate(&store.path, &with("DELETE FROM galleries; NONSENSE")).is_err());
        let reopened = Store::open(folder.path()).unwrap();
        assert_eq!(reopened.galleries().unwrap().len(), 1);
        migrate(&store.path, &with("ALTER TABLE galleries ADD note TEXT")).unwrap();
        assert_eq!(store.gallery("class").unwrap().name, "class");
        let error = Store::open(folder.path()).err().unwrap();
        assert!(format!("{error:#}").contains("upgrade sketchless"));
    }
}
