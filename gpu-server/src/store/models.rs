//! The models that galleries were embedded with, so that one can answer while another takes over.

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::{GalleryId, Refused, Store, all, maybe, run};
use crate::model::StoredModel;
use crate::terminal::spelled;

impl Store {
    /// Has a gallery embedded with this model from now on.
    pub fn want_model(&self, gallery: GalleryId, id: &str, model: &StoredModel) -> Result<()> {
        self.write(|db| {
            insert(db, id, model)?;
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

    /// In place of the server's `own`.
    pub fn choose_model(&self, gallery: GalleryId, model: &StoredModel, own: &str) -> Result<()> {
        let id = model.id()?;
        let sql = "UPDATE galleries SET previous_model = chosen_model, can_roll_back = 1, chosen_model = ?1,
                   chosen_over = ?2 WHERE id = ?3 AND chosen_model IS NOT ?1";
        self.edit(gallery, |db| {
            insert(db, &id, model)
                .and_then(|()| run(db, sql, (&id, own, gallery)))
                .map(drop)
        })
    }

    pub fn roll_back(&self, gallery: GalleryId, own: &str) -> Result<()> {
        let sql =
            "UPDATE galleries SET previous_model = chosen_model, chosen_model = previous_model,
                   chosen_over = ? WHERE id = ? AND can_roll_back";
        let found = self.edit(gallery, |db| run(db, sql, (own, gallery)))?;
        ensure!(
            found > 0,
            Refused::Conflict("the gallery has never switched its model".into())
        );
        Ok(())
    }

    /// For a server that is given a model, if that is not the one which the gallery's choice was
    /// made over. Rolling back undoes it. Says whether there was such a choice.
    pub fn set_choice_aside(&self, gallery: GalleryId, own: &str) -> Result<bool> {
        let sql = "UPDATE galleries SET previous_model = chosen_model, chosen_model = NULL
                   WHERE id = ? AND chosen_model IS NOT NULL AND chosen_over != ?";
        Ok(self.write(|db| run(db, sql, (gallery, own)))? > 0)
    }

    pub fn model(&self, id: &str) -> Result<StoredModel> {
        let sql = "SELECT card, weights FROM models WHERE id = ?";
        let mut found = self.read(|db| all(db, sql, [id], |row| row.try_into()))?;
        let (card, weights): (Vec<u8>, Vec<u8>) = found.pop().context("the store lacks a model")?;
        StoredModel::checked(&card, weights).context("cannot use a model in the store")
    }
}

/// Unless the store has one of that id.
pub(super) fn insert(db: &Connection, id: &str, model: &StoredModel) -> Result<()> {
    if maybe::<String>(db, "SELECT id FROM models WHERE id = ?", [id])?.is_none() {
        let row = (id, spelled(&model.framing), model.card()?, model.weights());
        run(
            db,
            "INSERT INTO models (id, framing, card, weights) VALUES (?, ?, ?, ?)",
            row,
        )?;
    }
    Ok(())
}
