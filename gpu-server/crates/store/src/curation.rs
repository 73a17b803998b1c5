//! What an administrator sees of a gallery's photos, and does to them.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::Serialize;
use sketchless_core::ids::content_hash;
use sketchless_core::search::ShownPhoto;
use utoipa::ToSchema;

use crate::database::{RequestError, Store};
use crate::edits::note_edit;
use crate::faces::{UNDELETED, shown_photo};
use crate::galleries::{GalleryId, GalleryRow};
use crate::identity::{PhotoMatcher, photo_named};
use crate::sql::{PhotoKey, column, count_changed, maybe, one, run, tuples};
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
    /// The photo has no faces until it is indexed, or if all were removed.
    pub photo: ShownPhoto,
    pub restorable_faces: usize,
}

impl Store {
    /// The photos whose name or caption holds `words`, in order of name.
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
             FROM ({UNDELETED}) AS listed WHERE NOT lacks_face AND instr(lower(name || ' ' || coalesce(caption, '')), lower(?3))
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
            let rows = tuples(db, &sql, (gallery.id, model, words, most, skip))?;
            rows.into_iter().map(listed).collect()
        })
    }

    /// Counts the photos that are shown, and the photos that are left out for lack of a face.
    pub fn count_photos(&self, gallery: GalleryId) -> Result<(usize, usize)> {
        let sql = format!(
            "SELECT count(*) FILTER (WHERE NOT lacks_face), count(*) FILTER (WHERE lacks_face) FROM ({UNDELETED})"
        );
        self.read(|db| {
            let model = "SELECT coalesce(model, wanted_model) FROM galleries WHERE id = ?";
            let model: Option<Option<String>> = maybe(db, model, [gallery])?;
            Ok(tuples(db, &sql, (gallery, model.flatten()))?.remove(0))
        })
    }

    /// Stores the whole file, so that it can be framed and embedded again. No other file is replaced.
    pub fn add_photo(&self, gallery: &GalleryRow, name: &str, file: &[u8]) -> Result<AddedPhoto> {
        let is_valid = name.len() <= LONGEST_NAME
            && !name.trim().is_empty()
            && !name.contains(char::is_control);
        let unfit =
            format!("a photo's name has 1 to {LONGEST_NAME} bytes, and no control characters");
        ensure!(is_valid, RequestError::Invalid(unfit));
        let content = content_hash(file);
        let prefix = gallery.source.as_ref().map_or("", |_| UPLOADS);
        let name = format!("{prefix}{name}");
        self.edit(gallery.id, |db| {
            let copy =
                "SELECT name FROM photo_files WHERE gallery = ? AND content = ? ORDER BY name";
            let bring_back = || {
                let photo = identity::photo_with(db, gallery.id, &content)?;
                let is_erased = maybe(db, "SELECT is_erased FROM photos WHERE id = ?", [photo])?;
                ensure!(
                    is_erased != Some(true),
                    RequestError::Conflict(ERASED.into())
                );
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
            let sql = "INSERT OR IGNORE INTO uploads (content, bytes) VALUES (?, ?)";
            run(db, sql, (&content, file))?;
            let sql = "INSERT INTO files (gallery, name, content) VALUES (?, ?, ?)";
            run(db, sql, (gallery.id, &photo, &content))?;
            PhotoMatcher::new(db, gallery.id).identify(&photo, &content, None)?;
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
        let too_long = format!("a caption has at most {LONGEST_CAPTION} characters");
        let fits = caption.chars().count() <= LONGEST_CAPTION;
        ensure!(fits, RequestError::Invalid(too_long));
        self.write_even_if_full(|db| {
            let photo = photo_named(db, gallery, photo)?;
            let sql = "UPDATE photos SET caption = nullif(?, '') WHERE id = ?";
            run(db, sql, (caption.trim(), photo))?;
            note_edit(db, photo)
        })?;
        self.checkpoint_after_deleting()
    }

    /// Takes a face out of the search. Its crop leaves the disk, unless another gallery shows it.
    pub fn remove_face(&self, gallery: &GalleryRow, name: &str, face: usize) -> Result<()> {
        let contents = self.write_even_if_full(|db| {
            let photo = photo_named(db, gallery.id, name)?;
            note_edit(db, photo)?;
            let sql = "SELECT content, framing FROM version_faces WHERE photo = ? AND model = ? AND number = ?";
            let wanted = (photo, gallery.answering_model(), face.min(u16::MAX.into()));
            let found: Vec<(String, String)> = tuples(db, sql, wanted)?;
            ensure!(!found.is_empty(), RequestError::NotFound(format!("{name:?} has no face {face}")));
            for (content, framing) in found {
                removed_faces::remove_face(db, photo, &content, &framing, face, false)?;
            }
            jobs::reset_inputs(db, gallery.id)?;
            contents_of(db, photo)
        })?;
        self.purge_contents(&contents)
    }

    /// Deletes a photo and its copies, and returns how many recorded drawings went too. An upload is
    /// gone for good. A folder's file stays in the folder, is hidden, and keeps its caption.
    pub fn delete_photo(&self, gallery: GalleryId, name: &str) -> Result<usize> {
        let photo = self.read(|db| photo_named(db, gallery, name))?;
        let sql = "SELECT id FROM recordings WHERE photo_id = ?";
        let recordings: Vec<i64> = self.read(|db| column(db, sql, [photo]))?;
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
                if count_changed(db, sql, [photo])? > 0 {
                    return Ok(());
                }
            }
            Err(RequestError::NotFound(format!("nothing of {name:?} can be restored")).into())
        })
    }
}

pub(crate) fn contents_of(db: &Connection, photo: PhotoKey) -> Result<Vec<String>> {
    column(db, "SELECT content FROM versions WHERE photo = ?", [photo])
}

/// Returns the content hashes that the caller must purge.
pub(crate) fn delete(db: &Connection, gallery: GalleryId, photo: PhotoKey) -> Result<Vec<String>> {
    note_edit(db, photo)?;
    jobs::reset_inputs(db, gallery)?;
    let contents = contents_of(db, photo)?;
    let its_files = "+gallery = ?1 AND content IN (SELECT content FROM versions WHERE photo = ?2)";
    let sql = format!("DELETE FROM files WHERE {its_files} AND stamp IS NULL");
    let uploads = count_changed(db, &sql, (gallery, photo))?;
    let sql = format!("SELECT count(*) FROM files WHERE {its_files}");
    let others: usize = one(db, &sql, (gallery, photo))?;
    run(db, "DELETE FROM recordings WHERE photo_id = ?", [photo])?;
    let is_erased: bool = one(db, "SELECT is_erased FROM photos WHERE id = ?", [photo])?;
    let sql = match (uploads, others) {
        (1.., 0) if !is_erased => "DELETE FROM photos WHERE id = ?",
        (_, 0) => "UPDATE photos SET is_deleted = 1, name = '', caption = NULL WHERE id = ?",
        _ => "UPDATE photos SET is_deleted = 1, taken_for = NULL WHERE id = ?",
    };
    run(db, sql, [photo]).map(|()| contents)
}

fn free_name(db: &Connection, gallery: GalleryId, wanted: &str) -> Result<String> {
    let begins_extension = |&dot: &usize| dot > 0 && !wanted[dot..].contains('/');
    let dot = wanted.rfind('.').filter(begins_extension);
    let (stem, extension) = wanted.split_at(dot.unwrap_or(wanted.len()));
    let (mut name, mut number) = (wanted.to_owned(), 1);
    let is_taken = "SELECT EXISTS (SELECT 1 FROM files WHERE gallery = ? AND name = ?)";
    while one(db, is_taken, (gallery, &name))? {
        number += 1;
        name = format!("{stem} ({number}){extension}");
    }
    Ok(name)
}
