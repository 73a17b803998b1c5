//! The models that galleries were embedded with, so that one can answer while another takes over.

use anyhow::{Context, Result};

use super::{GalleryId, Store, all, maybe, run};
use crate::model::StoredModel;
use crate::terminal::spelled;

impl Store {
    /// Has a gallery embedded with this model from now on.
    pub fn want_model(&self, gallery: GalleryId, id: &str, model: &StoredModel) -> Result<()> {
        self.write(|db| {
            if maybe::<String>(db, "SELECT id FROM models WHERE id = ?", [id])?.is_none() {
                let row = (
                    id,
                    spelled(&model.framing),
                    model.card(())?,
                    model.weights(),
                );
                run(
                    db,
                    "INSERT INTO models (id, framing, card, weights) VALUES (?, ?, ?, ?)",
                    row,
                )?;
            }
            run(
                db,
                "UPDATE galleries SET wanted_model = ? WHERE id = ?",
                (id, gallery),
            )
            .map(drop)
        })
    }

    /// Once it has been through all the gallery's photos.
    pub fn adopt_model(&self, gallery: GalleryId, id: &str) -> Result<()> {
        let sql = "UPDATE galleries SET model = ?1 WHERE id = ?2 AND wanted_model = ?1";
        self.write(|db| run(db, sql, (id, gallery)).map(drop))
    }

    pub fn model(&self, id: &str) -> Result<StoredModel> {
        let sql = "SELECT card, weights FROM models WHERE id = ?";
        let mut found = self.read(|db| all(db, sql, [id], |row| row.try_into()))?;
        let (card, weights): (Vec<u8>, Vec<u8>) = found.pop().context("the store lacks a model")?;
        StoredModel::checked(&card, weights).context("cannot use a model in the store")
    }
}
