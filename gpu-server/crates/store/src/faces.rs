//! The crops and embeddings of photos. Galleries that have the same photo share them.

use anyhow::Result;
use rusqlite::Connection;
use sketchless_core::embedding::Embedding;
use sketchless_core::fingerprint::{Fingerprint, PerceptualHash};
use sketchless_core::ids::{PhotoId, ThumbnailId};
use sketchless_core::search::{Face, Photos, ShownPhoto};

use crate::database::Store;
use crate::fingerprints::save_fingerprint;
use crate::galleries::GalleryId;
use crate::identity::PhotoMatcher;
use crate::sql::{PhotoKey, all, maybe, run};

/// The photos of gallery ?1 that are not deleted, and whether model ?2 leaves each out for
/// lack of a face. Of a photo's copies, the first by name stands for all.
pub(crate) const UNDELETED: &str = "
    SELECT *, NOT is_included AND EXISTS (
        SELECT 1 FROM faces INDEXED BY faceless_pictures
        WHERE content = kept.content AND model = ?2 AND is_faceless) AS lacks_face
    FROM (SELECT min(name) AS name, photo, content, caption, is_included
          FROM photo_files WHERE gallery = ?1 AND NOT is_deleted GROUP BY photo) AS kept";

pub struct PreparedFace {
    pub face: Face,
    pub jpeg: Vec<u8>,
    pub embedding: Embedding,
}

pub struct PreparedPhoto {
    pub faces: Vec<PreparedFace>,
    /// Whether its one face is the whole picture, because a face was looked for and none was found.
    pub is_faceless: bool,
    pub fingerprint: Fingerprint,
}

impl Store {
    /// Adds the photos that searchers see to `photos`, with the faces that `model` has embedded.
    pub fn load_photos(
        &self,
        gallery: GalleryId,
        model: &str,
        mut photos: Photos,
    ) -> Result<Photos> {
        self.for_each_shown_photo(gallery, model, |photo| photos.add(photo))?;
        Ok(photos)
    }

    pub fn for_each_shown_photo(
        &self,
        gallery: GalleryId,
        model: &str,
        mut take: impl FnMut(ShownPhoto),
    ) -> Result<()> {
        let sql = format!(
            "SELECT photo, name, content, caption FROM ({UNDELETED}) WHERE NOT lacks_face ORDER BY name"
        );
        self.read(|db| {
            let mut statement = db.prepare_cached(&sql)?;
            for row in statement.query_map((gallery, model), |row| row.try_into())? {
                take(shown_photo(db, gallery, model, row?)?);
            }
            Ok(())
        })
    }

    /// Adds photos that are nothing but a name and a vector, for a benchmark.
    pub fn add_bare_vectors(
        &self,
        gallery: GalleryId,
        model: &str,
        photos: impl Iterator<Item = (String, Vec<f32>)>,
    ) -> Result<()> {
        self.commit(|db| {
            let mut matcher = PhotoMatcher::new(db, gallery);
            for (name, embedding) in photos {
                let sql = "INSERT INTO files (gallery, name, content) VALUES (?1, ?2, ?2)";
                run(db, sql, (gallery, &name))?;
                matcher.identify(&name, &name, None)?;
                let photo = PreparedPhoto {
                    faces: vec![PreparedFace {
                        face: Face::default(),
                        jpeg: Vec::new(),
                        embedding,
                    }],
                    is_faceless: false,
                    fingerprint: Fingerprint {
                        pixels: name.clone(),
                        whole: PerceptualHash::default(),
                        heads: Vec::new(),
                    },
                };
                save_fingerprint(db, &name, &photo.fingerprint)?;
                replace(db, &name, model, &photo)?;
            }
            Ok(())
        })
    }

    pub fn thumbnail(&self, id: ThumbnailId) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT jpeg FROM thumbnails WHERE id = ?";
        self.read(|db| maybe(db, sql, [id.to_string()]))
    }
}

pub(crate) fn shown_photo(
    db: &Connection,
    gallery: GalleryId,
    model: &str,
    (id, name, content, caption): (PhotoKey, String, String, Option<String>),
) -> Result<ShownPhoto> {
    let (id, faces) = (PhotoId(id), faces_of(db, gallery, &content, model)?);
    Ok(ShownPhoto {
        id,
        name,
        caption,
        faces,
    })
}

/// A photo's faces and their embeddings, without the faces that were removed as wrong.
pub(crate) fn faces_of(
    db: &Connection,
    gallery: GalleryId,
    content: &str,
    model: &str,
) -> Result<Vec<(Face, Vec<f32>)>> {
    let sql = "SELECT number, thumbnail, place, embedding FROM version_faces
               WHERE gallery = ? AND content = ? AND model = ? AND NOT is_removed AND thumbnail != ''
               ORDER BY number";
    all(db, sql, (gallery, content, model), |row| {
        let place = floats(row.get_ref(2)?.as_blob()?);
        let face = Face {
            number: row.get(0)?,
            thumbnail: row.get_ref(1)?.as_str()?.parse().unwrap_or_default(),
            place: place.try_into().unwrap_or_default(),
        };
        Ok((face, floats(row.get_ref(3)?.as_blob()?)))
    })
}

pub(crate) fn replace(
    db: &Connection,
    content: &str,
    model: &str,
    photo: &PreparedPhoto,
) -> Result<()> {
    let sql = "DELETE FROM faces WHERE content = ? AND model = ?";
    run(db, sql, (content, model))?;
    for prepared in &photo.faces {
        let (number, id) = (prepared.face.number, prepared.face.thumbnail.to_string());
        let sql = "INSERT OR IGNORE INTO thumbnails (id, jpeg) VALUES (?, ?)";
        run(db, sql, (&id, &prepared.jpeg))?;
        let sql =
            "INSERT INTO faces (content, model, number, thumbnail, place, embedding, is_faceless)
            VALUES (?, ?, ?, ?, ?, ?, ?)";
        let (place, vector) = (bytes(&prepared.face.place), bytes(&prepared.embedding));
        let values = (content, model, number, id, place, vector, photo.is_faceless);
        run(db, sql, values)?;
    }
    Ok(())
}

fn bytes(floats: &[f32]) -> Vec<u8> {
    floats.iter().copied().flat_map(f32::to_le_bytes).collect()
}

pub(crate) fn floats(bytes: &[u8]) -> Vec<f32> {
    let (floats, _) = bytes.as_chunks();
    floats.iter().copied().map(f32::from_le_bytes).collect()
}
