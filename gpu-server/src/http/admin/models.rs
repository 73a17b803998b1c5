//! A model travels as a zip of its folder.

use axum::body::Body;
use axum::response::IntoResponse;
use sketchless_engine::{CARD_FILE, WEIGHTS_FILE};
use sketchless_service::RequestError;

use super::extractors::{AdminGallery, GalleryName, NoContent};
use super::zip_files::{MOST_MODEL_BYTES, unzipped_model, zipped};
use crate::http::error::ApiError;
use crate::http::openapi::File;

/// The model that answers the gallery's searches, with its data, recipe, seed and scores
#[utoipa::path(
    get, path = "/galleries/{gallery}/model", params(GalleryName),
    responses((status = OK, body = File, content_type = "application/zip"))
)]
pub async fn download_model(gallery: AdminGallery) -> Result<impl IntoResponse, ApiError> {
    gallery.call(|service, row| {
        let model = service.gallery_model(row)?;
        zipped(|add| {
            add(CARD_FILE, &model.card()?).and_then(|()| add(WEIGHTS_FILE, model.weights()))
        })
    })
}

/// Switches the gallery to this model. The old one answers until the photos are embedded again
#[utoipa::path(
    put, path = "/galleries/{gallery}/model", params(GalleryName),
    request_body(content = File, content_type = "application/zip"), responses((status = NO_CONTENT))
)]
pub async fn upload_model(gallery: AdminGallery, body: Body) -> NoContent {
    let limits = &gallery.app.limits;
    let archive = limits.read(None, body, MOST_MODEL_BYTES).await?;
    let unusable = |error| RequestError::Invalid(format!("cannot use the model: {error:#}"));
    gallery.change(|service, row| {
        service.use_model(row, &unzipped_model(&archive.bytes).map_err(unusable)?)
    })
}
