use axum::Json;
use axum::response::IntoResponse;
use serde::Deserialize;
use sketchless_service::{Recording, WhichRecordings};
use utoipa::{IntoParams, ToSchema};

use super::extractors::{AdminGallery, GalleryName, JsonBody, NoContent, Parameters};
use super::zip_files::zipped;
use crate::http::error::ApiError;
use crate::http::openapi::File;

const PAGE: usize = 24;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordingSwitch {
    on: bool,
}

/// Switches on or off whether people are asked to give their practice drawings
#[utoipa::path(put, path = "/galleries/{gallery}/recording", params(GalleryName), request_body = RecordingSwitch, responses((status = NO_CONTENT)))]
pub async fn set_recording(gallery: AdminGallery, switch: JsonBody<RecordingSwitch>) -> NoContent {
    let is_on = switch?.on;
    gallery.change(|service, row| service.set_recording(row, is_on))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Offset {
    #[serde(default)]
    offset: usize,
}

/// The recorded drawings, newest first and 24 at a time
#[utoipa::path(get, path = "/galleries/{gallery}/recordings", params(GalleryName, Offset), responses((status = OK, body = Vec<Recording>)))]
pub async fn list_recordings(
    gallery: AdminGallery,
    offset: Parameters<Offset>,
) -> Result<Json<Vec<Recording>>, ApiError> {
    let offset = offset?.offset;
    gallery.call(|service, row| service.recordings(row, offset, PAGE).map(Json))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RecordingSelection {
    id: Option<i64>,
    /// All that are listed, up to this id.
    through: Option<i64>,
    #[serde(default)]
    all: bool,
}

/// Deletes one recorded drawing, those up to one, or all
#[utoipa::path(delete, path = "/galleries/{gallery}/recordings", params(GalleryName, RecordingSelection), responses((status = NO_CONTENT)))]
pub async fn delete_recordings(
    gallery: AdminGallery,
    selection: Parameters<RecordingSelection>,
) -> NoContent {
    let RecordingSelection { id, through, all } = selection?.0;
    let which = match (id, through, all) {
        (Some(id), None, false) => WhichRecordings::One(id),
        (None, Some(id), false) => WhichRecordings::Through(id),
        (None, None, true) => WhichRecordings::All,
        _ => {
            let advice = "give one of `id`, `through` and `all=true`";
            return Err(ApiError::unprocessable("bad_query", advice));
        }
    };
    gallery.change(|service, row| service.delete_recordings(row, which))
}

/// The recorded drawings as a drawings file with their portraits, for `train` and `eval`
#[utoipa::path(
    get, path = "/galleries/{gallery}/recordings.zip", params(GalleryName),
    responses((status = OK, body = File, content_type = "application/zip"))
)]
pub async fn export_recordings(gallery: AdminGallery) -> Result<impl IntoResponse, ApiError> {
    gallery.call(|service, row| zipped(|add| service.export_recordings(row.id, add)))
}
