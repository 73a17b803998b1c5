//! Search keys. Each opens one gallery.

use anyhow::Result;
use sketchless_store::{GalleryRow, Key, KeyId, KeyOptions, LINK_LABEL};

use crate::secret::{is_same_secret, new_secret};
use crate::service::Service;

impl Service {
    pub fn keys(&self, gallery: &GalleryRow) -> Result<Vec<Key>> {
        self.store.keys(gallery.id)
    }

    pub fn key(&self, id: KeyId) -> Result<Option<Key>> {
        self.store.key(id)
    }

    /// Compares every key, so that the time taken gives nothing away.
    pub fn key_with(&self, secret: &str) -> Result<Option<Key>> {
        let mut keys = self.store.all_keys()?;
        keys.retain(|key| is_same_secret(&key.secret, secret));
        Ok(keys.pop())
    }

    pub fn create_key(&self, gallery: &GalleryRow, label: &str, terms: &KeyOptions) -> Result<Key> {
        (self.store).create_key(gallery.id, &new_secret()?, label, terms)
    }

    /// The key of the printed link, which stays the same until it is revoked.
    pub fn link_key(&self, gallery: &GalleryRow, terms: &KeyOptions) -> Result<Key> {
        let mut keys = self.keys(gallery)?.into_iter();
        let printed = keys.find(|key| key.is_working_link() && key.terms == *terms);
        printed.map_or_else(|| self.create_key(gallery, LINK_LABEL, terms), Ok)
    }

    /// Gives a last day to the printed links that have none, and returns whether that day has passed.
    pub fn end_links(&self, gallery: &GalleryRow, until: &str) -> Result<bool> {
        self.store.end_links(gallery.id, until)
    }

    pub fn revoke_key(&self, gallery: &GalleryRow, id: KeyId) -> Result<()> {
        self.store.revoke_key(gallery.id, id)
    }
}
