//! The server's own model, and a running engine for each model that a gallery uses.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock};

use anyhow::{Context, Result};
use sketchless_engine::device::Device;
use sketchless_engine::{Engine, StoredModel};
use sketchless_store::GalleryRow;

pub struct LoadedModels {
    pub own: StoredModel,
    pub own_id: String,
    /// Choosing a device can take seconds, during which the server already answers.
    device: OnceLock<Device>,
    engines: Mutex<HashMap<String, Engine>>,
    /// By model, why it has failed since the start.
    failures: Mutex<HashMap<String, String>>,
}

impl LoadedModels {
    pub fn new(own: StoredModel) -> Result<Self> {
        Ok(Self {
            own_id: own.id()?,
            own,
            device: OnceLock::new(),
            engines: Mutex::default(),
            failures: Mutex::default(),
        })
    }

    pub fn use_device(&self, device: Device) {
        self.device.get_or_init(|| device);
    }

    /// The model that the gallery has chosen, or the server's own if it has none that works.
    pub fn id_for<'a>(&'a self, gallery: &'a GalleryRow) -> &'a str {
        let chosen = gallery.chosen_model.as_deref();
        (chosen.filter(|id| self.failure(id).is_none())).unwrap_or(&self.own_id)
    }

    /// `stored` reads the model, if it is not the server's own and is not running yet.
    pub fn engine(&self, id: &str, stored: impl FnOnce() -> Result<StoredModel>) -> Result<Engine> {
        let device = self.device.get().context("no device has been chosen yet")?;
        let mut engines = self.engines.lock().expect("no holder panics");
        if !engines.contains_key(id) {
            let model = match id == self.own_id {
                true => Ok(self.own.clone()),
                false => stored(),
            };
            let engine = model.and_then(|model| Engine::start(model, device.clone()));
            let engine = engine.inspect_err(|error| self.note_failure(id, error))?;
            engines.insert(id.into(), engine.with_model_id(id));
        }
        Ok(engines[id].clone())
    }

    /// An engine that none of these galleries uses stops once its last search has ended.
    pub fn drop_unused_engines(&self, galleries: &[GalleryRow]) {
        let used = (galleries.iter()).flat_map(|row| [&row.model, &row.wanted_model]);
        let mut engines = self.engines.lock().expect("no holder panics");
        engines.retain(|model, _| used.clone().flatten().any(|used| used == model));
    }

    /// The indexer then moves the model's galleries to the server's own, which has no fallback itself.
    pub fn note_failure(&self, id: &str, error: &anyhow::Error) {
        if id != self.own_id {
            self.failures().insert(id.into(), format!("{error:#}"));
        }
    }

    pub fn failure(&self, id: &str) -> Option<String> {
        self.failures().get(id).cloned()
    }

    pub fn forget_failure(&self, id: &str) {
        self.failures().remove(id);
    }

    fn failures(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.failures.lock().expect("no holder panics")
    }
}
