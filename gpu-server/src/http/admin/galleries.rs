use std::path::PathBuf;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use sketchless_service::{GalleryState, LeftOut, Service};
use utoipa::ToSchema;

use super::extractors::{AdminGallery, GalleryName, JsonBody, NoContent};
use crate::http::app::App;
use crate::http::error::ApiError;

/// Every gallery, with how far it is indexed
#[utoipa::path(get, path = "/galleries", responses((status = OK, body = Vec<GalleryState>)))]
pub async fn list_galleries(State(app): State<App>) -> Result<Json<Vec<GalleryState>>, ApiError> {
    app.call(Service::galleries).map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGallery {
    name: String,
    /// A folder on the server to keep in step with.
    #[schema(value_type = Option<String>)]
    folder: Option<PathBuf>,
}

/// Makes a gallery
#[utoipa::path(post, path = "/galleries", request_body = NewGallery, responses((status = CREATED, body = GalleryState)))]
pub async fn create_gallery(
    State(app): State<App>,
    new: JsonBody<NewGallery>,
) -> Result<(StatusCode, Json<GalleryState>), ApiError> {
    let NewGallery { name, folder } = new?.0;
    let state = app.call(|service| service.create_gallery(&name, folder.as_deref()))?;
    Ok((StatusCode::CREATED, Json(state)))
}

/// Deletes a gallery with its uploads and keys, and leaves its folder as it is
#[utoipa::path(delete, path = "/galleries/{gallery}", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn delete_gallery(gallery: AdminGallery) -> NoContent {
    gallery.change(|service, row| service.delete_gallery(row, |_| Ok(())))
}

/// The files that could not be read, and the photos that are not shown
#[utoipa::path(get, path = "/galleries/{gallery}/left-out", params(GalleryName), responses((status = OK, body = LeftOut)))]
pub async fn left_out(gallery: AdminGallery) -> Result<Json<LeftOut>, ApiError> {
    gallery.call(Service::left_out).map(Json)
}
