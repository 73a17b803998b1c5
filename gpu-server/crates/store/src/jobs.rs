//! Training jobs. A gallery has at most one, and one runs at a time.

use anyhow::{Result, ensure};
use rusqlite::{Connection, Params};
use serde::Serialize;
use utoipa::ToSchema;

use crate::database::{RequestError, Store};
use crate::galleries::{GalleryId, GalleryRow};
use crate::models;
use crate::models::ModelRow;
use crate::sql::{all, count_changed, run};

pub type JobId = i64;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobState {
    Running,
    Stopped,
    Failed,
    Finished,
}

/// `settings` and `progress` are JSON, which the store only keeps.
pub struct JobRow {
    pub id: JobId,
    pub gallery: GalleryId,
    pub state: JobState,
    pub settings: String,
    pub reason: Option<String>,
    pub base_model: String,
    pub model: Option<String>,
    pub progress: Option<String>,
}

impl Store {
    pub fn jobs(&self) -> Result<Vec<JobRow>> {
        self.read(|db| rows(db, "", []))
    }

    pub fn job(&self, gallery: GalleryId) -> Result<Option<JobRow>> {
        self.read(|db| Ok(rows(db, "WHERE gallery = ?", [gallery])?.pop()))
    }

    pub fn start_job(&self, gallery: &GalleryRow, settings: &str) -> Result<()> {
        self.write(|db| {
            let has_one = RequestError::Conflict("the gallery has a job; resume it, or discard it first".into());
            ensure!(rows(db, "WHERE gallery = ?", [gallery.id])?.is_empty(), has_one);
            ensure_none_runs(db)?;
            let sql = "INSERT INTO jobs (gallery, state, settings, base_model) VALUES (?, 'running', ?, ?)";
            run(db, sql, (gallery.id, settings, &gallery.model))
        })
    }

    pub fn stop_job(&self, gallery: GalleryId) -> Result<()> {
        let sql = "UPDATE jobs SET state = 'stopped' WHERE gallery = ? AND state = 'running'";
        let stopped = self.write_even_if_full(|db| count_changed(db, sql, [gallery]))?;
        let has_none = RequestError::Conflict("the gallery has no job that is running".into());
        ensure!(stopped > 0, has_none);
        Ok(())
    }

    pub fn resume_job(&self, gallery: GalleryId) -> Result<()> {
        self.write(|db| {
            ensure_none_runs(db)?;
            let sql = "UPDATE jobs SET state = 'running', reason = NULL WHERE gallery = ? AND state != 'finished'";
            ensure!(count_changed(db, sql, [gallery])? > 0, RequestError::Conflict("the gallery has no job to resume".into()));
            Ok(())
        })
    }

    pub fn fail_job(&self, job: JobId, reason: &str) -> Result<()> {
        let sql = "UPDATE jobs SET state = 'failed', reason = ? WHERE id = ? AND state = 'running'";
        self.write_even_if_full(|db| run(db, sql, (reason, job)))
    }

    pub fn finish_job(&self, job: JobId, model: &ModelRow, progress: &str) -> Result<()> {
        self.write(|db| {
            models::insert(db, model)?;
            let sql = "UPDATE jobs SET state = 'finished', model = ?, progress = ? WHERE id = ?";
            run(db, sql, (&model.id, progress, job))
        })
    }

    /// Deletes the job and its model, unless the gallery uses that model or can roll back to it.
    pub fn discard_job(&self, gallery: GalleryId) -> Result<()> {
        let sql = "DELETE FROM jobs WHERE gallery = ?";
        let found = self.write_even_if_full(|db| count_changed(db, sql, [gallery]))?;
        ensure!(
            found > 0,
            RequestError::NotFound("the gallery has no job".into())
        );
        // A model is too large for the reserve, and the next purge takes it if there is no room now.
        let _ = self.commit(models::drop_unused);
        self.purge_contents(&[])
    }
}

fn ensure_none_runs(db: &Connection) -> Result<()> {
    let busy = RequestError::Conflict("a job is running, and one runs at a time".into());
    ensure!(rows(db, "WHERE state = 'running'", [])?.is_empty(), busy);
    Ok(())
}

fn rows(db: &Connection, filter: &str, params: impl Params) -> Result<Vec<JobRow>> {
    let sql = format!(
        "SELECT id, gallery, state, settings, reason, base_model, model, progress FROM jobs {filter}"
    );
    all(db, &sql, params, |row| {
        let (id, gallery, state, settings, reason, base_model, model, progress) = row.try_into()?;
        let state = match String::as_str(&state) {
            "running" => JobState::Running,
            "stopped" => JobState::Stopped,
            "finished" => JobState::Finished,
            _ => JobState::Failed,
        };
        Ok(JobRow {
            id,
            gallery,
            state,
            settings,
            reason,
            base_model,
            model,
            progress,
        })
    })
}

/// Call this when something that a job has copied is deleted. An unfinished job gets a new id, so
/// that its folder is removed and it begins afresh.
pub(crate) fn reset_inputs(db: &Connection, gallery: GalleryId) -> Result<()> {
    let afresh = "INSERT OR REPLACE INTO jobs (gallery, state, settings, reason, base_model)
                  SELECT gallery, state, settings, reason, base_model FROM jobs WHERE gallery = ? AND state != 'finished'";
    run(db, afresh, [gallery])?;
    let sql =
        "UPDATE jobs SET progress = json_set(progress, '$.samples', json('[]')) WHERE gallery = ?";
    run(db, sql, [gallery])
}
