//! Which model a gallery is searched with, and the rules for switching it.

use anyhow::{Context, Result, bail, ensure};
use sketchless_core::job_status::Conclusion;
use sketchless_engine::{Engine, StoredModel, device};
use sketchless_faces::framing_version;
use sketchless_store::{GalleryRow, ModelRow, RequestError};
use sketchless_terminal::flag_value;

use crate::service::Service;

impl Service {
    /// The model that answers the gallery's searches.
    pub fn gallery_model(&self, gallery: &GalleryRow) -> Result<StoredModel> {
        let none = RequestError::Conflict(
            "the gallery has no model yet, as it has not been indexed".into(),
        );
        self.stored_model(gallery.answering_model().ok_or(none)?)
    }

    /// The old model answers until the photos have been embedded again.
    pub fn use_model(&self, gallery: &GalleryRow, model: &StoredModel) -> Result<()> {
        // Starting an engine tries both of the model's encoders.
        Engine::start(model.clone(), device::cpu())
            .map_err(|error| RequestError::Invalid(format!("cannot use the model: {error:#}")))?;
        let model = model_row(model)?;
        (self.store).choose_model(gallery.id, &model, &self.models.own_id)?;
        self.models.forget_failure(&model.id);
        Ok(())
    }

    /// Unless `anyway` is set, the job's model must have done better than the one that it would replace.
    pub fn use_trained_model(&self, gallery: &GalleryRow, anyway: bool) -> Result<()> {
        let finished = (self.job(gallery)?)
            .and_then(|job| Some((job.model?, job.base_model, job.progress?.comparison?)));
        let Some((model, base, comparison)) = finished else {
            bail!(RequestError::Conflict(
                "the gallery has no finished job".into()
            ));
        };
        let refusal = |why: &str| {
            RequestError::Conflict(format!("{why} Add ?anyway=true to switch all the same"))
        };
        ensure!(
            anyway || comparison.conclusion == Conclusion::Better,
            refusal(&comparison.advice)
        );
        ensure!(
            anyway || [&*base, &*model].contains(&self.models.id_for(gallery)),
            refusal("It was compared with another model than the gallery has now.")
        );
        let model = model_row(&self.stored_model(&model)?)?;
        (self.store).choose_model(gallery.id, &model, &self.models.own_id)
    }

    pub fn roll_back(&self, gallery: &GalleryRow) -> Result<()> {
        self.store.roll_back(gallery.id, &self.models.own_id)
    }

    /// Moves the gallery to a new model that the server was given. Returns whether that replaces a chosen one.
    pub fn prefer_own_model(&self, gallery: &GalleryRow) -> Result<bool> {
        self.store.prefer_own_model(gallery.id, &self.models.own_id)
    }

    /// Gives the stored models their present ids, if this release frames faces in another way. Their
    /// galleries are then embedded again, as after any switch of model.
    pub(crate) fn renew_model_ids(&self) -> Result<()> {
        for id in self.store.chosen_models()? {
            // A damaged model is reported when a gallery needs it.
            if !id.ends_with(framing_version())
                && let Ok(model) = self.stored_model(&id)
                && model.id()? != id
            {
                self.store.replace_model(&id, &model_row(&model)?)?;
            }
        }
        Ok(())
    }

    pub(crate) fn engine(&self, id: &str) -> Result<Engine> {
        self.models.engine(id, || self.stored_model(id))
    }

    pub(crate) fn stored_model(&self, id: &str) -> Result<StoredModel> {
        let checked = self.store.model(id).and_then(|row| {
            let mut model = StoredModel::from_bytes(&row.card, row.weights)?;
            model.teacher_folder = self.models.own.teacher_folder.clone();
            ensure!(model.has_had_id(id)?, "it is not the model that was stored");
            Ok(model)
        });
        checked.with_context(|| format!("cannot use a model in {}", self.store.path().display()))
    }
}

pub(crate) fn model_row(model: &StoredModel) -> Result<ModelRow> {
    Ok(ModelRow {
        id: model.id()?,
        framing: flag_value(&model.framing),
        card: model.card()?,
        weights: model.weights().into(),
    })
}
