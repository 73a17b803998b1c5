use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, Params};

use crate::database::{RequestError, Store};
use crate::sql::{all, count_changed, maybe, one, run};

/// Stands for the gallery of `serve PHOTOS`, whatever its own name.
pub const DEFAULT_NAME: &str = "default";
const LONGEST_NAME: usize = 64;
const NOT_IN_NAMES: &str = r#"/\?#%&<>"."#;

pub type GalleryId = i64;

/// Where a gallery's photos come from, besides uploads.
#[derive(Debug, Clone, PartialEq)]
pub enum PhotoSource {
    Folder(PathBuf),
    /// This many generated portraits.
    Sample(usize),
}

#[derive(Debug, Clone)]
pub struct GalleryRow {
    pub id: GalleryId,
    pub name: String,
    pub source: Option<PhotoSource>,
    pub is_default: bool,
    /// Whether `serve` made it for its PHOTOS.
    pub is_served: bool,
    /// False for a folder that was once served as PHOTOS, and now is not.
    pub is_live: bool,
    /// The model that has embedded all the gallery's photos.
    pub model: Option<String>,
    pub wanted_model: Option<String>,
    pub chosen_model: Option<String>,
    pub can_roll_back: bool,
    pub is_recording: bool,
    /// Counts the changes after which its files must be looked through again.
    pub edits: i64,
    /// The number of the latest edit to one of its photos.
    pub last_photo_edit: i64,
}

impl GalleryRow {
    pub fn folder(&self) -> Option<&Path> {
        match &self.source {
            Some(PhotoSource::Folder(folder)) => Some(folder),
            _ => None,
        }
    }

    /// The model that answers the gallery's searches.
    pub fn answering_model(&self) -> Option<&str> {
        self.model.as_deref().or(self.wanted_model.as_deref())
    }
}

impl Store {
    pub fn galleries(&self) -> Result<Vec<GalleryRow>> {
        let order = "ORDER BY is_default DESC, is_served, iif(is_served, -served_at, 0), name";
        self.read(|db| rows(db, order, []))
    }

    pub fn gallery_with(&self, id: GalleryId) -> Result<Option<GalleryRow>> {
        Ok(self.read(|db| rows(db, "WHERE id = ?", [id]))?.pop())
    }

    pub fn gallery_named(&self, name: &str) -> Result<Option<GalleryRow>> {
        let filter = "WHERE name = ?1 OR is_default AND ?1 = ?2";
        self.read(|db| Ok(rows(db, filter, [name, DEFAULT_NAME])?.pop()))
    }

    pub fn gallery(&self, name: &str) -> Result<GalleryRow> {
        let found = self.gallery_named(name)?;
        Ok(found
            .ok_or_else(|| RequestError::NotFound(format!("there is no gallery named {name:?}")))?)
    }

    pub fn create_gallery(&self, name: &str, folder: Option<&Path>) -> Result<GalleryRow> {
        ensure!(
            is_valid(name),
            RequestError::Invalid(format!(
                "a gallery's name has 1 to {LONGEST_NAME} characters, none of {NOT_IN_NAMES} and no space at its ends, and is not {DEFAULT_NAME:?}"
            ))
        );
        let folder = folder.map(as_text).transpose()?;
        self.write(|db| {
            let taken = format!("a gallery named {name:?} exists already");
            ensure!(!is_taken(db, name)?, RequestError::Conflict(taken));
            let sql = "INSERT INTO galleries (name, folder) VALUES (?, ?)";
            run(db, sql, (name, folder))
        })?;
        self.gallery(name)
    }

    /// Makes the gallery of this source the default, and stops serving the earlier default. `known` is
    /// the gallery that the folder has been recognised as.
    pub fn serve_gallery(
        &self,
        source: &PhotoSource,
        known: Option<GalleryId>,
    ) -> Result<GalleryRow> {
        let (folder, size, name) = match source {
            PhotoSource::Folder(folder) => (Some(as_text(folder)?), None, name_after(folder)),
            PhotoSource::Sample(size) => (None, Some(*size), "sample".into()),
        };
        self.write_even_if_full(|db| {
            let sample = "SELECT id FROM galleries WHERE is_served AND sample_size IS NOT NULL AND ?";
            let id = match known.or(maybe(db, sample, [size.is_some()])?) {
                Some(id) => id,
                None => {
                    let mut free = name.clone();
                    for number in 2.. {
                        if !is_taken(db, &free)? {
                            break;
                        }
                        free = format!("{name}-{number}");
                    }
                    run(db, "INSERT INTO galleries (name, is_served) VALUES (?, 1)", [free])?;
                    db.last_insert_rowid()
                }
            };
            run(db, "UPDATE galleries SET is_default = id = ?", [id])?;
            let sql = "UPDATE galleries SET folder = ?, sample_size = ?, served_at = unixepoch() WHERE id = ?";
            run(db, sql, (folder, size, id))
        })?;
        self.gallery(DEFAULT_NAME)
    }

    /// Keeps the default gallery's faces from expiring.
    pub fn note_still_served(&self) -> Result<()> {
        let sql = "UPDATE galleries SET served_at = unixepoch() WHERE is_default";
        self.write_even_if_full(|db| run(db, sql, []))
    }

    /// Points the gallery at the folder that its photos have moved to. Captions, deletions and keys stay.
    pub fn move_gallery(&self, gallery: &GalleryRow, folder: &Path) -> Result<()> {
        let has_none = RequestError::Invalid(format!("{:?} has no folder", gallery.name));
        ensure!(gallery.folder().is_some(), has_none);
        let folder = as_text(folder)?;
        self.edit(gallery.id, |db| {
            let other = "SELECT name FROM galleries WHERE is_served AND folder = ?1 AND id != ?2
                        AND (SELECT is_served FROM galleries WHERE id = ?2)";
            if let Some(other) = maybe::<String>(db, other, (folder, gallery.id))? {
                bail!(RequestError::Conflict(format!(
                    "the gallery {other:?} has that folder; delete it first, or keep using it"
                )));
            }
            let sql = "UPDATE galleries SET folder = ? WHERE id = ?";
            run(db, sql, (folder, gallery.id))
        })
    }

    /// How many uploads, recorded drawings and deleted photos it has, none of which its folder can give back.
    pub fn count_irreplaceable(&self, gallery: GalleryId) -> Result<[usize; 3]> {
        self.read(|db| {
            let count = |sql| one(db, sql, [gallery]);
            Ok([
                count("SELECT count(*) FROM files WHERE gallery = ? AND stamp IS NULL")?,
                count("SELECT count(*) FROM recordings WHERE gallery = ?")?,
                count("SELECT count(*) FROM photos WHERE gallery = ? AND is_deleted")?,
            ])
        })
    }

    /// Deletes a gallery with its uploads, keys and captions, and the faces that no other gallery has.
    /// The gallery is closed first, and then deleted in steps that a full disk has room for.
    pub fn delete_gallery(&self, gallery: GalleryId) -> Result<()> {
        self.write_even_if_full(|db| {
            run(db, "DELETE FROM keys WHERE gallery = ?", [gallery])?;
            let sql = "UPDATE galleries SET is_served = 1, is_default = 0, folder = NULL, sample_size = NULL,
                       model = NULL, wanted_model = NULL WHERE id = ?";
            run(db, sql, [gallery])
        })?;
        for (table, key) in [("recordings", "id"), ("files", "name"), ("photos", "id")] {
            self.remove_selected(
                &format!("SELECT {key} FROM {table} WHERE gallery = ?"),
                [gallery],
                &format!("DELETE FROM {table} WHERE gallery = {gallery} AND {key} = ?"),
            )?;
        }
        self.write_even_if_full(|db| run(db, "DELETE FROM galleries WHERE id = ?", [gallery]))?;
        self.purge()
    }

    /// A change that has a running server look through the gallery's files. It may fail on a full disk.
    pub(crate) fn edit<T>(
        &self,
        gallery: GalleryId,
        change: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        self.write(|db| {
            let sql = "UPDATE galleries SET edits = edits + 1 WHERE id = ?";
            let deleted = RequestError::NotFound("the gallery has been deleted".into());
            ensure!(count_changed(db, sql, [gallery])? > 0, deleted);
            change(db)
        })
    }
}

fn rows(db: &Connection, filter: &str, params: impl Params) -> Result<Vec<GalleryRow>> {
    let sql = format!(
        "SELECT id, name, folder, sample_size, is_default, is_default OR NOT is_served, model,
                wanted_model, edits, chosen_model, can_roll_back, is_recording, is_served,
                (SELECT coalesce(max(number), 0) FROM edited_photos WHERE gallery = id)
         FROM galleries {filter}"
    );
    all(db, &sql, params, |row| {
        let folder: Option<String> = row.get(2)?;
        let folder = folder.map(|path| PhotoSource::Folder(path.into()));
        Ok(GalleryRow {
            id: row.get(0)?,
            name: row.get(1)?,
            source: folder.or(row.get::<_, Option<usize>>(3)?.map(PhotoSource::Sample)),
            is_default: row.get(4)?,
            is_live: row.get(5)?,
            model: row.get(6)?,
            wanted_model: row.get(7)?,
            edits: row.get(8)?,
            chosen_model: row.get(9)?,
            can_roll_back: row.get(10)?,
            is_recording: row.get(11)?,
            is_served: row.get(12)?,
            last_photo_edit: row.get(13)?,
        })
    })
}

fn is_taken(db: &Connection, name: &str) -> Result<bool> {
    Ok(maybe::<i64>(db, "SELECT id FROM galleries WHERE name = ?", [name])?.is_some())
}

fn is_valid_character(character: char) -> bool {
    !character.is_control() && !NOT_IN_NAMES.contains(character)
}

fn is_valid(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.chars().count())
        && name.chars().all(is_valid_character)
        && name == name.trim()
        && !name.eq_ignore_ascii_case(DEFAULT_NAME)
}

fn name_after(folder: &Path) -> String {
    let last = folder.file_name().unwrap_or_default().to_string_lossy();
    let fit = last.chars().filter(|&c| is_valid_character(c));
    let name: String = fit.take(LONGEST_NAME - 8).collect();
    if is_valid(&name) {
        name
    } else {
        "photos".into()
    }
}

fn as_text(folder: &Path) -> Result<&str> {
    let path = folder.display();
    let advice = || format!("the path {path} is not valid Unicode; rename the folder");
    folder.to_str().with_context(advice)
}
