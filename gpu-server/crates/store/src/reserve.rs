//! Room that is set aside on the disk, so that taking something away works when the disk is full.
//!
//! A deletion is a write too: SQLite puts every page that it overwrites in its write-ahead log first.

use std::io::{Read, Seek, SeekFrom};
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, Transaction};

use crate::database::{LOCK_TIMEOUT, Store, is_unwritable};
use crate::private_files;
use crate::sql::one;

const RESERVE_FILE: &str = "reserve";
/// Enough for any deletion of small rows, since a larger one is then done in parts.
const LEAST_BYTES: u64 = 512 << 10;
/// Another thread or process may take the room back before it has been used.
const ATTEMPTS: usize = 4;
/// How long a deletion waits for readers, such as a backup, to let the log be emptied.
const READER_TIMEOUT: Duration = Duration::from_secs(1);

impl Store {
    /// Makes the reserve large enough to move the log into the database, and to delete the largest row.
    pub(crate) fn fill_reserve(&self, db: &Connection) -> Result<()> {
        let sql = "SELECT max(coalesce((SELECT max(length(bytes)) FROM uploads), 0),
                              coalesce((SELECT max(bytes) FROM recordings), 0))";
        let steady = LEAST_BYTES + one::<u64>(db, sql, [])? * 21 / 20;
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let growth = one::<u64>(db, sql, [])?.saturating_sub(self.path.metadata()?.len());
        let mut file = private_files::open(&self.folder, RESERVE_FILE)?;
        let length = file.seek(SeekFrom::End(0))?;
        if length > steady && growth == 0 {
            return Ok(file.set_len(steady)?);
        }
        // Zeros would take no room on a file system that compresses.
        let noise = blake3::Hasher::new().finalize_xof();
        let wanted = (steady + growth).saturating_sub(length);
        if let Err(error) = std::io::copy(&mut noise.take(wanted), &mut file) {
            file.set_len(file.metadata()?.len().min(length.max(LEAST_BYTES)))?;
            return Err(error.into());
        }
        Ok(())
    }

    /// Gives the reserve up, if `work` cannot be done without it.
    pub(crate) fn with_reserve<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        let mut outcome = work();
        for _ in 1..ATTEMPTS {
            if !outcome.as_ref().is_err_and(is_unwritable) {
                break;
            }
            private_files::open(&self.folder, RESERVE_FILE)?.set_len(0)?;
            outcome = work();
        }
        outcome
    }

    /// Makes a deletion, or writes the few small rows that a server needs to start, even on a full disk.
    pub(crate) fn write_even_if_full<T>(
        &self,
        work: impl Fn(&Transaction) -> Result<T>,
    ) -> Result<T> {
        match self.commit(&work) {
            Err(error) if is_unwritable(&error) => {
                self.checkpoint(Duration::ZERO)?;
                let outcome = self.with_reserve(|| self.commit(&work));
                self.checkpoint(READER_TIMEOUT).and(outcome)
            }
            outcome => outcome,
        }
    }

    /// Empties the write-ahead log, which still holds what was deleted. While a reader prevents
    /// that, it is left for [`Self::checkpoint_if_idle`], or for whoever closes the store last.
    pub(crate) fn checkpoint_after_deleting(&self) -> Result<()> {
        self.checkpoint(READER_TIMEOUT)
    }

    pub fn checkpoint_if_idle(&self) -> Result<()> {
        let log = self.path.with_extension("db-wal");
        match log.metadata().is_ok_and(|log| log.len() > 0) {
            true => self.checkpoint(Duration::ZERO),
            false => Ok(()),
        }
    }

    fn checkpoint(&self, timeout: Duration) -> Result<()> {
        let outcome = self.with_reserve(|| {
            self.with(|db| {
                db.busy_timeout(timeout)?;
                let outcome = one::<bool>(db, "PRAGMA wal_checkpoint(TRUNCATE)", []);
                db.busy_timeout(LOCK_TIMEOUT)?;
                outcome.map(drop)
            })
        });
        // The reserve takes back as much room as the disk has.
        let _ = self.read(|db| self.fill_reserve(db));
        outcome
    }
}
