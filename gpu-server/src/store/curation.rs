//! What an administrator sees of a gallery's photos, and does to them.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::faces::{self, SHOWN};
use super::{GalleryId, GalleryRow, Refused, Store, all, maybe, one, run};
use crate::photo;

pub const MAX_UPLOAD_BYTES: usize = 128 << 20;
const LONGEST_NAME: usize = 1024;
const LONGEST_CAPTION: usize = 500;
/// Where a gallery has files of its own, uploads are named below this, where no scan looks.
const UPLOADS: &str = ".uploads/";

#[derive(Serialize, ToSchema)]
pub struct Added {
    /// It differs from the name that was asked for if another photo had that.
    pub photo: String,
    /// Whether the gallery had these very bytes already.
    pub duplicate: bool,
}

#[derive(Serialize, ToSchema)]
pub struct ListedPhoto {
    pub photo: String,
    pub caption: Option<String>,
    /// None until it is indexed, or if all were removed.
    pub faces: Vec<ListedFace>,
    pub removed_faces: usize,
}

#[derive(Serialize, ToSchema)]
pub struct ListedFace {
    pub face: usize,
    pub thumbnail: String,
}

#[derive(Serialize, ToSchema)]
pub struct SkippedFile {
    pub file: String,
    pub reason: String,
}

impl Store {
    /// Those whose name or caption holds `words`, in order of name.
    pub fn list_photos(
        &self,
        gallery: &GalleryRow,
        words: &str,
        skip: usize,
        most: usize,
    ) -> Result<Vec<ListedPhoto>> {
        let sql = format!(
            "SELECT name, content, caption,
                    (SELECT count(*) FROM wrong_faces WHERE gallery = ?1 AND content = shown.content)
             FROM ({SHOWN}) AS shown WHERE instr(lower(name || ' ' || coalesce(caption, '')), lower(?2))
             ORDER BY name LIMIT ?3 OFFSET ?4"
        );
        let model = gallery.answering_model().unwrap_or_default();
        let [most, skip] = [most, skip].map(|count| count.min(u32::MAX as usize));
        self.read(|db| {
            let listed = |(photo, content, caption, removed_faces): (_, String, _, _)| {
                let faces = faces::of_photo(db, gallery.id, &content, model)?.into_iter();
                let faces = faces.map(|(face, _)| ListedFace {
                    face: face.number.into(),
                    thumbnail: face.thumbnail.url(),
                });
                Ok(ListedPhoto {
                    photo,
                    caption,
                    faces: faces.collect(),
                    removed_faces,
                })
            };
            let rows = all(db, &sql, (gallery.id, words, most, skip), |row| {
                row.try_into()
            })?;
            rows.into_iter().map(listed).collect()
        })
    }

    pub fn count_photos(&self, gallery: GalleryId) -> Result<usize> {
        self.read(|db| {
            one(
                db,
                "SELECT count(DISTINCT content) FROM photos WHERE gallery = ?",
                [gallery],
            )
        })
    }

    pub fn skipped_files(&self, gallery: GalleryId) -> Result<Vec<SkippedFile>> {
        let sql = "SELECT name, problem FROM files WHERE gallery = ? AND problem IS NOT NULL ORDER BY name";
        self.read(|db| {
            all(db, sql, [gallery], |row| {
                Ok(SkippedFile {
                    file: row.get(0)?,
                    reason: row.get(1)?,
                })
            })
        })
    }

    /// The folder's files that are kept out.
    pub fn deleted_photos(&self, gallery: GalleryId) -> Result<Vec<String>> {
        let sql = "SELECT name FROM deleted WHERE gallery = ? ORDER BY name";
        self.read(|db| all(db, sql, [gallery], |row| row.get(0)))
    }

    /// Keeps the file whole, so that it can be framed and embedded again. It replaces no other.
    pub fn add_photo(&self, gallery: &GalleryRow, name: &str, file: &[u8]) -> Result<Added> {
        let is_fit = name.len() <= LONGEST_NAME
            && !name.trim().is_empty()
            && !name.contains(char::is_control);
        let unfit =
            format!("a photo's name has 1 to {LONGEST_NAME} bytes, and no control characters");
        ensure!(is_fit, Refused::Invalid(unfit));
        let too_large = format!(
            "it is over {} MiB; put it in a gallery's folder instead",
            MAX_UPLOAD_BYTES >> 20
        );
        ensure!(file.len() <= MAX_UPLOAD_BYTES, Refused::Invalid(too_large));
        photo::decode_photo(file, 16).map_err(|error| Refused::Invalid(format!("{error:#}")))?;
        let content = photo::content_hash(file);
        let name = format!(
            "{}{name}",
            if gallery.source.is_some() {
                UPLOADS
            } else {
                ""
            }
        );
        self.edit(gallery.id, |db| {
            let copy = "SELECT name FROM photos WHERE gallery = ? AND content = ? ORDER BY name";
            run(
                db,
                "DELETE FROM deleted WHERE gallery = ? AND content = ?",
                (gallery.id, &content),
            )?;
            if let Some(photo) = maybe(db, copy, (gallery.id, &content))? {
                return Ok(Added {
                    photo,
                    duplicate: true,
                });
            }
            let photo = free_name(db, gallery.id, &name)?;
            run(
                db,
                "INSERT OR IGNORE INTO uploads (content, bytes) VALUES (?, ?)",
                (&content, file),
            )?;
            run(
                db,
                "INSERT INTO files (gallery, name, content) VALUES (?, ?, ?)",
                (gallery.id, &photo, &content),
            )?;
            Ok(Added {
                photo,
                duplicate: false,
            })
        })
    }

    pub fn upload(&self, content: &str) -> Result<Option<Vec<u8>>> {
        self.read(|db| maybe(db, "SELECT bytes FROM uploads WHERE content = ?", [content]))
    }

    /// An empty caption takes it away.
    pub fn set_caption(&self, gallery: GalleryId, photo: &str, caption: &str) -> Result<()> {
        let too_long = Refused::Invalid(format!(
            "a caption has at most {LONGEST_CAPTION} characters"
        ));
        ensure!(caption.chars().count() <= LONGEST_CAPTION, too_long);
        self.edit(gallery, |db| {
            let content = content_of(db, gallery, photo)?;
            run(db, "DELETE FROM captions WHERE gallery = ? AND content = ?", (gallery, &content))?;
            let sql = "INSERT INTO captions (gallery, content, name, caption) SELECT ?1, ?2, ?3, ?4 WHERE ?4 != ''";
            run(db, sql, (gallery, content, photo, caption.trim())).map(drop)
        })
    }

    pub fn remove_face(&self, gallery: &GalleryRow, photo: &str, face: usize) -> Result<()> {
        self.edit(gallery.id, |db| {
            let sql = "INSERT OR REPLACE INTO wrong_faces (gallery, content, framing, number)
                       SELECT ?1, content, framing, number FROM faces JOIN models ON models.id = model
                       WHERE content = ?2 AND model = ?3 AND number = ?4";
            let content = content_of(db, gallery.id, photo)?;
            let found = run(db, sql, (gallery.id, content, gallery.answering_model(), face.min(u16::MAX.into())))?;
            ensure!(found > 0, Refused::Missing(format!("{photo:?} has no face {face}")));
            Ok(())
        })
    }

    /// With its copies and the drawings that were recorded of it. An upload is gone for good. A folder's file is left there, and kept out.
    pub fn delete_photo(&self, gallery: GalleryId, photo: &str) -> Result<()> {
        self.edit(gallery, |db| {
            let content = content_of(db, gallery, photo)?;
            for sql in [
                "INSERT OR REPLACE INTO deleted (gallery, name, content) SELECT gallery, name, content FROM files
                 WHERE gallery = ? AND content = ? AND stamp IS NOT NULL",
                "DELETE FROM files WHERE gallery = ? AND content = ? AND stamp IS NULL",
                "DELETE FROM captions WHERE gallery = ? AND content = ?",
                "DELETE FROM wrong_faces WHERE gallery = ? AND content = ?",
                "DELETE FROM recordings WHERE gallery = ? AND content = ?",
            ] {
                run(db, sql, (gallery, &content))?;
            }
            super::jobs::forget_inputs(db, gallery)?;
            faces::drop_unused(db, Some(&content))
        })?;
        self.settle()
    }

    /// Brings back a folder's photo that was deleted, or the faces that were removed from one.
    pub fn restore_photo(&self, gallery: GalleryId, photo: &str) -> Result<()> {
        self.edit(gallery, |db| {
            let deleted = "DELETE FROM deleted WHERE gallery = ?1
                           AND content IN (SELECT content FROM deleted WHERE gallery = ?1 AND name = ?2)";
            let wrong = "DELETE FROM wrong_faces WHERE gallery = ?1
                         AND content IN (SELECT content FROM files WHERE gallery = ?1 AND name = ?2)";
            let restored = run(db, deleted, (gallery, photo))? + run(db, wrong, (gallery, photo))?;
            ensure!(restored > 0, Refused::Missing(format!("nothing of {photo:?} can be restored")));
            Ok(())
        })
    }
}

pub(super) fn content_of(db: &Connection, gallery: GalleryId, photo: &str) -> Result<String> {
    let content = maybe(
        db,
        "SELECT content FROM files WHERE gallery = ? AND name = ? AND content IS NOT NULL",
        (gallery, photo),
    )?;
    Ok(content.ok_or_else(|| Refused::Missing(format!("the gallery has no photo {photo:?}")))?)
}

fn free_name(db: &Connection, gallery: GalleryId, wanted: &str) -> Result<String> {
    let dot = wanted
        .rfind('.')
        .filter(|&dot| dot > 0 && !wanted[dot..].contains('/'));
    let (stem, extension) = wanted.split_at(dot.unwrap_or(wanted.len()));
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while maybe::<i32>(
        db,
        "SELECT 1 FROM files WHERE gallery = ? AND name = ?",
        (gallery, &name),
    )?
    .is_some()
    {
        number += 1;
        name = format!("{stem} ({number}){extension}");
    }
    Ok(name)
}
