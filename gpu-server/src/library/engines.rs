//! One engine for each model that some gallery uses.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result};
use burn::tensor::Device;

use crate::engine::Engine;
use crate::model::StoredModel;
use crate::store::GalleryRow;

#[derive(Default)]
pub struct Engines {
    /// Choosing it can take seconds, during which the server already answers.
    pub device: OnceLock<Device>,
    running: Mutex<HashMap<String, Engine>>,
}

impl Engines {
    pub fn of(&self, id: &str, model: impl FnOnce() -> Result<StoredModel>) -> Result<Engine> {
        let mut running = self.running.lock().expect("no holder panics");
        if !running.contains_key(id) {
            let device = self.device.get().context("no device has been chosen yet")?;
            running.insert(id.into(), Engine::start(model()?, device.clone())?);
        }
        Ok(running[id].clone())
    }

    /// Any other engine stops once the searches that use it have ended.
    pub fn keep_those_of(&self, galleries: &[GalleryRow]) {
        let used = galleries
            .iter()
            .flat_map(|row| [&row.model, &row.wanted_model])
            .flatten();
        let mut running = self.running.lock().expect("no holder panics");
        running.retain(|model, _| used.clone().any(|used| used == model));
    }
}
