//! The data folder's files. Only their owner can read them.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sketchless_pictures::text::decode_text;
use sketchless_store::{Store, private_files};

use crate::secret::new_secret;

const ADMIN_KEY: &str = "admin.key";
const LOCK: &str = "serve.lock";

#[derive(Clone)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    /// Nothing is made until it is needed.
    pub fn at(path: Option<PathBuf>) -> Result<Self> {
        let path = path.or_else(|| Some(dirs::data_local_dir()?.join("sketchless")));
        let path = path.context("this user has no data folder; name one with --data")?;
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn jobs(&self) -> PathBuf {
        self.0.join("sketchless-jobs")
    }

    pub fn create_jobs(&self) -> Result<()> {
        private_files::create_folder(&self.jobs())
    }

    pub fn has_store(&self) -> bool {
        Store::is_in(&self.0)
    }

    pub fn admin_key_path(&self) -> PathBuf {
        self.0.join(ADMIN_KEY)
    }

    /// The canonical path, by which the store knows a photo folder. The data folder may lie inside the
    /// photo folder only if it is hidden, as the default data folder is inside a home folder.
    pub fn photo_folder(&self, named: &Path) -> Result<PathBuf> {
        let photos = fs::read_dir(named).and_then(|_| named.canonicalize());
        let photos =
            photos.with_context(|| format!("cannot open the photo folder {}", named.display()))?;
        let resolved = self.0.ancestors().find_map(|existing| {
            let rest = self.0.strip_prefix(existing).ok()?;
            Some(existing.canonicalize().ok()?.join(rest))
        });
        let below = (resolved.as_deref()).and_then(|data| data.strip_prefix(&photos).ok());
        let is_hidden = |part: &std::ffi::OsStr| part.as_encoded_bytes().starts_with(b".");
        ensure!(
            below.is_none_or(|below| below.iter().any(is_hidden)),
            "the data folder {} lies in the photo folder, which is never written to; name another with --data",
            self.0.display()
        );
        Ok(photos)
    }

    /// The lock lasts while the returned file is open, and is released however the process ends.
    pub fn lock_for_serving(&self) -> Result<File> {
        let file = private_files::open(&self.0, LOCK)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "another server is using the data folder {}; stop it, or name another folder with --data",
                self.0.display()
            ),
            locked => locked.context("cannot lock the data folder")?,
        }
        Ok(file)
    }

    /// Reads the admin key, and makes one if there is none.
    pub fn admin_key(&self) -> Result<String> {
        let mut file = private_files::open(&self.0, ADMIN_KEY)?;
        let saved = fs::read(self.admin_key_path())?;
        let saved = decode_text(&saved).trim().to_owned();
        if !saved.is_empty() {
            return Ok(saved);
        }
        let key = new_secret()?;
        file.write_all(format!("{key}\n").as_bytes())?;
        file.sync_all()?;
        Ok(key)
    }

    pub(crate) fn copy_admin_key_to(&self, other: &Self) -> Result<()> {
        if self.admin_key_path().exists() {
            fs::copy(self.admin_key_path(), other.admin_key_path())?;
        }
        Ok(())
    }
}
