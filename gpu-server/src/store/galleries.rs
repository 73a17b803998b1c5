use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, Params};

use super::{Refused, Store, all, faces, maybe, run};

/// Stands for the gallery of `serve PHOTOS`, whatever its own name.
pub const DEFAULT_NAME: &str = "default";
const LONGEST_NAME: usize = 64;
const NOT_IN_NAMES: &str = r#"/\?#%&<>"."#;

pub type GalleryId = i64;

/// Where a gallery's photos come from, besides uploads.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Folder(PathBuf),
    /// This many generated portraits.
    Sample(usize),
}

#[derive(Debug, Clone)]
pub struct GalleryRow {
    pub id: GalleryId,
    pub name: String,
    pub source: Option<Source>,
    pub is_default: bool,
    /// False for a folder that was once served as PHOTOS, and now is not.
    pub is_live: bool,
    /// The one that has been through all its photos.
    pub model: Option<String>,
    pub wanted_model: Option<String>,
    pub chosen_model: Option<String>,
    pub can_roll_back: bool,
    pub is_recording: bool,
    pub edits: i64,
}

impl GalleryRow {
    pub fn folder(&self) -> Option<&Path> {
        match &self.source {
            Some(Source::Folder(folder)) => Some(folder),
            _ => None,
        }
    }

    /// The one that answers its searches.
    pub fn answering_model(&self) -> Option<&str> {
        self.model.as_deref().or(self.wanted_model.as_deref())
    }
}

impl Store {
    pub fn galleries(&self) -> Result<Vec<GalleryRow>> {
        self.read(|db| rows(db, "ORDER BY is_default DESC, is_served, name", []))
    }

    pub fn gallery(&self, name: &str) -> Result<GalleryRow> {
        let filter = "WHERE name = ?1 OR is_default AND ?1 = ?2";
        let found = self
            .read(|db| rows(db, filter, [name, DEFAULT_NAME]))?
            .pop();
        Ok(found.ok_or_else(|| Refused::Missing(format!("there is no gallery named {name:?}")))?)
    }

    pub fn create_gallery(&self, name: &str, folder: Option<&Path>) -> Result<GalleryRow> {
        ensure!(
            is_fit(name),
            Refused::Invalid(format!(
                "a gallery's name has 1 to {LONGEST_NAME} characters, none of {NOT_IN_NAMES} and no space at its ends, and is not {DEFAULT_NAME:?}"
            ))
        );
        let folder = folder.map(as_text).transpose()?;
        self.write(|db| {
            ensure!(
                !is_taken(db, name)?,
                Refused::Conflict(format!("a gallery named {name:?} exists already"))
            );
            run(
                db,
                "INSERT INTO galleries (name, folder) VALUES (?, ?)",
                (name, folder),
            )
        })?;
        self.gallery(name)
    }

    /// Makes the gallery of this source the default, and any earlier default dormant.
    pub fn serve_gallery(&self, source: &Source) -> Result<GalleryRow> {
        let (folder, size, name) = match source {
            Source::Folder(folder) => (Some(as_text(folder)?), None, name_after(folder)),
            Source::Sample(size) => (None, Some(*size), "sample".into()),
        };
        self.write(|db| {
            let same = "SELECT id FROM galleries WHERE is_served AND folder IS ?";
            let id = match maybe(db, same, [folder])? {
                Some(id) => id,
                None => {
                    let mut free = name.clone();
                    for number in 2.. {
                        if !is_taken(db, &free)? {
                            break;
                        }
                        free = format!("{name}-{number}");
                    }
                    run(
                        db,
                        "INSERT INTO galleries (name, folder, is_served) VALUES (?, ?, 1)",
                        (free, folder),
                    )?;
                    db.last_insert_rowid()
                }
            };
            // These write nothing at a plain restart, which a full disk therefore allows.
            run(
                db,
                "UPDATE galleries SET is_default = id = ?1 WHERE is_default != (id = ?1)",
                [id],
            )?;
            run(
                db,
                "UPDATE galleries SET sample_size = ?2 WHERE id = ?1 AND sample_size IS NOT ?2",
                (id, size),
            )
        })?;
        self.gallery(DEFAULT_NAME)
    }

    /// For photos that have moved. Captions, deletions and keys stay.
    pub fn move_gallery(&self, gallery: &GalleryRow, folder: &Path) -> Result<()> {
        ensure!(
            gallery.folder().is_some(),
            Refused::Invalid(format!("{:?} has no folder", gallery.name))
        );
        let folder = as_text(folder)?;
        self.edit(gallery.id, |db| {
            let twin = "SELECT name FROM galleries WHERE is_served AND folder = ?1 AND id != ?2
                        AND (SELECT is_served FROM galleries WHERE id = ?2)";
            if let Some(twin) = maybe::<String>(db, twin, (folder, gallery.id))? {
                bail!(Refused::Conflict(format!(
                    "the gallery {twin:?} has that folder; delete it first"
                )));
            }
            run(
                db,
                "UPDATE galleries SET folder = ? WHERE id = ?",
                (folder, gallery.id),
            )
            .map(drop)
        })
    }

    /// With its uploads, keys and captions, and the faces that no other gallery has.
    pub fn delete_gallery(&self, gallery: GalleryId) -> Result<()> {
        self.write(|db| {
            run(db, "DELETE FROM galleries WHERE id = ?", [gallery])?;
            faces::drop_unused(db, None)
        })?;
        self.settle()
    }

    /// A change by an administrator, which a running server must notice.
    pub(super) fn edit<T>(
        &self,
        gallery: GalleryId,
        change: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        self.write(|db| {
            let found = run(
                db,
                "UPDATE galleries SET edits = edits + 1 WHERE id = ?",
                [gallery],
            )?;
            ensure!(
                found > 0,
                Refused::Missing("the gallery has been deleted".into())
            );
            change(db)
        })
    }
}

fn rows(db: &Connection, filter: &str, params: impl Params) -> Result<Vec<GalleryRow>> {
    let sql = format!(
        "SELECT id, name, folder, sample_size, is_default, is_default OR NOT is_served, model,
                wanted_model, edits, chosen_model, can_roll_back, is_recording FROM galleries {filter}"
    );
    all(db, &sql, params, |row| {
        let folder = row
            .get::<_, Option<String>>(2)?
            .map(|path| Source::Folder(path.into()));
        Ok(GalleryRow {
            id: row.get(0)?,
            name: row.get(1)?,
            source: folder.or(row.get::<_, Option<usize>>(3)?.map(Source::Sample)),
            is_default: row.get(4)?,
            is_live: row.get(5)?,
            model: row.get(6)?,
            wanted_model: row.get(7)?,
            edits: row.get(8)?,
            chosen_model: row.get(9)?,
            can_roll_back: row.get(10)?,
            is_recording: row.get(11)?,
        })
    })
}

fn is_taken(db: &Connection, name: &str) -> Result<bool> {
    Ok(maybe::<i64>(db, "SELECT id FROM galleries WHERE name = ?", [name])?.is_some())
}

fn is_fit_character(character: char) -> bool {
    !character.is_control() && !NOT_IN_NAMES.contains(character)
}

fn is_fit(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.chars().count())
        && name.chars().all(is_fit_character)
        && name == name.trim()
        && !name.eq_ignore_ascii_case(DEFAULT_NAME)
}

fn name_after(folder: &Path) -> String {
    let last = folder.file_name().unwrap_or_default().to_string_lossy();
    let name: String = last
        .chars()
        .filter(|&c| is_fit_character(c))
        .take(LONGEST_NAME - 8)
        .collect();
    if is_fit(&name) { name } else { "photos".into() }
}

fn as_text(folder: &Path) -> Result<&str> {
    let advice = || {
        format!(
            "the path {} is not valid Unicode; rename the folder",
            folder.display()
        )
    };
    folder.to_str().with_context(advice)
}
