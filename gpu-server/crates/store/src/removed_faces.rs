//! The faces that were taken out of a photo, which stay out of its later versions.

use anyhow::Result;
use rusqlite::Connection;
use sketchless_core::fingerprint::Fingerprint;

use crate::fingerprints::fingerprint_in;
use crate::sql::{PhotoKey, all, run};

/// Removes from this version the faces that were removed from the photo's other versions, and those
/// that were erased anywhere. A face is found by its looks, since an edit can change its number.
pub(crate) fn follow_removed_faces(
    db: &Connection,
    photo: PhotoKey,
    content: &str,
    new: Option<&Fingerprint>,
) -> Result<()> {
    let sql = "SELECT pixels, whole, heads, photo = ?1, content = ?2, framing, number, is_erased,
                      (SELECT is_served FROM galleries JOIN photos ON gallery = galleries.id WHERE photos.id = ?1)
               FROM removed_faces LEFT JOIN fingerprints USING (content) WHERE NOT (photo = ?1 AND content = ?2)";
    let followed = all(db, sql, (photo, content), |row| {
        let (old, is_own): (_, bool) = (fingerprint_in(row)?, row.get(3)?);
        let (framing, number): (String, usize) = (row.get(5)?, row.get(6)?);
        let (is_erased, is_served): (bool, bool) = (row.get(7)?, row.get(8)?);
        let both = old.as_ref().zip(new);
        let is_unchanged =
            row.get(4)? || both.map_or(is_own, |(old, new)| old.pixels == new.pixels);
        let number = if is_unchanged {
            (is_own || is_erased || is_served).then_some(number)
        } else if framing == "face" && (is_own || is_erased) {
            both.and_then(|(old, new)| new.number_of_head(old, number, is_own))
        } else {
            is_own.then_some(number)
        };
        Ok(number.map(|number| (framing, number, is_erased)))
    })?;
    for (framing, number, is_erased) in followed.into_iter().flatten() {
        remove_face(db, photo, content, &framing, number, is_erased)?;
    }
    Ok(())
}

pub(crate) fn remove_face(
    db: &Connection,
    photo: PhotoKey,
    content: &str,
    framing: &str,
    number: usize,
    is_erased: bool,
) -> Result<()> {
    let sql = "INSERT INTO removed_faces (photo, content, framing, number, is_erased) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT DO UPDATE SET is_erased = is_erased OR ?5";
    run(db, sql, (photo, content, framing, number, is_erased))
}
