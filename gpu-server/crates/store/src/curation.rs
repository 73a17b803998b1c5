//! What an administrator sees of a gallery's photos, and does to them.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::Serialize;
use sketchless_core::ids::content_hash;
use sketchless_core::search::ShownPhoto;
use utoipa::ToSchema;

use crate::database::{Refused, Store};
use crate::edits::note_edit;
use crate::faces::{KEPT, shown_photo};
use crate::galleries::{GalleryId, GalleryRow};
use crate::identity::{Identifier, photo_named};
use crate::sql::{PhotoKey, all, maybe, one, run};
use crate::{identity, jobs, removed_faces};

pub const ERASED: &str = "the person in it has been erased";
const LONGEST_NAME: usize = 1024;
const LONGEST_CAPTION: usize = 500;
/// Where a gallery has files of its own, uploads are named below this, where no scan looks.
const UPLOADS: &str = ".uploads/";

#[derive(Serialize, ToSchema)]
pub struct AddedPhoto {
    /// It differs from the name that was asked for if another photo had that.
    pub photo: String,
    /// Whether the gallery had these very bytes already.
    pub duplicate: bool,
}

pub struct PhotoRow {
    /// It has no faces until it is indexed, or if all were removed.
    pub photo: ShownPhoto,
    pub restorable_faces: usize,
}

impl Store {
    /// Those whose name or caption holds `words`, in order of name.
    pub fn list_photos(
        &self,
        gallery: &GalleryRow,
        words: &str,
        skip: usize,
        most: usize,
    ) -> Result<Vec<PhotoRow>> {
        let sql = format!(
            "SELECT photo, name, content, caption,
                    (SELECT count(*) FROM removed_faces JOIN models USING (framing) WHERE photo = listed.photo
                     AND content = listed.content AND models.id = ?2 AND NOT is_erased)
             FROM ({KEPT}) AS listed WHERE NOT lacks_face AND instr(lower(name || ' ' || coalesce(caption, '')), lower(?3))
             ORDER BY name LIMIT ?4 OFFSET ?5"
        );
        let model = gallery.answering_model().unwrap_or_default();
        let [most, skip] = [most, skip].map(|count| count.min(u32::MAX as usize));
        self.read(|db| {
            let listed = |(id, name, content, caption, restorable_faces)| {
                let photo = shown_photo(db, gallery.id, model, (id, name, content, caption))?;
                Ok(PhotoRow {
                    photo,
                    restorable_faces,
                })
            };
            let rows = all(db, &sql, (gallery.id, model, words, most, skip), |row| {
                row.try_into()
            })?;
            rows.into_iter().map(listed).collect()
        })
    }

    /// Those that are shown, and those that are left out for lack of a face.
    pub fn count_photos(&self, gallery: GalleryId) -> Result<(usize, usize)> {
        let sql = format!(
            "SELECT count(*) FILTER (WHERE NOT lacks_face), count(*) FILTER (WHERE lacks_face) FROM ({KEPT})"
        );
        self.read(|db| {
            let model = "SELECT coalesce(model, wanted_model) FROM galleries WHERE id = ?";
            let model: Option<Option<String>> = maybe(db, model, [gallery])?;
            Ok(db
                .prepare_cached(&sql)?
                .query_row((gallery, model.flatten()), |row| row.try_into())?)
        })
    }

    /// Keeps the file whole, so that it can be framed and embedded again. It replaces no other.
    pub fn add_photo(&self, gallery: &GalleryRow, name: &str, file: &[u8]) -> Result<AddedPhoto> {
        let is_fit = name.len() <= LONGEST_NAME
            && !name.trim().is_empty()
            && !name.contains(char::is_control);
        let unfit =
            format!("a photo's name has 1 to {LONGEST_NAME} bytes, and no control characters");
        ensure!(is_fit, Refused::Invalid(unfit));
        let erased = || Refused::Conflict(ERASED.into());
        let content = content_hash(file);
        let name = format!(
            "{}{name}",
            if gallery.source.is_some() {
                UPLOADS
            } else {
                ""
            }
        );
        self.edit(gallery.id, |db| {
            let copy =
                "SELECT name FROM photo_files WHERE gallery = ? AND content = ? ORDER BY name";
            let bring_back = || {
                let photo = identity::photo_with(db, gallery.id, &content)?;
                let is_erased = maybe(db, "SELECT is_erased FROM photos WHERE id = ?", [photo])?;
                ensure!(is_erased != Some(true), erased());
                run(db, "UPDATE photos SET is_deleted = 0 WHERE id = ?", [photo])?;
                photo.map_or(Ok(()), |photo| note_edit(db, photo))
            };
            bring_back()?;
            if let Some(photo) = maybe(db, copy, (gallery.id, &content))? {
                return Ok(AddedPhoto {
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
            Identifier::new(db, gallery.id).identify(&photo, &content, None)?;
            bring_back()?;
            Ok(AddedPhoto {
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
        self.write_even_if_full(|db| {
            let photo = photo_named(db, gallery, photo)?;
            let sql = "UPDATE photos SET caption = nullif(?, '') WHERE id = ?";
            run(db, sql, (caption.trim(), photo))?;
            note_edit(db, photo)
        })?;
        self.checkpoint_after_deleting()
    }

    /// Its crop leaves the disk, unless another gallery shows it.
    pub fn remove_face(&self, gallery: &GalleryRow, name: &str, face: usize) -> Result<()> {
        let contents = self.write_even_if_full(|db| {
            let photo = photo_named(db, gallery.id, name)?;
            note_edit(db, photo)?;
            let sql = "SELECT content, framing FROM version_faces WHERE photo = ? AND model = ? AND number = ?";
            let wanted = (photo, gallery.answering_model(), face.min(u16::MAX.into()));
            let found: Vec<(String, String)> = all(db, sql, wanted, |row| row.try_into())?;
            ensure!(!found.is_empty(), Refused::Missing(format!("{name:?} has no face {face}")));
            for (content, framing) in found {
                removed_faces::remove_face(db, photo, &content, &framing, face, false)?;
            }
            jobs::forget_inputs(db, gallery.id)?;
            contents_of(db, photo)
        })?;
        self.purge_contents(&contents)
    }

    /// With its copies. An upload is gone for good. A folder's file is left there and kept out, and
    /// keeps its caption. Gives the number of recorded drawings that went with it.
    pub fn delete_photo(&self, gallery: GalleryId, name: &str) -> Result<usize> {
        let photo = self.read(|db| photo_named(db, gallery, name))?;
        let sql = "SELECT id FROM recordings WHERE photo_id = ?";
        let recordings: Vec<i64> = self.read(|db| all(db, sql, [photo], |row| row.get(0)))?;
        self.remove_recordings(&recordings)?;
        let contents = self.write_even_if_full(|db| delete(db, gallery, photo))?;
        self.purge_contents(&contents).map(|()| recordings.len())
    }

    /// Brings back a deleted photo, includes one that has no face, or else brings back its removed faces.
    pub fn restore_photo(&self, gallery: GalleryId, name: &str) -> Result<()> {
        self.edit(gallery, |db| {
            let photo = photo_named(db, gallery, name)?;
            note_edit(db, photo)?;
            for sql in [
                "UPDATE photos SET is_deleted = 0, is_erased = 0, taken_for = NULL WHERE id = ?1 AND is_deleted",
                "UPDATE photos SET is_included = 1 WHERE id = ?1 AND NOT is_included
                 AND EXISTS (SELECT 1 FROM version_faces WHERE photo = ?1 AND is_faceless)",
                "DELETE FROM removed_faces WHERE photo = ?1 AND NOT is_erased",
            ] {
                if run(db, sql, [photo])? > 0 {
                    return Ok(());
                }
            }
            Err(Refused::Missing(format!("nothing of {name:?} can be restored")).into())
        })
    }
}

pub(crate) fn contents_of(db: &Connection, photo: PhotoKey) -> Result<Vec<String>> {
    all(
        db,
        "SELECT content FROM versions WHERE photo = ?",
        [photo],
        |row| row.get(0),
    )
}

/// Gives the contents to purge.
pub(crate) fn delete(db: &Connection, gallery: GalleryId, photo: PhotoKey) -> Result<Vec<String>> {
    note_edit(db, photo)?;
    jobs::forget_inputs(db, gallery)?;
    let contents = contents_of(db, photo)?;
    let its_files = "+gallery = ?1 AND content IN (SELECT content FROM versions WHERE photo = ?2)";
    let uploads = run(
        db,
        &format!("DELETE FROM files WHERE {its_files} AND stamp IS NULL"),
        (gallery, photo),
    )?;
    let others: usize = one(
        db,
        &format!("SELECT count(*) FROM files WHERE {its_files}"),
        (gallery, photo),
    )?;
    run(db, "DELETE FROM recordings WHERE photo_id = ?", [photo])?;
    let is_erased: bool = one(db, "SELECT is_erased FROM photos WHERE id = ?", [photo])?;
    let sql = match (uploads, others) {
        (1.., 0) if !is_erased => "DELETE FROM photos WHERE id = ?",
        (_, 0) => "UPDATE photos SET is_deleted = 1, name = '', caption = NULL WHERE id = ?",
        _ => "UPDATE photos SET is_deleted = 1, taken_for = NULL WHERE id = ?",
    };
    run(db, sql, [photo]).map(|_| contents)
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
