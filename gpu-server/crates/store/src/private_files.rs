//! Files and folders that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::path::Path;

use anyhow::{Context, Result};

pub fn create_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    (builder.recursive(true).create(folder)).with_context(|| cannot_write(folder))
}

/// Makes the file and its folder if need be, and keeps what the file holds.
pub fn open(folder: &Path, name: &str) -> Result<File> {
    create_folder(folder)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false);
    (options.open(folder.join(name))).with_context(|| cannot_write(folder))
}

/// SQLite gives a database's other files the same permissions as this one.
pub(crate) fn temporary(folder: &Path) -> Result<tempfile::TempPath> {
    create_folder(folder)?;
    let file = tempfile::NamedTempFile::new_in(folder);
    Ok(file.with_context(|| cannot_write(folder))?.into_temp_path())
}

fn cannot_write(folder: &Path) -> String {
    format!("cannot write in the data folder {}", folder.display())
}
