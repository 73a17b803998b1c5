//! Erasing one person from every gallery.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use sketchless_service::{DEFAULT_LOOK_ALIKES, LookAlike, Receipt};
use utoipa::{IntoParams, ToSchema};

use super::extractors::{AdminGallery, GalleryName, JsonBody, Parameters};
use crate::http::app::App;
use crate::http::error::ApiError;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LookAlikeParameters {
    photo: String,
    #[serde(default)]
    face: usize,
    /// How many to give of each gallery. The default is 24.
    limit: Option<usize>,
}

/// The faces of every gallery that look most like this one
#[utoipa::path(get, path = "/galleries/{gallery}/look-alikes", params(GalleryName, LookAlikeParameters), responses((status = OK, body = Vec<LookAlike>)))]
pub async fn list_look_alikes(
    gallery: AdminGallery,
    parameters: Parameters<LookAlikeParameters>,
) -> Result<Json<Vec<LookAlike>>, ApiError> {
    let LookAlikeParameters { photo, face, limit } = parameters?.0;
    let most = limit.unwrap_or(DEFAULT_LOOK_ALIKES);
    gallery.call(|service, row| service.look_alikes(row, &photo, face, most).map(Json))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Erasure {
    /// The ids of look-alikes.
    faces: Vec<String>,
    /// Only say what would go.
    #[serde(default)]
    preview: bool,
}

/// Erases faces from every gallery, and says what went and what remains
#[utoipa::path(post, path = "/erase", request_body = Erasure, responses((status = OK, body = Receipt)))]
pub async fn erase(
    State(app): State<App>,
    erasure: JsonBody<Erasure>,
) -> Result<Json<Receipt>, ApiError> {
    let Erasure { faces, preview } = erasure?.0;
    let faces: Result<Vec<_>, _> = faces.iter().map(|face| face.parse()).collect();
    let faces = faces
        .map_err(|_| ApiError::unprocessable("invalid", "`faces` takes the ids of look-alikes"))?;
    app.call(|service| service.erase(&faces, preview).map(Json))
}
