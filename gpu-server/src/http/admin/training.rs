use axum::Json;
use serde::Deserialize;
use sketchless_service::{JobSettings, Service, TrainingState};
use utoipa::IntoParams;

use super::extractors::{AdminGallery, GalleryName, JsonBody, NoContent, Parameters};
use crate::http::error::ApiError;

/// The gallery's training job and its model
#[utoipa::path(get, path = "/galleries/{gallery}/training", params(GalleryName), responses((status = OK, body = TrainingState)))]
pub async fn watch_job(gallery: AdminGallery) -> Result<Json<TrainingState>, ApiError> {
    gallery.call(Service::training_state).map(Json)
}

/// Starts tuning the gallery's model to its photos and its recorded drawings
#[utoipa::path(post, path = "/galleries/{gallery}/training", params(GalleryName), request_body = JobSettings, responses((status = NO_CONTENT)))]
pub async fn start_job(gallery: AdminGallery, settings: JsonBody<JobSettings>) -> NoContent {
    let settings = settings?.0;
    gallery.change(|service, row| service.start_job(row, &settings))
}

/// Ends the job for good, with its checkpoint and its copies of the faces
#[utoipa::path(delete, path = "/galleries/{gallery}/training", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn discard_job(gallery: AdminGallery) -> NoContent {
    gallery.change(Service::discard_job)
}

/// Stops the job, and keeps its last checkpoint
#[utoipa::path(post, path = "/galleries/{gallery}/training/stop", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn stop_job(gallery: AdminGallery) -> NoContent {
    gallery.change(Service::stop_job)
}

/// Goes on with a job that was stopped, or that failed
#[utoipa::path(post, path = "/galleries/{gallery}/training/resume", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn resume_job(gallery: AdminGallery) -> NoContent {
    gallery.change(Service::resume_job)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SwitchParameters {
    /// Switch to a model that was not shown to be better.
    #[serde(default)]
    anyway: bool,
}

/// Switches the gallery to the job's model. The old one answers until the photos are embedded again
#[utoipa::path(post, path = "/galleries/{gallery}/training/switch", params(GalleryName, SwitchParameters), responses((status = NO_CONTENT)))]
pub async fn switch_model(
    gallery: AdminGallery,
    parameters: Parameters<SwitchParameters>,
) -> NoContent {
    let anyway = parameters?.anyway;
    gallery.change(|service, row| service.use_trained_model(row, anyway))
}

/// Goes back to the model before the last switch, which a second call undoes
#[utoipa::path(post, path = "/galleries/{gallery}/roll-back", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn roll_back(gallery: AdminGallery) -> NoContent {
    gallery.change(Service::roll_back)
}
