use std::sync::{Arc, Mutex};

use anyhow::Result;
use sketchless_engine::{ModelSource, StoredModel, device};
use sketchless_store::Store;

use crate::data_folder::DataFolder;
use crate::live::LiveGalleries;
use crate::loaded_models::LoadedModels;

pub struct Service {
    pub data: DataFolder,
    /// The galleries that searchers can reach. There are none unless [`Self::run_indexer`] runs.
    pub live: Arc<LiveGalleries>,
    pub(crate) store: Store,
    pub(crate) models: LoadedModels,
    /// Held from reading a gallery's edits to publishing them, so that older ones never replace newer.
    pub(crate) publishing: Mutex<()>,
    /// Held while a whole gallery is loaded. That is slow and must not hold up an edit, so it has its own lock.
    pub(crate) reloading: Mutex<()>,
}

impl Service {
    /// `model` is the server's own, for the galleries that have chosen no other.
    pub fn open(data: DataFolder, model: StoredModel) -> Result<Self> {
        Ok(Self {
            store: Store::open(data.path())?,
            models: LoadedModels::new(model)?,
            live: Arc::default(),
            publishing: Mutex::default(),
            reloading: Mutex::default(),
            data,
        })
    }

    /// Opens the service for a command, which needs a model only to compare faces.
    pub fn for_command(data: DataFolder) -> Result<Self> {
        let service = Self::open(data, StoredModel::open(ModelSource::Default)?)?;
        service.models.use_device(device::cpu());
        Ok(service)
    }

    /// Makes a change, and returns once searchers see it and no job's folder has what it deleted.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let outcome = change(&self.store);
        // A change that fails may have deleted something already, so neither step is ever skipped.
        let followed_up = self.publish_edits().and(self.remove_old_job_folders());
        outcome.and_then(|value| followed_up.map(|()| value))
    }

    /// Deletes the faces and names that have not been needed for a month.
    pub fn expire_old_data(&self) -> Result<()> {
        self.change(Store::expire_old_data)
    }

    /// Leaves the whole store in one file, unless someone else is reading it.
    pub fn checkpoint(&self) -> Result<()> {
        self.store.checkpoint_if_idle()
    }
}
