//! Erasing one person's faces from every gallery, with a receipt.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::Serialize;
use utoipa::ToSchema;

use super::faces::{KEPT, floats};
use super::galleries::count_edit;
use super::identity::photo_named;
use super::removed_faces::remove_face;
use super::{GalleryId, GalleryRow, Refused, Store, all, curation, jobs, one, run};
use crate::gallery::{PhotoId, ThumbnailId};
use crate::terminal::counted;

/// A face whose crop is in the store, whether or not it is shown.
pub struct StoredFace {
    pub photo: PhotoId,
    pub name: String,
    pub caption: Option<String>,
    pub number: usize,
    pub thumbnail: ThumbnailId,
    pub embedding: Vec<f32>,
}

#[derive(Serialize, ToSchema)]
pub struct Receipt {
    /// False for a preview, which changes nothing.
    pub erased: bool,
    /// In UTC.
    pub day: String,
    /// What goes, as sentences.
    pub went: Vec<String>,
    /// What is out of the server's reach, and has to be dealt with by hand.
    pub remains: Vec<String>,
}

/// One photo of one gallery that has some of the faces.
struct Target {
    gallery: GalleryId,
    gallery_name: String,
    photo: PhotoId,
    name: String,
    caption: Option<String>,
    /// Each as a content, a framing and a number.
    faces: Vec<(String, String, usize)>,
    /// Whether nobody else is in it.
    is_whole: bool,
    recordings: Vec<i64>,
}

impl Store {
    pub fn photo_id(&self, gallery: GalleryId, name: &str) -> Result<PhotoId> {
        self.read(|db| photo_named(db, gallery, name))
    }

    pub fn for_each_face(
        &self,
        gallery: &GalleryRow,
        mut visit: impl FnMut(StoredFace),
    ) -> Result<()> {
        let sql = format!(
            "SELECT kept.photo, name, caption, number, thumbnail, embedding
             FROM ({KEPT}) AS kept JOIN faces USING (content) WHERE model = ?2 AND thumbnail != ''"
        );
        self.read(|db| {
            let visited = all(db, &sql, (gallery.id, gallery.answering_model()), |row| {
                visit(StoredFace {
                    photo: row.get(0)?,
                    name: row.get(1)?,
                    caption: row.get(2)?,
                    number: row.get(3)?,
                    thumbnail: row.get_ref(4)?.as_str()?.parse().unwrap_or_default(),
                    embedding: floats(row.get_ref(5)?.as_blob()?),
                });
                Ok(())
            });
            visited.map(drop)
        })
    }

    /// Takes these crops out of every gallery that has them. A photo of nobody else is deleted.
    pub fn erase(&self, faces: &[ThumbnailId], is_preview: bool) -> Result<Receipt> {
        ensure!(
            !faces.is_empty(),
            Refused::Invalid("name at least one face to erase".into())
        );
        let (targets, mut receipt) = self.read(|db| {
            let targets = targets(db, faces)?;
            receipt(db, &targets).map(|receipt| (targets, receipt))
        })?;
        if is_preview {
            return Ok(receipt);
        }
        let mut contents = Vec::new();
        for target in &targets {
            self.remove_recordings(&target.recordings)?;
            contents.extend(self.write_even_if_full(|db| erase(db, target))?);
        }
        self.purge_contents(&contents)?;
        receipt.erased = true;
        Ok(receipt)
    }
}

fn targets(db: &Connection, faces: &[ThumbnailId]) -> Result<Vec<Target>> {
    let mut targets = Vec::<Target>::new();
    for face in faces {
        let sql = "SELECT DISTINCT galleries.id, galleries.name, photo, photos.name, caption, content, framing, number
                   FROM version_faces JOIN photos ON photos.id = photo JOIN galleries ON galleries.id = photos.gallery
                   WHERE thumbnail = ? ORDER BY 2, 4";
        let places = all(db, sql, [face.to_string()], |row| row.try_into())?;
        let gone = format!("no gallery has the face {face} now; look for the look-alikes again");
        ensure!(!places.is_empty(), Refused::Missing(gone));
        for (gallery, gallery_name, photo, name, caption, content, framing, number) in places {
            let place = (content, framing, number);
            match targets.iter_mut().find(|target| target.photo == photo) {
                Some(target) => target.faces.push(place),
                None => targets.push(Target {
                    gallery,
                    gallery_name,
                    photo,
                    name,
                    caption,
                    faces: vec![place],
                    is_whole: false,
                    recordings: Vec::new(),
                }),
            }
        }
    }
    for target in &mut targets {
        let sql = "SELECT thumbnail FROM version_faces WHERE photo = ? AND framing = ? AND NOT is_removed";
        let mut others: Vec<String> = all(db, sql, (target.photo, &target.faces[0].1), |row| {
            row.get(0)
        })?;
        others.retain(|other| faces.iter().all(|face| face.to_string() != *other));
        target.is_whole = others.is_empty();
        // A drawing stays only if it is known to be of one of the others.
        let sql = "SELECT id, portrait FROM recordings WHERE photo_id = ?";
        let recordings = all(db, sql, [target.photo], |row| {
            let portrait = ThumbnailId::of(row.get_ref(1)?.as_blob()?).to_string();
            Ok((!others.contains(&portrait)).then_some(row.get::<_, i64>(0)?))
        })?;
        target.recordings = recordings.into_iter().flatten().collect();
    }
    Ok(targets)
}

/// Gives the contents to purge.
fn erase(db: &Connection, target: &Target) -> Result<Vec<String>> {
    if target.is_whole {
        run(
            db,
            "UPDATE photos SET is_erased = 1, caption = NULL WHERE id = ?",
            [target.photo],
        )?;
        return curation::delete(db, target.gallery, target.photo);
    }
    count_edit(db, target.gallery)?;
    jobs::forget_inputs(db, target.gallery)?;
    for (content, framing, number) in &target.faces {
        remove_face(db, target.photo, content, framing, *number, true)?;
    }
    curation::contents_of(db, target.photo)
}

fn receipt(db: &Connection, targets: &[Target]) -> Result<Receipt> {
    let (mut went, mut remains) = (Vec::new(), BTreeSet::new());
    for target in targets {
        let Target {
            gallery_name,
            name,
            caption,
            ..
        } = target;
        let drawings = match target.recordings.len() {
            0 => String::new(),
            count => format!(", and {}", counted(count, "recorded drawing")),
        };
        went.push(match (target.is_whole, caption) {
            (true, Some(caption)) => format!("In {gallery_name}: the photo {name}, with its crop, its vector and the caption {caption:?}{drawings}."),
            (true, None) => format!("In {gallery_name}: the photo {name}, with its crop and its vector{drawings}."),
            (false, _) => format!("In {gallery_name}: this person's crop and vector from the group photo {name}{drawings}."),
        });
        let sql = "SELECT files.name, iif(stamp IS NULL, NULL, folder), stamp IS NULL FROM versions
                   JOIN files USING (content, gallery) JOIN galleries ON galleries.id = gallery WHERE photo = ?";
        for file in all(db, sql, [target.photo], |row| row.try_into())? {
            let (file, folder, is_upload): (String, Option<String>, bool) = file;
            if let Some(folder) = folder {
                remains.insert(format!(
                    "The original {folder}/{file} is still in its folder. Delete it there."
                ));
            } else if is_upload && !target.is_whole {
                remains.insert(format!("The uploaded group photo {file} is still stored whole in {gallery_name}, for the others in it. Delete the photo to remove it."));
            }
        }
        if let Some(caption) = caption.as_ref().filter(|_| !target.is_whole) {
            remains.insert(format!(
                "The group photo {name} in {gallery_name} keeps its caption {caption:?}."
            ));
        }
        let is_trained = "SELECT coalesce(chosen_model, previous_model, (SELECT model FROM jobs WHERE gallery = ?1)) IS NOT NULL
                          FROM galleries WHERE id = ?1";
        if one(db, is_trained, [target.gallery])? {
            remains.insert(format!(
                "{gallery_name} has a trained model, which keeps what it learned from these faces."
            ));
        }
    }
    let sql =
        "SELECT name FROM galleries WHERE coalesce(model, wanted_model) IS NULL ORDER BY name";
    for name in all::<String>(db, sql, [], |row| row.get(0))? {
        remains.insert(format!(
            "The gallery {name} has no faces indexed, so it was not searched."
        ));
    }
    let sql = "SELECT galleries.name, count(*) FROM photos JOIN galleries ON galleries.id = gallery
               WHERE NOT is_erased AND iif(missing_since, caption IS NOT NULL OR photos.id IN (SELECT photo_id FROM recordings), is_deleted)
               GROUP BY gallery";
    for row in all(db, sql, [], |row| row.try_into())? {
        let (name, count): (String, usize) = row;
        remains.insert(format!(
            "Left out in {name} lists {} that could not be compared, being deleted or no longer in the folder. Look there for this person's files, captions and drawings.",
            counted(count, "photo")
        ));
    }
    let always = [
        "Photos that were not chosen, and crops of neighbours in a group photo, may still show this person.",
        "Backups, exported recordings and downloaded models that were made before now are unchanged.",
    ];
    Ok(Receipt {
        erased: false,
        day: one(db, "SELECT date()", [])?,
        went,
        remains: remains.into_iter().chain(always.map(Into::into)).collect(),
    })
}
