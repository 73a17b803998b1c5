//! Erasing one person's faces from every gallery.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use sketchless_core::ids::{PhotoId, ThumbnailId};

use crate::database::{RequestError, Store};
use crate::edits::note_edit;
use crate::faces::{UNDELETED, floats};
use crate::galleries::{GalleryId, GalleryRow};
use crate::identity::photo_named;
use crate::removed_faces::remove_face;
use crate::sql::{PhotoKey, all, column, one, run, tuples};
use crate::{curation, jobs};

/// A face whose crop is in the store, whether or not it is shown.
pub struct StoredFace {
    pub photo: PhotoId,
    pub name: String,
    pub caption: Option<String>,
    pub number: usize,
    pub thumbnail: ThumbnailId,
    pub embedding: Vec<f32>,
}

/// What an erasure takes, and what it cannot reach.
pub struct ErasurePlan {
    pub targets: Vec<ErasureTarget>,
    pub unindexed_galleries: Vec<String>,
    /// By gallery, how many photos are deleted or missing, and so have no face to compare.
    pub uncompared: Vec<(String, usize)>,
    /// Today, in UTC.
    pub day: String,
}

/// One photo of one gallery that has some of the faces.
#[derive(Default)]
pub struct ErasureTarget {
    pub gallery: GalleryId,
    photo: PhotoKey,
    /// Each face's content hash, framing and number.
    faces: Vec<(String, String, usize)>,
    pub gallery_name: String,
    pub name: String,
    pub caption: Option<String>,
    /// Whether nobody else is in it.
    pub is_whole: bool,
    pub recordings: Vec<i64>,
    /// Each of its files by name, with the folder that holds it. An upload has none.
    pub files: Vec<(String, Option<String>)>,
    pub has_trained_model: bool,
}

impl Store {
    pub fn photo_id(&self, gallery: GalleryId, name: &str) -> Result<PhotoId> {
        self.read(|db| photo_named(db, gallery, name).map(PhotoId))
    }

    pub fn for_each_face(
        &self,
        gallery: &GalleryRow,
        mut visit: impl FnMut(StoredFace),
    ) -> Result<()> {
        let sql = format!(
            "SELECT kept.photo, name, caption, number, thumbnail, embedding
             FROM ({UNDELETED}) AS kept JOIN faces USING (content) WHERE model = ?2 AND thumbnail != ''"
        );
        self.read(|db| {
            let visited = all(db, &sql, (gallery.id, gallery.answering_model()), |row| {
                visit(StoredFace {
                    photo: PhotoId(row.get(0)?),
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

    pub fn plan_erasure(&self, faces: &[ThumbnailId]) -> Result<ErasurePlan> {
        let unindexed = "SELECT name FROM galleries WHERE coalesce(model, wanted_model) IS NULL";
        let uncompared = "SELECT galleries.name, count(*) FROM photos JOIN galleries ON galleries.id = gallery
            WHERE (is_absent OR is_deleted) AND NOT is_erased
                AND iif(missing_since, caption IS NOT NULL OR photos.id IN (SELECT photo_id FROM recordings), is_deleted)
            GROUP BY gallery";
        self.read(|db| {
            Ok(ErasurePlan {
                targets: targets(db, faces)?,
                unindexed_galleries: column(db, unindexed, [])?,
                uncompared: tuples(db, uncompared, [])?,
                day: one(db, "SELECT date()", [])?,
            })
        })
    }

    /// Takes the crops out of every gallery that has them. A photo of nobody else is deleted.
    pub fn erase(&self, plan: &ErasurePlan) -> Result<()> {
        let mut contents = Vec::new();
        for target in &plan.targets {
            self.remove_recordings(&target.recordings)?;
            contents.extend(self.write_even_if_full(|db| erase(db, target))?);
        }
        self.purge_contents(&contents)
    }
}

fn targets(db: &Connection, faces: &[ThumbnailId]) -> Result<Vec<ErasureTarget>> {
    let mut targets = Vec::<ErasureTarget>::new();
    for face in faces {
        let sql = "SELECT DISTINCT galleries.id, galleries.name, photo, photos.name, caption, content, framing, number
                   FROM version_faces JOIN photos ON photos.id = photo JOIN galleries ON galleries.id = photos.gallery
                   WHERE thumbnail = ? ORDER BY 2, 4";
        let places = tuples(db, sql, [face.to_string()])?;
        let gone = format!("no gallery has the face {face} now; look for the look-alikes again");
        ensure!(!places.is_empty(), RequestError::NotFound(gone));
        for (gallery, gallery_name, photo, name, caption, content, framing, number) in places {
            let place = (content, framing, number);
            match targets.iter_mut().find(|target| target.photo == photo) {
                Some(target) => target.faces.push(place),
                None => targets.push(ErasureTarget {
                    gallery,
                    gallery_name,
                    photo,
                    name,
                    caption,
                    faces: vec![place],
                    ..ErasureTarget::default()
                }),
            }
        }
    }
    for target in &mut targets {
        let sql = "SELECT thumbnail FROM version_faces WHERE photo = ? AND framing = ? AND NOT is_removed";
        let mut others: Vec<String> = column(db, sql, (target.photo, &target.faces[0].1))?;
        others.retain(|other| faces.iter().all(|face| face.to_string() != *other));
        target.is_whole = others.is_empty();
        // A drawing stays only if it is known to be of one of the others.
        let sql = "SELECT id, portrait FROM recordings WHERE photo_id = ?";
        let recordings = all(db, sql, [target.photo], |row| {
            let portrait = ThumbnailId::of(row.get_ref(1)?.as_blob()?).to_string();
            Ok((!others.contains(&portrait)).then_some(row.get::<_, i64>(0)?))
        })?;
        target.recordings = recordings.into_iter().flatten().collect();
        let sql = "SELECT files.name, iif(stamp IS NULL, NULL, folder)
            FROM versions JOIN files USING (content, gallery) JOIN galleries ON galleries.id = gallery
            WHERE photo = ? AND (stamp IS NULL OR folder IS NOT NULL)";
        target.files = tuples(db, sql, [target.photo])?;
        let sql = "SELECT coalesce(chosen_model, previous_model, (SELECT model FROM jobs WHERE gallery = ?1)) IS NOT NULL
            FROM galleries WHERE id = ?1";
        target.has_trained_model = one(db, sql, [target.gallery])?;
    }
    Ok(targets)
}

/// Returns the content hashes that the caller must purge.
fn erase(db: &Connection, target: &ErasureTarget) -> Result<Vec<String>> {
    if target.is_whole {
        let sql = "UPDATE photos SET is_erased = 1, caption = NULL WHERE id = ?";
        run(db, sql, [target.photo])?;
        return curation::delete(db, target.gallery, target.photo);
    }
    note_edit(db, target.photo)?;
    jobs::reset_inputs(db, target.gallery)?;
    for (content, framing, number) in &target.faces {
        remove_face(db, target.photo, content, framing, *number, true)?;
    }
    curation::contents_of(db, target.photo)
}
