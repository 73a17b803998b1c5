use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::terminal::note;

pub struct PhotoFile {
    /// The path below the folder, with `/` between its parts.
    pub name: String,
    pub path: PathBuf,
}

/// Every file below `folder` but hidden and system ones, in order of name. Whether a file is a
/// photo shows when it is decoded, since extensions lie.
pub fn list_folder(folder: &Path) -> Result<Vec<PhotoFile>> {
    std::fs::read_dir(folder)
        .with_context(|| format!("cannot open the photo folder {}", folder.display()))?;
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_clutter(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let parts: Vec<_> = entry
                    .path()
                    .strip_prefix(folder)?
                    .iter()
                    .map(|part| part.to_string_lossy())
                    .collect();
                files.push(PhotoFile {
                    name: parts.join("/"),
                    path: entry.into_path(),
                });
            }
            Ok(_) => {}
            Err(error) => note(format!("Skipped: {error}")),
        }
    }
    Ok(files)
}

fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    name.starts_with('.') || ["thumbs.db", "desktop.ini", "__macosx"].contains(&name.as_str())
}
