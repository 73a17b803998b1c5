//! Search keys. Each opens one gallery.

use anyhow::{Result, ensure};
use rusqlite::{Connection, Params};

use crate::database::{RequestError, Store};
use crate::galleries::GalleryId;
use crate::sql::{all, count_changed, one, run};

const LONGEST_LABEL: usize = 200;
/// The label of the key in the link that is printed.
pub const LINK_LABEL: &str = "printed link";

pub type KeyId = i64;

#[derive(Clone, serde::Serialize)]
pub struct Key {
    pub id: KeyId,
    #[serde(skip)]
    pub gallery: GalleryId,
    #[serde(rename = "key")]
    pub secret: String,
    pub label: String,
    #[serde(flatten)]
    pub terms: KeyOptions,
    /// Whether its last day has passed.
    pub ended: bool,
}

#[derive(Clone, PartialEq, serde::Serialize)]
pub struct KeyOptions {
    /// Whether the key's holder is told the names of files, and not only the ids of photos.
    pub names: bool,
    /// The key's last day, as YYYY-MM-DD in the server's time zone.
    pub until: Option<String>,
}

impl Key {
    pub fn is_working_link(&self) -> bool {
        self.label == LINK_LABEL && !self.ended
    }
}

impl Store {
    pub fn keys(&self, gallery: GalleryId) -> Result<Vec<Key>> {
        self.read(|db| rows(db, "WHERE gallery = ? ORDER BY id", [gallery]))
    }

    pub fn all_keys(&self) -> Result<Vec<Key>> {
        self.read(|db| rows(db, "", []))
    }

    pub fn key(&self, id: KeyId) -> Result<Option<Key>> {
        Ok(self.read(|db| rows(db, "WHERE id = ?", [id]))?.pop())
    }

    pub fn create_key(
        &self,
        gallery: GalleryId,
        secret: &str,
        label: &str,
        terms: &KeyOptions,
    ) -> Result<Key> {
        let too_long =
            RequestError::Invalid(format!("a label has at most {LONGEST_LABEL} characters"));
        ensure!(label.chars().count() <= LONGEST_LABEL, too_long);
        // A server on a full disk still needs a link to print.
        self.write_even_if_full(|db| {
            if let Some(until) = &terms.until {
                let advice = format!("the end date {until} has passed; give today or a later day, as YYYY-MM-DD");
                ensure!(!has_passed(db, until)?, RequestError::Invalid(advice));
            }
            let sql = "INSERT INTO keys (gallery, secret, label, shows_names, until) VALUES (?, ?, ?, ?, ?)";
            run(db, sql, (gallery, secret, label, terms.names, &terms.until))?;
            Ok(rows(db, "WHERE id = ?", [db.last_insert_rowid()])?.remove(0))
        })
    }

    /// Sets a last day on the printed links that have none, and returns whether that day has passed.
    pub fn end_links(&self, gallery: GalleryId, until: &str) -> Result<bool> {
        self.write_even_if_full(|db| {
            let has_passed = has_passed(db, until)?;
            let sql = "UPDATE keys SET until = ? WHERE gallery = ? AND label = ? AND until IS NULL";
            run(db, sql, (until, gallery, LINK_LABEL)).map(|()| has_passed)
        })
    }

    pub fn revoke_key(&self, gallery: GalleryId, id: KeyId) -> Result<()> {
        let sql = "DELETE FROM keys WHERE gallery = ? AND id = ?";
        let found = self.write_even_if_full(|db| count_changed(db, sql, [gallery, id]))?;
        let missing = format!("the gallery has no key number {id}");
        ensure!(found > 0, RequestError::NotFound(missing));
        Ok(())
    }
}

fn has_passed(db: &Connection, day: &str) -> Result<bool> {
    let sql = "SELECT iif(date(?1, '+0 days') IS ?1, ?1 < date('now', 'localtime'), NULL)";
    let advice = format!("the end date {day:?} is not a day that is written as YYYY-MM-DD");
    Ok(one::<Option<bool>>(db, sql, [day])?.ok_or(RequestError::Invalid(advice))?)
}

fn rows(db: &Connection, filter: &str, params: impl Params) -> Result<Vec<Key>> {
    let sql = format!(
        "SELECT id, gallery, secret, label, shows_names, until, (until < date('now', 'localtime')) IS 1 FROM keys {filter}"
    );
    all(db, &sql, params, |row| {
        let (id, gallery, secret, label, names, until, ended) = row.try_into()?;
        Ok(Key {
            id,
            gallery,
            secret,
            label,
            terms: KeyOptions { names, until },
            ended,
        })
    })
}
