use anyhow::Result;
use rusqlite::{Connection, Row};
use sketchless_core::fingerprint::{Fingerprint, PerceptualHash};

use crate::sql::{all, run};

/// Returns whether this is the picture's first fingerprint that has heads.
pub(crate) fn save_fingerprint(db: &Connection, content: &str, new: &Fingerprint) -> Result<bool> {
    let had_heads = stored_fingerprint(db, content)?.is_some_and(|old| !old.heads.is_empty());
    let heads: Vec<u8> = new.heads.iter().flat_map(|head| head.hash.0).collect();
    let sql = "INSERT INTO fingerprints (content, pixels, whole, heads) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE SET pixels = ?2, whole = ?3, heads = iif(length(?4), ?4, heads)";
    run(db, sql, (content, &new.pixels, new.whole.0, &heads))?;
    Ok(!had_heads && !heads.is_empty())
}

pub(crate) fn stored_fingerprint(db: &Connection, content: &str) -> Result<Option<Fingerprint>> {
    let sql = "SELECT pixels, whole, heads FROM fingerprints WHERE content = ?";
    Ok(all(db, sql, [content], fingerprint_in)?.pop().flatten())
}

/// Reads a row's first three columns. A file from a store of format 1 has no fingerprint until it is read again.
pub(crate) fn fingerprint_in(row: &Row) -> rusqlite::Result<Option<Fingerprint>> {
    let Some(pixels) = row.get(0)? else {
        return Ok(None);
    };
    let (heads, _) = row.get_ref(2)?.as_blob()?.as_chunks();
    Ok(Some(Fingerprint {
        pixels,
        whole: PerceptualHash(row.get(1)?),
        heads: heads.iter().map(|&it| PerceptualHash(it).into()).collect(),
    }))
}
