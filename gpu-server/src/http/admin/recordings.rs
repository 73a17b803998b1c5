use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{ApiError, Asked, Done, GalleryName, Managed, Sent, zipped};
use crate::http::openapi::File;
use crate::store::{Recording, WhichRecordings};

const PAGE: usize = 24;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    on: bool,
}

/// Switches on or off whether people are asked to give their practice drawings
#[utoipa::path(put, path = "/galleries/{gallery}/recording", params(GalleryName), request_body = Switch, responses((status = NO_CONTENT)))]
pub async fn set_recording(gallery: Managed, switch: Sent<Switch>) -> Done {
    let is_on = switch?.on;
    gallery.change(|store, row| {
        store
            .set_recording(row.id, is_on)
            .map(|()| StatusCode::NO_CONTENT)
    })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Skipping {
    #[serde(default)]
    offset: usize,
}

/// The recorded drawings, newest first and 24 at a time
#[utoipa::path(get, path = "/galleries/{gallery}/recordings", params(GalleryName, Skipping), responses((status = OK, body = Vec<Recording>)))]
pub async fn list_recordings(
    gallery: Managed,
    skipping: Asked<Skipping>,
) -> Result<Json<Vec<Recording>>, ApiError> {
    let offset = skipping?.offset;
    gallery.read(|store, row| store.recordings(row.id, offset, PAGE).map(Json))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Doomed {
    id: Option<i64>,
    /// All that are listed, up to this id.
    through: Option<i64>,
    #[serde(default)]
    all: bool,
}

/// Deletes one recorded drawing, those up to one, or all
#[utoipa::path(delete, path = "/galleries/{gallery}/recordings", params(GalleryName, Doomed), responses((status = NO_CONTENT)))]
pub async fn delete_recordings(gallery: Managed, doomed: Asked<Doomed>) -> Done {
    let Doomed { id, through, all } = doomed?.0;
    let which = match (id, through, all) {
        (Some(id), None, false) => WhichRecordings::One(id),
        (None, Some(id), false) => WhichRecordings::Through(id),
        (None, None, true) => WhichRecordings::All,
        _ => {
            return Err(ApiError::unprocessable(
                "bad_query",
                "give one of `id`, `through` and `all=true`",
            ));
        }
    };
    gallery.read(|store, row| {
        store
            .delete_recordings(row.id, which)
            .map(|()| StatusCode::NO_CONTENT)
    })
}

/// The recorded drawings as a drawings file with their portraits, for `train` and `eval`
#[utoipa::path(
    get, path = "/galleries/{gallery}/recordings.zip", params(GalleryName),
    responses((status = OK, body = File, content_type = "application/zip"))
)]
pub async fn export_recordings(gallery: Managed) -> Result<impl IntoResponse, ApiError> {
    gallery.read(|store, row| zipped(|add| store.export_recordings(row.id, add)))
}
