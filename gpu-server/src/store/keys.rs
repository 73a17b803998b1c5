//! Search keys. Each opens one gallery.

use anyhow::{Result, anyhow, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rusqlite::{Connection, Params};
use subtle::ConstantTimeEq;

use super::{GalleryId, Refused, Store, all, maybe, run};

const LONGEST_LABEL: usize = 200;
/// Of the key in the link that is printed.
const LINK_LABEL: &str = "printed link";

pub type KeyId = i64;

#[derive(Clone, serde::Serialize)]
pub struct Key {
    pub id: KeyId,
    #[serde(skip)]
    pub gallery: GalleryId,
    #[serde(rename = "key")]
    pub secret: String,
    pub label: String,
}

/// 144 random bits, which never begin as a command's option does.
pub fn new_secret() -> Result<String> {
    let mut bytes = [0; 18];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow!("the system gave no randomness: {error}"))?;
    Ok(format!("k{}", URL_SAFE_NO_PAD.encode(bytes)))
}

/// In constant time. Hashes are compared, so not even a length shows.
pub fn is_same_secret(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|secret| *blake3::hash(secret.as_bytes()).as_bytes());
    a.ct_eq(&b).into()
}

impl Store {
    pub fn keys(&self, gallery: GalleryId) -> Result<Vec<Key>> {
        self.read(|db| rows(db, "WHERE gallery = ? ORDER BY id", [gallery]))
    }

    pub fn key_with(&self, secret: &str) -> Result<Option<Key>> {
        let mut keys = self.read(|db| rows(db, "", []))?;
        keys.retain(|key| is_same_secret(&key.secret, secret));
        Ok(keys.pop())
    }

    pub fn has_key(&self, id: KeyId) -> Result<bool> {
        Ok(self
            .read(|db| maybe::<KeyId>(db, "SELECT id FROM keys WHERE id = ?", [id]))?
            .is_some())
    }

    pub fn create_key(&self, gallery: GalleryId, label: &str) -> Result<Key> {
        let too_long = Refused::Invalid(format!("a label has at most {LONGEST_LABEL} characters"));
        ensure!(label.chars().count() <= LONGEST_LABEL, too_long);
        let (secret, label) = (new_secret()?, label.to_owned());
        self.write(|db| {
            run(
                db,
                "INSERT INTO keys (gallery, secret, label) VALUES (?, ?, ?)",
                (gallery, &secret, &label),
            )?;
            let id = db.last_insert_rowid();
            Ok(Key {
                id,
                gallery,
                secret,
                label,
            })
        })
    }

    /// The same from start to start, until it is revoked.
    pub fn link_key(&self, gallery: GalleryId) -> Result<Key> {
        let printed = self
            .keys(gallery)?
            .into_iter()
            .find(|key| key.label == LINK_LABEL);
        printed.map_or_else(|| self.create_key(gallery, LINK_LABEL), Ok)
    }

    pub fn revoke_key(&self, gallery: GalleryId, id: KeyId) -> Result<()> {
        let found = self.write(|db| {
            run(
                db,
                "DELETE FROM keys WHERE gallery = ? AND id = ?",
                [gallery, id],
            )
        })?;
        ensure!(
            found > 0,
            Refused::Missing(format!("the gallery has no key number {id}"))
        );
        Ok(())
    }
}

fn rows(db: &Connection, filter: &str, params: impl Params) -> Result<Vec<Key>> {
    let sql = format!("SELECT id, gallery, secret, label FROM keys {filter}");
    all(db, &sql, params, |row| {
        let (id, gallery, secret, label) = row.try_into()?;
        Ok(Key {
            id,
            gallery,
            secret,
            label,
        })
    })
}
