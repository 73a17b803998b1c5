//! A gallery's training job, as an administrator sees and steers it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sketchless_core::job_status::{PROGRESS_FILE, Progress};
use sketchless_store::{GalleryRow, JobId, JobState, RequestError};
use utoipa::ToSchema;

use crate::service::Service;

const MOST_STEPS: usize = 10_000_000;

/// A setting that is left out has the recipe's own value.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JobSettings {
    pub steps: Option<usize>,
    pub learning_rate: Option<f64>,
}

#[derive(Serialize, ToSchema)]
pub struct Job {
    id: i64,
    state: JobState,
    settings: JobSettings,
    /// Why it failed.
    reason: Option<String>,
    /// The gallery's model when the job began.
    pub(crate) base_model: String,
    /// The model that the job made.
    pub(crate) model: Option<String>,
    /// There is none while it studies the photos.
    pub(crate) progress: Option<Progress>,
}

#[derive(Serialize, ToSchema)]
pub struct TrainingState {
    job: Option<Job>,
    /// The model that answers searches now.
    model: Option<String>,
    /// The model that the gallery was switched to, in place of the server's own.
    chosen_model: Option<String>,
    /// Whether the photos are being embedded with another model, which will then take over.
    switching: bool,
    can_roll_back: bool,
    recording: bool,
    recordings: usize,
    newest_recording: Option<i64>,
}

impl Service {
    pub fn training_state(&self, gallery: &GalleryRow) -> Result<TrainingState> {
        let live = self.live.status(gallery.id).gallery;
        let model = live.map(|gallery| gallery.engine.model_id().to_owned());
        let (recordings, newest_recording) = self.store.count_recordings(gallery.id)?;
        Ok(TrainingState {
            job: self.job(gallery)?,
            switching: gallery.is_live && model.as_deref() != Some(self.models.id_for(gallery)),
            model,
            chosen_model: gallery.chosen_model.clone(),
            can_roll_back: gallery.can_roll_back,
            recording: gallery.is_recording,
            recordings,
            newest_recording,
        })
    }

    pub fn start_job(&self, gallery: &GalleryRow, settings: &JobSettings) -> Result<()> {
        let has_steps = (settings.steps).is_none_or(|steps| (1..=MOST_STEPS).contains(&steps));
        let limits = format!("a job has 1 to {MOST_STEPS} steps, and a learning rate above 0");
        ensure!(
            has_steps && settings.learning_rate.is_none_or(|rate| rate > 0.0),
            RequestError::Invalid(limits)
        );
        ensure!(
            gallery.model.is_some() && gallery.model == gallery.wanted_model,
            RequestError::Conflict("the gallery is being indexed; train once that is done".into())
        );
        (self.store).start_job(gallery, &serde_json::to_string(settings)?)
    }

    pub fn stop_job(&self, gallery: &GalleryRow) -> Result<()> {
        self.store.stop_job(gallery.id)
    }

    pub fn resume_job(&self, gallery: &GalleryRow) -> Result<()> {
        self.store.resume_job(gallery.id)
    }

    pub fn discard_job(&self, gallery: &GalleryRow) -> Result<()> {
        self.change(|store| store.discard_job(gallery.id))
    }

    pub(crate) fn job(&self, gallery: &GalleryRow) -> Result<Option<Job>> {
        let Some(row) = self.store.job(gallery.id)? else {
            return Ok(None);
        };
        let finished = (row.progress.as_deref().map(serde_json::from_str)).transpose()?;
        Ok(Some(Job {
            progress: finished.or_else(|| read_report(&self.job_folder(row.id), PROGRESS_FILE)),
            settings: serde_json::from_str(&row.settings)?,
            id: row.id,
            state: row.state,
            reason: row.reason,
            base_model: row.base_model,
            model: row.model,
        }))
    }

    pub(crate) fn job_folder(&self, job: JobId) -> PathBuf {
        self.data.jobs().join(job.to_string())
    }

    /// A job's folder holds copies of faces, which go as soon as it cannot be resumed.
    pub(crate) fn remove_old_job_folders(&self) -> Result<()> {
        // The folders are listed before the jobs, so that a job which begins meanwhile keeps its folder.
        let listing = fs::read_dir(self.data.jobs());
        let folders = Vec::from_iter(listing.into_iter().flatten().flatten());
        if folders.is_empty() {
            return Ok(());
        }
        let mut jobs = self.store.jobs()?;
        jobs.retain(|job| job.state != JobState::Finished);
        for folder in folders {
            let id = folder.file_name().to_string_lossy().parse();
            if id.is_ok_and(|id: JobId| jobs.iter().all(|job| job.id != id)) {
                // Removal is retried, since the job may still be writing there, or the server may be removing it too.
                let path = folder.path();
                let is_gone = (0..5).any(|_| fs::remove_dir_all(&path).is_ok() || !path.exists());
                let path = path.display();
                ensure!(is_gone, "cannot remove {path}, which holds copies of faces");
            }
        }
        Ok(())
    }
}

/// One of the files that a job's process writes, if it is there.
pub(crate) fn read_report<T: serde::de::DeserializeOwned>(folder: &Path, name: &str) -> Option<T> {
    serde_json::from_slice(&fs::read(folder.join(name)).ok()?).ok()
}
