use anyhow::{Result, ensure};
use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{ApiError, Asked, Done, GalleryName, Managed, Sent};
use crate::store::{JobRow, JobSettings, Refused};
use crate::training::Verdict;

#[derive(Serialize, ToSchema)]
pub struct Training {
    job: Option<JobRow>,
    /// The one that answers searches now.
    model: Option<String>,
    /// The one that the gallery was switched to, in place of the server's own.
    chosen_model: Option<String>,
    /// Whether the photos are being embedded with another model, which will then take over.
    switching: bool,
    can_roll_back: bool,
    recording: bool,
    recordings: usize,
    newest_recording: Option<i64>,
}

/// The gallery's training job and its model
#[utoipa::path(get, path = "/galleries/{gallery}/training", params(GalleryName), responses((status = OK, body = Training)))]
pub async fn watch_job(gallery: Managed) -> Result<Json<Training>, ApiError> {
    let library = &gallery.app.library;
    gallery.read(|store, row| {
        let shelved = row
            .is_live
            .then(|| library.shelf(row.id).borrow().gallery.clone())
            .flatten();
        let model = shelved.map(|gallery| gallery.engine.model_id().to_owned());
        let (recordings, newest_recording) = store.count_recordings(row.id)?;
        Ok(Json(Training {
            job: store.job(row.id)?.map(|job| library.with_progress(job)),
            switching: row.is_live && model.as_deref() != Some(library.model_for(row)),
            model,
            chosen_model: row.chosen_model.clone(),
            can_roll_back: row.can_roll_back,
            recording: row.is_recording,
            recordings,
            newest_recording,
        }))
    })
}

/// Starts tuning the gallery's model to its photos and its recorded drawings
#[utoipa::path(post, path = "/galleries/{gallery}/training", params(GalleryName), request_body = JobSettings, responses((status = NO_CONTENT)))]
pub async fn start_job(gallery: Managed, settings: Sent<JobSettings>) -> Done {
    let settings = settings?.0;
    gallery.read(|store, row| {
        store
            .start_job(row, &settings)
            .map(|()| StatusCode::NO_CONTENT)
    })
}

/// Ends the job for good, with its checkpoint and its copies of the faces
#[utoipa::path(delete, path = "/galleries/{gallery}/training", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn discard_job(gallery: Managed) -> Done {
    gallery.read(|store, row| store.discard_job(row.id).map(|()| StatusCode::NO_CONTENT))
}

/// Stops the job, and keeps its last checkpoint
#[utoipa::path(post, path = "/galleries/{gallery}/training/stop", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn stop_job(gallery: Managed) -> Done {
    gallery.read(|store, row| store.stop_job(row.id).map(|()| StatusCode::NO_CONTENT))
}

/// Goes on with a job that was stopped, or that failed
#[utoipa::path(post, path = "/galleries/{gallery}/training/resume", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn resume_job(gallery: Managed) -> Done {
    gallery.read(|store, row| store.resume_job(row.id).map(|()| StatusCode::NO_CONTENT))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Insisting {
    /// Switch to a model that was not shown to be better.
    #[serde(default)]
    anyway: bool,
}

/// Switches the gallery to the job's model. The old one answers until the photos are embedded again
#[utoipa::path(post, path = "/galleries/{gallery}/training/switch", params(GalleryName, Insisting), responses((status = NO_CONTENT)))]
pub async fn switch_model(gallery: Managed, insisting: Asked<Insisting>) -> Done {
    let Query(Insisting { anyway }) = insisting?;
    gallery.read(|store, row| {
        let finished = store
            .job(row.id)?
            .and_then(|job| Some((job.model?, job.base_model, job.progress?.comparison?)));
        let (model, base, comparison) =
            finished.ok_or(Refused::Conflict("the gallery has no finished job".into()))?;
        let refusal =
            |why: &str| Refused::Conflict(format!("{why} Add ?anyway=true to switch all the same"));
        let library = &gallery.app.library;
        let current = library.model_for(row);
        ensure!(
            anyway || comparison.verdict == Verdict::Better,
            refusal(&comparison.advice)
        );
        ensure!(
            anyway || [&*base, &*model].contains(&current),
            refusal("It was compared with another model than the gallery has now.")
        );
        store
            .choose_model(row.id, &store.model(&model)?, &library.model_id)
            .map(|()| StatusCode::NO_CONTENT)
    })
}

/// Goes back to the model before the last switch, which a second call undoes
#[utoipa::path(post, path = "/galleries/{gallery}/roll-back", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn roll_back(gallery: Managed) -> Done {
    let own = &gallery.app.library.model_id;
    gallery.read(|store, row| {
        store
            .roll_back(row.id, own)
            .map(|()| StatusCode::NO_CONTENT)
    })
}
