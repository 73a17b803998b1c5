//! The models that galleries were embedded with, so that one can answer while another takes over.

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use crate::database::{RequestError, Store};
use crate::galleries::GalleryId;
use crate::sql::{all, count_changed, maybe, run, tuples};

pub struct ModelRow {
    pub id: String,
    pub framing: String,
    pub card: Vec<u8>,
    pub weights: Vec<u8>,
}

impl Store {
    /// Has the gallery embedded with the model `id` from now on. `new` is that model, if the store may lack it.
    pub fn want_model(&self, gallery: GalleryId, id: &str, new: Option<&ModelRow>) -> Result<()> {
        self.write(|db| {
            new.map_or(Ok(()), |model| insert(db, model))?;
            let sql = "UPDATE galleries SET wanted_model = ? WHERE id = ?";
            run(db, sql, (id, gallery))
        })
    }

    /// Lets the model answer searches, once it has embedded all the gallery's photos.
    pub fn adopt_model(&self, gallery: GalleryId, id: &str) -> Result<()> {
        let sql = "UPDATE galleries SET model = ?1 WHERE id = ?2 AND wanted_model = ?1";
        self.write(|db| run(db, sql, (id, gallery)))
    }

    /// Switches the gallery to `model`, in place of the server's model `own`.
    pub fn choose_model(&self, gallery: GalleryId, model: &ModelRow, own: &str) -> Result<()> {
        let sql = "UPDATE galleries SET previous_model = chosen_model, can_roll_back = 1, chosen_model = ?1,
                   chosen_over = ?2 WHERE id = ?3 AND chosen_model IS NOT ?1";
        self.edit(gallery, |db| {
            insert(db, model)?;
            run(db, sql, (&model.id, own, gallery))
        })
    }

    pub fn roll_back(&self, gallery: GalleryId, own: &str) -> Result<()> {
        let sql =
            "UPDATE galleries SET previous_model = chosen_model, chosen_model = previous_model,
                   chosen_over = ? WHERE id = ? AND can_roll_back";
        let found = self.edit(gallery, |db| count_changed(db, sql, (own, gallery)))?;
        let never = RequestError::Conflict("the gallery has never switched its model".into());
        ensure!(found > 0, never);
        Ok(())
    }

    /// Has the gallery go back to the server's `own` model, if that is not the one that the gallery's
    /// model was chosen in place of. Rolling back undoes this. Returns whether it changed anything.
    /// An id's later characters only say how a release frames faces, so they are not compared.
    pub fn prefer_own_model(&self, gallery: GalleryId, own: &str) -> Result<bool> {
        let sql = "UPDATE galleries SET previous_model = chosen_model, chosen_model = NULL
                   WHERE id = ? AND chosen_model IS NOT NULL AND substr(chosen_over, 1, 16) != substr(?, 1, 16)";
        Ok(self.write(|db| count_changed(db, sql, (gallery, own)))? > 0)
    }

    /// The models that galleries have chosen or could roll back to, and those of their jobs.
    pub fn chosen_models(&self) -> Result<Vec<String>> {
        let sql = "SELECT id FROM models
            WHERE EXISTS (SELECT 1 FROM galleries WHERE models.id IN (chosen_model, previous_model))
               OR EXISTS (SELECT 1 FROM jobs WHERE models.id IN (base_model, model))";
        self.read(|db| all(db, sql, [], |row| row.get(0)))
    }

    /// Puts `model` in the place of `old` among the [`Self::chosen_models`].
    pub fn replace_model(&self, old: &str, model: &ModelRow) -> Result<()> {
        self.write(|db| {
            insert(db, model)?;
            for (table, column) in [
                ("galleries", "chosen_model"),
                ("galleries", "previous_model"),
                ("jobs", "base_model"),
                ("jobs", "model"),
            ] {
                let sql = format!("UPDATE {table} SET {column} = ? WHERE {column} = ?");
                run(db, &sql, (&model.id, old))?;
            }
            Ok(())
        })
    }

    pub fn model(&self, id: &str) -> Result<ModelRow> {
        let sql = "SELECT id, framing, card, weights FROM models WHERE id = ?";
        let found = self.read(|db| tuples(db, sql, [id]))?.pop();
        let (id, framing, card, weights) = found.context("the store lacks a model")?;
        Ok(ModelRow {
            id,
            framing,
            card,
            weights,
        })
    }

    /// Writes the model afresh, if the store has a damaged copy of it.
    pub fn repair_model(&self, model: &ModelRow) -> Result<()> {
        let is_stored = "SELECT 1 FROM models WHERE id = ?";
        self.write(|db| {
            maybe::<bool>(db, is_stored, [&model.id])?.map_or(Ok(()), |_| insert(db, model))
        })
    }

    /// Takes a model that has failed off the gallery, which is then indexed as if for the first time.
    pub fn stop_answering_with(&self, gallery: GalleryId, id: &str) -> Result<()> {
        let sql = "UPDATE galleries SET model = nullif(model, ?2), wanted_model = nullif(wanted_model, ?2) WHERE id = ?1";
        self.write_even_if_full(|db| run(db, sql, (gallery, id)))
    }
}

/// Writes nothing if the store has these very bytes.
pub(crate) fn insert(db: &Connection, model: &ModelRow) -> Result<()> {
    let sql = "INSERT INTO models (id, framing, card, weights) VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET framing = ?2, card = ?3, weights = ?4 WHERE card != ?3 OR weights != ?4";
    let values = (&model.id, &model.framing, &model.card, &model.weights);
    run(db, sql, values)
}

pub(crate) fn drop_unused(db: &rusqlite::Transaction) -> Result<()> {
    let sql = "DELETE FROM models
        WHERE NOT EXISTS (SELECT 1 FROM galleries WHERE models.id IN (model, wanted_model, chosen_model, previous_model))
          AND NOT EXISTS (SELECT 1 FROM jobs WHERE models.id IN (base_model, model))
          AND NOT EXISTS (SELECT 1 FROM faces WHERE model = models.id)";
    run(db, sql, [])
}
