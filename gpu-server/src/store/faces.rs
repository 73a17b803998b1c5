//! The crops and embeddings of photos. Galleries that have the same photo share them.

use anyhow::Result;
use rusqlite::Connection;

use super::{GalleryId, Store, all, maybe, run};
use crate::gallery::{Face, Photos, PreparedFace, ThumbnailId};

/// Of byte-identical copies, the first by name stands for all.
pub(super) const SHOWN: &str = "
    SELECT min(name) AS name, content,
           (SELECT caption FROM captions WHERE gallery = ?1 AND content = photos.content) AS caption
    FROM photos WHERE gallery = ?1 GROUP BY content";

impl Store {
    pub fn photos(&self, gallery: GalleryId, model: &str) -> Result<Photos> {
        self.read(|db| {
            let mut photos = Photos::default();
            photos.vectors.folder = self.path.parent().map(Into::into);
            let mut shown = db.prepare_cached(&format!("{SHOWN} ORDER BY 1"))?;
            for row in shown.query_map([gallery], |row| row.try_into())? {
                let (name, content, caption): (String, String, Option<String>) = row?;
                photos.add(&name, caption, of_photo(db, gallery, &content, model)?)?;
            }
            Ok(photos)
        })
    }

    /// For a benchmark: photos that are nothing but a name and a vector.
    pub fn add_bare_vectors(
        &self,
        gallery: GalleryId,
        model: &str,
        photos: impl Iterator<Item = (String, Vec<f32>)>,
    ) -> Result<()> {
        self.write(|db| {
            for (name, embedding) in photos {
                run(
                    db,
                    "INSERT INTO files (gallery, name, content) VALUES (?1, ?2, ?2)",
                    (gallery, &name),
                )?;
                insert(
                    db,
                    &name,
                    model,
                    &[PreparedFace {
                        face: Face::default(),
                        jpeg: Vec::new(),
                        embedding,
                    }],
                )?;
            }
            Ok(())
        })
    }

    pub fn thumbnail(&self, id: ThumbnailId) -> Result<Option<Vec<u8>>> {
        self.read(|db| {
            maybe(
                db,
                "SELECT jpeg FROM thumbnails WHERE id = ?",
                [id.to_string()],
            )
        })
    }

    /// Drops the faces, thumbnails, uploads and models that no gallery has any use for.
    pub fn drop_unused(&self) -> Result<()> {
        match self.write(|db| drop_unused(db, None))? {
            0 => Ok(()),
            _ => self.settle(),
        }
    }
}

/// Without those that were removed as wrong.
pub(super) fn of_photo(
    db: &Connection,
    gallery: GalleryId,
    content: &str,
    model: &str,
) -> Result<Vec<(Face, Vec<f32>)>> {
    let sql = "SELECT number, thumbnail, place, embedding FROM faces
               WHERE content = ?2 AND model = ?3 AND NOT EXISTS (
                 SELECT 1 FROM wrong_faces JOIN models USING (framing)
                 WHERE gallery = ?1 AND content = ?2 AND number = faces.number AND models.id = ?3)
               ORDER BY number";
    all(db, sql, (gallery, content, model), |row| {
        let face = Face {
            number: row.get(0)?,
            thumbnail: row.get_ref(1)?.as_str()?.parse().unwrap_or_default(),
            place: floats(row.get_ref(2)?.as_blob()?)
                .try_into()
                .unwrap_or_default(),
        };
        Ok((face, floats(row.get_ref(3)?.as_blob()?)))
    })
}

pub(super) fn insert(
    db: &Connection,
    content: &str,
    model: &str,
    faces: &[PreparedFace],
) -> Result<()> {
    for PreparedFace {
        face,
        jpeg,
        embedding,
    } in faces
    {
        let thumbnail = face.thumbnail.to_string();
        run(
            db,
            "INSERT OR IGNORE INTO thumbnails (id, jpeg) VALUES (?, ?)",
            (&thumbnail, jpeg),
        )?;
        run(
            db,
            "INSERT INTO faces (content, model, number, thumbnail, place, embedding) VALUES (?, ?, ?, ?, ?, ?)",
            (
                content,
                model,
                face.number,
                thumbnail,
                bytes(&face.place),
                bytes(embedding),
            ),
        )?;
    }
    Ok(())
}

/// Of one photo's `content`, or of all. Gives the number of rows that went.
pub(super) fn drop_unused(db: &Connection, content: Option<&str>) -> Result<usize> {
    let only = if content.is_some() {
        "content = ?1"
    } else {
        "?1 IS NULL"
    };
    let faces = format!(
        "DELETE FROM faces WHERE {only} AND NOT EXISTS (
           SELECT 1 FROM photos JOIN galleries ON galleries.id = gallery
           WHERE photos.content = faces.content AND faces.model IN (galleries.model, wanted_model))"
    );
    let uploads = format!(
        "DELETE FROM uploads WHERE {only} AND NOT EXISTS (
           SELECT 1 FROM files WHERE content = uploads.content AND stamp IS NULL)"
    );
    let mut dropped = run(db, &faces, [content])? + run(db, &uploads, [content])?;
    if content.is_none() {
        dropped += drop_unused_models(db)?;
    }
    Ok(dropped)
}

pub(super) fn drop_unused_models(db: &Connection) -> Result<usize> {
    let sql = "DELETE FROM models
        WHERE NOT EXISTS (SELECT 1 FROM galleries WHERE models.id IN (model, wanted_model, chosen_model, previous_model))
          AND NOT EXISTS (SELECT 1 FROM jobs WHERE models.id IN (base_model, model))
          AND NOT EXISTS (SELECT 1 FROM faces WHERE model = models.id)";
    run(db, sql, [])
}

fn bytes(floats: &[f32]) -> Vec<u8> {
    floats
        .iter()
        .flat_map(|float| float.to_le_bytes())
        .collect()
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    let (floats, _) = bytes.as_chunks();
    floats
        .iter()
        .map(|&float| f32::from_le_bytes(float))
        .collect()
}
