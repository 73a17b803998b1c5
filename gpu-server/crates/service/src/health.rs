//! Checking the store for damage, and backing it up.

use anyhow::{Context, Result, ensure};

use crate::data_folder::DataFolder;
use crate::service::Service;

impl Service {
    /// The error says what is damaged, and what to do.
    pub fn check_store(&self) -> Result<()> {
        self.store.check()?;
        for (id, galleries) in self.store.models_in_use()? {
            self.stored_model(&id).with_context(|| format!(
                "a model in {} is damaged (galleries: {galleries}); starting the server mends its own model, and any other must be uploaded again or restored from a backup",
                self.store.path().display()
            ))?;
        }
        Ok(())
    }

    pub fn back_up(&self, copy: &DataFolder) -> Result<()> {
        ensure!(
            !copy.has_store(),
            "{} holds a store already; name a new folder",
            copy.path().display()
        );
        self.check_store().context("no backup was made")?;
        let _lock = copy.lock_for_serving()?;
        self.data.copy_admin_key_to(copy)?;
        self.store.back_up(copy.path())
    }
}
