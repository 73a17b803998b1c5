//! Training jobs. A gallery has at most one, and one runs at a time.

use anyhow::{Result, ensure};
use rusqlite::{Connection, Params};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{GalleryId, GalleryRow, Refused, Store, all, models, purge, run};
use crate::model::StoredModel;
use crate::training::Progress;

const MOST_STEPS: usize = 10_000_000;

pub type JobId = i64;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobState {
    Running,
    Stopped,
    Failed,
    Finished,
}

/// Those that are left out are the recipe's.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JobSettings {
    pub steps: Option<usize>,
    pub learning_rate: Option<f64>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct JobRow {
    #[schema(value_type = i64)]
    pub id: JobId,
    #[serde(skip)]
    pub gallery: GalleryId,
    pub state: JobState,
    pub settings: JobSettings,
    /// Why it failed.
    pub reason: Option<String>,
    /// The gallery's model when it began, and the one that it made.
    pub base_model: String,
    pub model: Option<String>,
    /// None while it studies the photos.
    pub progress: Option<Progress>,
}

impl Store {
    pub fn jobs(&self) -> Result<Vec<JobRow>> {
        self.read(|db| rows(db, "", []))
    }

    pub fn job(&self, gallery: GalleryId) -> Result<Option<JobRow>> {
        Ok(self
            .read(|db| rows(db, "WHERE gallery = ?", [gallery]))?
            .pop())
    }

    pub fn start_job(&self, gallery: &GalleryRow, settings: &JobSettings) -> Result<()> {
        let is_sane = settings
            .steps
            .is_none_or(|steps| (1..=MOST_STEPS).contains(&steps))
            && settings.learning_rate.is_none_or(|rate| rate > 0.0);
        ensure!(
            is_sane,
            Refused::Invalid(format!(
                "a job has 1 to {MOST_STEPS} steps, and a learning rate above 0"
            ))
        );
        let is_settled = gallery.model.is_some() && gallery.model == gallery.wanted_model;
        ensure!(
            is_settled,
            Refused::Conflict("the gallery is being indexed; train once that is done".into())
        );
        self.write(|db| {
            let has_one = Refused::Conflict("the gallery has a job; resume it, or discard it first".into());
            ensure!(rows(db, "WHERE gallery = ?", [gallery.id])?.is_empty(), has_one);
            ensure_none_runs(db)?;
            let sql = "INSERT INTO jobs (gallery, state, settings, base_model) VALUES (?, 'running', ?, ?)";
            run(db, sql, (gallery.id, serde_json::to_string(settings)?, &gallery.model)).map(drop)
        })
    }

    pub fn stop_job(&self, gallery: GalleryId) -> Result<()> {
        let sql = "UPDATE jobs SET state = 'stopped' WHERE gallery = ? AND state = 'running'";
        let stopped = self.write_even_if_full(|db| run(db, sql, [gallery]))?;
        ensure!(
            stopped > 0,
            Refused::Conflict("the gallery has no job that is running".into())
        );
        Ok(())
    }

    pub fn resume_job(&self, gallery: GalleryId) -> Result<()> {
        self.write(|db| {
            ensure_none_runs(db)?;
            let sql = "UPDATE jobs SET state = 'running', reason = NULL WHERE gallery = ? AND state != 'finished'";
            ensure!(run(db, sql, [gallery])? > 0, Refused::Conflict("the gallery has no job to resume".into()));
            Ok(())
        })
    }

    pub fn fail_job(&self, job: JobId, reason: &str) -> Result<()> {
        let sql = "UPDATE jobs SET state = 'failed', reason = ? WHERE id = ? AND state = 'running'";
        self.write_even_if_full(|db| run(db, sql, (reason, job)).map(drop))
    }

    pub fn finish_job(&self, job: JobId, model: &StoredModel, progress: &Progress) -> Result<()> {
        let id = model.id()?;
        self.write(|db| {
            models::insert(db, &id, model)?;
            let sql = "UPDATE jobs SET state = 'finished', model = ?, progress = ? WHERE id = ?";
            run(db, sql, (&id, serde_json::to_string(progress)?, job)).map(drop)
        })
    }

    /// Its model goes too, unless the gallery uses it or can roll back to it.
    pub fn discard_job(&self, gallery: GalleryId) -> Result<()> {
        let found =
            self.write_even_if_full(|db| run(db, "DELETE FROM jobs WHERE gallery = ?", [gallery]))?;
        ensure!(found > 0, Refused::Missing("the gallery has no job".into()));
        // A model is too large for the reserve, and the next purge takes it if there is no room now.
        let _ = self.commit(purge::drop_unused_models);
        self.purge_contents(&[])
    }
}

fn ensure_none_runs(db: &Connection) -> Result<()> {
    let busy = Refused::Conflict("a job is running, and one runs at a time".into());
    ensure!(rows(db, "WHERE state = 'running'", [])?.is_empty(), busy);
    Ok(())
}

fn rows(db: &Connection, filter: &str, params: impl Params) -> Result<Vec<JobRow>> {
    let sql = format!(
        "SELECT id, gallery, state, settings, reason, base_model, model, progress FROM jobs {filter}"
    );
    type Columns = (
        JobId,
        GalleryId,
        String,
        String,
        Option<String>,
        String,
        Option<String>,
        Option<String>,
    );
    let read = |(id, gallery, state, settings, reason, base_model, model, progress): Columns| {
        Ok(JobRow {
            state: serde_json::from_value(state.into())?,
            settings: serde_json::from_str(&settings)?,
            progress: progress.as_deref().map(serde_json::from_str).transpose()?,
            id,
            gallery,
            reason,
            base_model,
            model,
        })
    };
    all(db, &sql, params, |row| row.try_into())?
        .into_iter()
        .map(read)
        .collect()
}

/// For when something that a job has copied is deleted. An unfinished one gets a new id, so its
/// folder goes and it begins afresh.
pub(super) fn forget_inputs(db: &Connection, gallery: GalleryId) -> Result<()> {
    let afresh = "INSERT OR REPLACE INTO jobs (gallery, state, settings, reason, base_model)
                  SELECT gallery, state, settings, reason, base_model FROM jobs WHERE gallery = ? AND state != 'finished'";
    run(db, afresh, [gallery])?;
    run(
        db,
        "UPDATE jobs SET progress = json_set(progress, '$.samples', json('[]')) WHERE gallery = ?",
        [gallery],
    )
    .map(drop)
}
