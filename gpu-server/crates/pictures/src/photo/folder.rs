use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use sketchless_terminal::note;
use walkdir::{DirEntry, WalkDir};

/// What operating systems and network disks leave among photos. `@eaDir` holds small copies of them.
const CLUTTER: [&str; 10] = [
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "icon\r",
    "__macosx",
    "@eadir",
    "#recycle",
    "$recycle.bin",
    "system volume information",
    "lost+found",
];

const LOOP: &str = "it links to a folder above it";

pub struct PhotoFile {
    /// The path below the folder, with `/` between its parts.
    pub name: String,
    pub path: PathBuf,
    /// Changes whenever the bytes may have.
    pub stamp: String,
}

/// Every file below a folder but hidden and system ones. Whether a file is a photo shows when it
/// is decoded, since extensions lie.
pub struct Listing {
    pub files: Vec<PhotoFile>,
    /// Each subfolder's name, and what tells it from another folder that takes that name.
    pub subfolders: Vec<(String, String)>,
    /// Subfolders, links and the like that gave nothing, each with the reason.
    pub unreadable: Vec<(String, String)>,
}

impl Listing {
    pub fn of(folder: &Path) -> Result<Self> {
        let cannot_open = || format!("cannot open the photo folder {}", folder.display());
        std::fs::read_dir(folder).with_context(cannot_open)?;
        let name_of = |path: &Path| {
            let parts = path.strip_prefix(folder).unwrap_or(path).iter();
            parts.map(as_text).collect::<Vec<_>>().join("/")
        };
        let (mut files, mut subfolders, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
        for entry in walk(folder) {
            if let Some(link) = entry
                .as_ref()
                .ok()
                .filter(|entry| leads_above(entry, folder))
            {
                unreadable.push((name_of(link.path()), LOOP.into()));
            }
            match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
                Ok((metadata, path)) if metadata.is_file() => files.push(PhotoFile {
                    name: name_of(&path),
                    stamp: stamp(&metadata),
                    path,
                }),
                Ok((metadata, path)) if metadata.is_dir() => {
                    subfolders.push((name_of(&path), identity(&metadata)))
                }
                Ok((_, path)) => {
                    unreadable.push((name_of(&path), "it is not an ordinary file".into()))
                }
                Err(error) => {
                    let path = error
                        .path()
                        .filter(|&path| path != folder)
                        .with_context(cannot_open)?;
                    let reason = error.io_error().map_or(LOOP.into(), ToString::to_string);
                    if !path.file_name().is_some_and(is_clutter) {
                        unreadable.push((name_of(path), reason));
                    }
                }
            }
        }
        Ok(Self {
            files,
            subfolders,
            unreadable,
        })
    }

    pub fn has_any(folder: &Path) -> bool {
        walk(folder)
            .flatten()
            .any(|entry| entry.file_type().is_file())
    }
}

/// A link to a folder above this one is given, and not followed: it leads to the neighbours' photos.
fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    let mut entries = walk
        .into_iter()
        .filter_entry(|entry| !is_clutter(entry.file_name()));
    std::iter::from_fn(move || {
        let entry = entries.next()?;
        if entry.as_ref().is_ok_and(|entry| leads_above(entry, folder)) {
            entries.skip_current_dir();
        }
        Some(entry)
    })
}

fn leads_above(entry: &DirEntry, folder: &Path) -> bool {
    let is_above = || -> std::io::Result<bool> {
        Ok(folder
            .canonicalize()?
            .starts_with(entry.path().canonicalize()?))
    };
    entry.path_is_symlink() && entry.file_type().is_dir() && is_above().unwrap_or(false)
}

/// Names what it cannot read.
pub fn list_folder(folder: &Path) -> Result<Vec<PhotoFile>> {
    let Listing {
        files, unreadable, ..
    } = Listing::of(folder)?;
    for (name, reason) in unreadable {
        note(format!("Skipped {name}: {reason}"));
    }
    Ok(files)
}

/// Bytes that are not Unicode are spelled out, so that two such names stay two.
fn as_text(part: &OsStr) -> String {
    let mut text = String::new();
    for chunk in part.as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    text
}

fn stamp(metadata: &Metadata) -> String {
    let modified = metadata
        .modified()
        .ok()
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let stamp = format!(
        "{} {}",
        metadata.len(),
        modified.unwrap_or_default().as_nanos()
    );
    // A copy can keep a file's size and its time of modification, but not this.
    #[cfg(unix)]
    let stamp = {
        use std::os::unix::fs::MetadataExt;
        format!("{stamp} {}.{}", metadata.ctime(), metadata.ctime_nsec())
    };
    stamp
}

/// A mount point is another folder than the root of the disk that is mounted on it.
fn identity(folder: &Metadata) -> String {
    let identity = format!(
        "{:?}",
        folder
            .created()
            .ok()
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
    );
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        format!("{identity} {} {}", folder.dev(), folder.ino())
    };
    identity
}

fn is_clutter(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with('.') || CLUTTER.contains(&name.as_str())
}
