use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use sketchless_terminal::note;
use walkdir::{DirEntry, WalkDir};

/// What operating systems and network disks leave among photos. `@eaDir` holds small copies of them.
const SYSTEM_FILES: [&str; 10] = [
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
    /// The file's size and times, which change whenever its bytes may have.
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
            if let Ok(link) = &entry
                && leads_above(link, folder)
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
                    let path = error.path().filter(|&path| path != folder);
                    let path = path.with_context(cannot_open)?;
                    let reason = error.io_error().map_or(LOOP.into(), ToString::to_string);
                    if !path.file_name().is_some_and(is_system_file) {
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
        let mut entries = walk(folder).flatten();
        entries.any(|entry| entry.file_type().is_file())
    }
}

/// Lists but does not follow a link to a folder above this one, which holds other people's photos.
fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
    let entries = walk.sort_by_file_name().into_iter();
    let mut entries = entries.filter_entry(|entry| !is_system_file(entry.file_name()));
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
        let target = entry.path().canonicalize()?;
        Ok(folder.canonicalize()?.starts_with(target))
    };
    entry.path_is_symlink() && entry.file_type().is_dir() && is_above().unwrap_or(false)
}

/// Prints a note for each entry that cannot be read.
pub fn list_folder(folder: &Path) -> Result<Vec<PhotoFile>> {
    let listing = Listing::of(folder)?;
    for (name, reason) in listing.unreadable {
        note(format!("Skipped {name}: {reason}"));
    }
    Ok(listing.files)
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

fn since_epoch(time: std::io::Result<SystemTime>) -> Option<Duration> {
    time.ok()?.duration_since(UNIX_EPOCH).ok()
}

fn stamp(metadata: &Metadata) -> String {
    let modified = since_epoch(metadata.modified()).unwrap_or_default();
    let stamp = format!("{} {}", metadata.len(), modified.as_nanos());
    // A copy can keep a file's size and its time of modification, but not its ctime.
    #[cfg(unix)]
    let stamp = {
        use std::os::unix::fs::MetadataExt;
        format!("{stamp} {}.{}", metadata.ctime(), metadata.ctime_nsec())
    };
    stamp
}

/// Tells apart two folders at one path, such as an empty mount point and the disk mounted on it.
fn identity(folder: &Metadata) -> String {
    let identity = format!("{:?}", since_epoch(folder.created()));
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        format!("{identity} {} {}", folder.dev(), folder.ino())
    };
    identity
}

fn is_system_file(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with('.') || SYSTEM_FILES.contains(&name.as_str())
}
