//! The models that galleries were embedded with, so that one can answer while another takes over.

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::{GalleryId, Refused, Store, all, maybe, run};
use crate::model::StoredModel;
use crate::terminal::spelled;

impl Store {
    /// Has a gallery embedded with this model from now on. The store has it, unless it is the server's `own`.
    pub fn want_model(&self, gallery: GalleryId, id: &str, own: &StoredModel) -> Result<()> {
        self.write(|db| {
            if own.id()? == id {
                insert(db, id, own)?;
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
        let model = self.read(|db| stored(db, id));
        model.with_context(|| format!("cannot use a model in {}", self.path.display()))
    }

    /// Writes the model afresh, if the store has a damaged copy of it.
    pub fn mend_model(&self, id: &str, model: &StoredModel) -> Result<()> {
        self.write(
            |db| match maybe::<bool>(db, "SELECT 1 FROM models WHERE id = ?", [id])? {
                Some(_) => insert(db, id, model),
                None => Ok(()),
            },
        )
    }

    /// For a model that has failed. The gallery is then indexed as if for the first time.
    pub fn stop_answering_with(&self, gallery: GalleryId, id: &str) -> Result<()> {
        let sql = "UPDATE galleries SET model = nullif(model, ?2), wanted_model = nullif(wanted_model, ?2) WHERE id = ?1";
        self.write_even_if_full(|db| run(db, sql, (gallery, id)).map(drop))
    }
}

/// Unless the store has a sound copy of it.
pub(super) fn insert(db: &Connection, id: &str, model: &StoredModel) -> Result<()> {
    if stored(db, id).is_err() {
        let sql = "INSERT INTO models (id, framing, card, weights) VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET framing = ?2, card = ?3, weights = ?4";
        run(
            db,
            sql,
            (id, spelled(&model.framing), model.card()?, model.weights()),
        )?;
    }
    Ok(())
}

fn stored(db: &Connection, id: &str) -> Result<StoredModel> {
    let sql = "SELECT card, weights FROM models WHERE id = ?";
    let mut found = all(db, sql, [id], |row| row.try_into())?;
    let (card, weights): (Vec<u8>, Vec<u8>) = found.pop().context("the store lacks a model")?;
    let model = StoredModel::checked(&card, weights)?;
    ensure!(model.id()? == id, "it is not the model that was stored");
    Ok(model)
}
