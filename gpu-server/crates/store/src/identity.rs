//! Decides which of a gallery's photos a file is. Its bytes and its pixels count, and its name
//! only ever confirms them.

use anyhow::Result;
use rusqlite::{Connection, Params};
use sketchless_core::fingerprint::Fingerprint;
use sketchless_core::ids::PhotoId;

use crate::database::{RequestError, Store};
use crate::fingerprints::{fingerprint_in, stored_fingerprint};
use crate::galleries::GalleryId;
use crate::removed_faces::follow_removed_faces;
use crate::sql::{PhotoKey, all, maybe, run, tuples};

/// The photo that has this file name now, or else this id, or else had the name when it left the folder.
pub(crate) fn photo_named(db: &Connection, gallery: GalleryId, name: &str) -> Result<PhotoKey> {
    let sql = "SELECT photo FROM files JOIN versions USING (content, gallery) WHERE gallery = ?1 AND name = ?2
               UNION ALL SELECT id FROM photos WHERE gallery = ?1 AND id = ?3
               UNION ALL SELECT id FROM photos INDEXED BY photos_not_shown
            WHERE gallery = ?1 AND (is_absent OR is_deleted) AND name = ?2 AND name != '' AND missing_since";
    let id = name.parse().ok().map(|PhotoId(id)| id);
    let photo = maybe(db, sql, (gallery, name, id))?;
    Ok(
        photo
            .ok_or_else(|| RequestError::NotFound(format!("the gallery has no photo {name:?}")))?,
    )
}

pub(crate) fn photo_with(
    db: &Connection,
    gallery: GalleryId,
    content: &str,
) -> Result<Option<PhotoKey>> {
    let sql = "SELECT photo FROM versions WHERE content = ? AND gallery = ?";
    maybe(db, sql, (content, gallery))
}

/// One version of a photo that a new file may be.
struct Candidate {
    fingerprint: Option<Fingerprint>,
    photo: PhotoKey,
    content: String,
    name: String,
    is_deleted: bool,
}

impl Candidate {
    /// `condition` is on the table of photos.
    fn all_where(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Self>> {
        let sql = format!(
            "SELECT pixels, whole, heads, photo, content, name, is_deleted
             FROM photos JOIN versions ON photo = id LEFT JOIN fingerprints USING (content) WHERE {condition}"
        );
        all(db, &sql, params, |row| {
            Ok(Self {
                fingerprint: fingerprint_in(row)?,
                photo: row.get(3)?,
                content: row.get(4)?,
                name: row.get(5)?,
                is_deleted: row.get(6)?,
            })
        })
    }

    /// Reads the candidates into `cache` at the first call.
    fn cached<'a>(
        cache: &'a mut Option<Vec<Self>>,
        db: &Connection,
        condition: &str,
        gallery: GalleryId,
    ) -> Result<&'a [Self]> {
        Ok(match cache {
            Some(candidates) => candidates,
            unread => unread.insert(Self::all_where(db, condition, [gallery])?),
        })
    }
}

/// The candidate that this file is a version of, if any, and whether the pixels differ.
fn best_match<'a>(
    candidates: impl IntoIterator<Item = &'a Candidate>,
    name: &str,
    new: &Fingerprint,
) -> Option<(&'a Candidate, bool)> {
    let ranked = candidates.into_iter().filter_map(|old| {
        let (fingerprint, is_renamed) = (old.fingerprint.as_ref()?, old.name != name);
        let distance = new.distance_if_same(fingerprint, !is_renamed)?;
        let is_edited = fingerprint.pixels != new.pixels;
        Some((old, (is_edited, is_renamed, distance, !old.is_deleted)))
    });
    let (best, (is_edited, ..)) = ranked.min_by_key(|&(_, rank)| rank)?;
    Some((best, is_edited))
}

impl Store {
    /// `fingerprint` is slow, so it is called only if some photo has been erased.
    pub fn is_erased_picture(
        &self,
        name: &str,
        fingerprint: impl FnOnce() -> Result<Fingerprint>,
    ) -> Result<bool> {
        let condition = "(is_absent OR is_deleted) AND is_erased";
        let erased = self.read(|db| Candidate::all_where(db, condition, []))?;
        Ok(!erased.is_empty() && best_match(&erased, name, &fingerprint()?).is_some())
    }
}

/// Finds the photos of one transaction's files.
pub(crate) struct PhotoMatcher<'a> {
    db: &'a Connection,
    gallery: GalleryId,
    /// The gallery's photos that are deleted or whose file has gone. Read at the first new file.
    candidates: Option<Vec<Candidate>>,
    /// Other galleries' photos whose caption, deletion or erasure a new photo may inherit. Also read lazily.
    sources: Option<Vec<Candidate>>,
}

impl<'a> PhotoMatcher<'a> {
    pub fn new(db: &'a Connection, gallery: GalleryId) -> Self {
        Self {
            db,
            gallery,
            candidates: None,
            sources: None,
        }
    }

    /// Finds or makes the photo of a file whose row, and any faces, are stored already. `fresh` is the
    /// file's fingerprint if it has just been decoded, which matches more than the stored one does.
    pub fn identify(
        &mut self,
        name: &str,
        content: &str,
        fresh: Option<&Fingerprint>,
    ) -> Result<PhotoKey> {
        let (db, gallery) = (self.db, self.gallery);
        let photo = match photo_with(db, gallery, content)? {
            Some(photo) => self.split_versions(photo, content).map(|()| photo)?,
            None => {
                let stored = match fresh {
                    Some(_) => None,
                    None => stored_fingerprint(db, content)?,
                };
                let new = fresh.or(stored.as_ref());
                let photo = self.photo_of_new_version(name, content, new)?;
                let sql = "INSERT INTO versions (content, gallery, photo) VALUES (?, ?, ?)";
                run(db, sql, (content, gallery, photo))?;
                follow_removed_faces(db, photo, content, new).map(|()| photo)?
            }
        };
        let sql = "UPDATE photos SET name = ?, is_absent = 0, missing_since = NULL WHERE id = ?";
        run(db, sql, (name, photo))?;
        if let Some(candidates) = &mut self.candidates {
            candidates.retain(|candidate| candidate.is_deleted || candidate.photo != photo);
        }
        Ok(photo)
    }

    fn photo_of_new_version(
        &mut self,
        name: &str,
        content: &str,
        new: Option<&Fingerprint>,
    ) -> Result<PhotoKey> {
        let (db, gallery) = (self.db, self.gallery);
        let Some(new) = new else {
            return new_photo(db, gallery, name, [content; 2]);
        };
        let not_shown = "photos.gallery = ? AND (is_absent OR is_deleted)";
        let candidates = Candidate::cached(&mut self.candidates, db, not_shown, gallery)?;
        if let Some((old, is_edited)) = best_match(candidates, name, new) {
            // A faceless picture that has been edited must be included again, since the edit may add something private.
            let sql = "UPDATE photos SET is_included = 0 WHERE id = ? AND ?";
            return run(db, sql, (old.photo, is_edited)).map(|()| old.photo);
        }

        // The file may have changed between the last start of format 1 and the first of format 2.
        let same_crop = "SELECT photo FROM faces JOIN faces AS old USING (thumbnail)
                         JOIN versions ON versions.content = old.content JOIN photos ON id = photo
                         WHERE faces.content = ? AND thumbnail != '' AND photos.gallery = ? AND is_absent
                           AND NOT EXISTS (SELECT 1 FROM fingerprints WHERE content = old.content)";
        if let Some(photo) = maybe(db, same_crop, (content, gallery))? {
            return Ok(photo);
        }
        let may_be =
            |old: &&Candidate| old.is_deleted && old.fingerprint.is_none() && old.name == name;
        let unseen = candidates.iter().find(may_be);
        let unseen = unseen.map(|old| old.content.clone());

        let source = self.source_in_other_gallery(name, new)?;
        let photo = new_photo(db, gallery, name, [content, source.unwrap_or(content)])?;
        let sql = "UPDATE photos SET is_deleted = 1, taken_for = ?2 WHERE id = ?1 AND NOT is_deleted
                   AND ?2 IS NOT NULL AND NOT EXISTS (SELECT 1 FROM fingerprints WHERE content = ?2)";
        run(db, sql, (photo, unseen)).map(|()| photo)
    }

    /// The content of another gallery's photo of which this is an edit. A caption alone counts only
    /// under the same name, so that a large gallery is not compared with all of another.
    fn source_in_other_gallery(&mut self, name: &str, new: &Fingerprint) -> Result<Option<&str>> {
        let decided = "photos.gallery != ?1 AND (is_erased OR (is_deleted OR caption IS NOT NULL)
                       AND (SELECT is_served AND folder IS NOT NULL FROM galleries WHERE id = ?1))";
        let sources = Candidate::cached(&mut self.sources, self.db, decided, self.gallery)?;
        let compared = (sources.iter()).filter(|old| old.is_deleted || old.name == name);
        Ok(best_match(compared, name, new).map(|(old, _)| &*old.content))
    }

    /// A file that was taken for an edit of this photo is a photo of its own, if both are there.
    fn split_versions(&self, photo: PhotoKey, content: &str) -> Result<()> {
        let sql = "SELECT min(files.name), content FROM photos JOIN versions ON photo = id JOIN files USING (content, gallery)
                   WHERE id = ? AND NOT is_deleted AND content != ? AND stamp IS NOT '' GROUP BY content";
        let others: Vec<(String, String)> = tuples(self.db, sql, (photo, content))?;
        for (name, other) in others {
            let sql = "DELETE FROM versions WHERE photo = ? AND content = ?";
            run(self.db, sql, (photo, &other))?;
            let own = new_photo(self.db, self.gallery, &name, [&other; 2])?;
            let sql = "INSERT INTO versions (content, gallery, photo) VALUES (?, ?, ?)";
            run(self.db, sql, (&other, self.gallery, own))?;
            let sql = "UPDATE removed_faces SET photo = ? WHERE photo = ? AND content = ?";
            run(self.db, sql, (own, photo, &other))?;
        }
        Ok(())
    }
}

/// Adds a photo that inherits what was decided about the same pixels or about the content `source`: a caption within
/// the gallery, an erasure in any gallery, and everything if it is in a folder of `serve`, which may have been moved or copied.
fn new_photo(
    db: &Connection,
    gallery: GalleryId,
    name: &str,
    [content, source]: [&str; 2],
) -> Result<PhotoKey> {
    let sql = "
        WITH same (content) AS (
          SELECT ?3 UNION SELECT ?4 UNION SELECT content FROM fingerprints
          WHERE pixels = (SELECT pixels FROM fingerprints WHERE content = ?3)),
        sources AS (
          SELECT photos.*, photos.gallery = ?1 AS is_own,
                 (SELECT is_served AND folder IS NOT NULL FROM galleries WHERE id = ?1)
                 AND (SELECT folder IS NOT NULL FROM galleries WHERE id = photos.gallery) AS may_be_moved
          FROM same CROSS JOIN versions USING (content) CROSS JOIN photos ON id = photo)
        INSERT INTO photos (id, gallery, name, caption, is_included, is_deleted, is_erased)
        SELECT random() & 0x7fffffffffffffff, ?1, ?2,
               max(caption) FILTER (WHERE is_own OR may_be_moved),
               count(*) FILTER (WHERE is_included AND (is_own OR may_be_moved)) > 0 AND ?3 = ?4,
               count(*) FILTER (WHERE is_erased OR is_deleted AND may_be_moved AND NOT is_own) > 0,
               count(*) FILTER (WHERE is_erased) > 0
        FROM sources";
    run(db, sql, (gallery, name, content, source))?;
    Ok(db.last_insert_rowid())
}

/// Shows the files that were hidden for having the name of this deleted photo, now that it has turned up.
pub(crate) fn unhide_same_name(db: &Connection, content: &str, own: &Fingerprint) -> Result<()> {
    for hidden in Candidate::all_where(db, "taken_for = ?", [content])? {
        let is_same = best_match([&hidden], &hidden.name, own).is_some();
        let sql = "UPDATE photos SET is_deleted = is_deleted AND ?, taken_for = NULL WHERE id = ?";
        run(db, sql, (is_same, hidden.photo))?;
    }
    Ok(())
}
