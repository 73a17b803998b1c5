use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use serde::Deserialize;
use sketchless_service::{AddedPhoto, ListedPhoto, MAX_UPLOAD_BYTES};
use utoipa::{IntoParams, ToSchema};

use super::extractors::{AdminGallery, GalleryName, JsonBody, NoContent, Parameters};
use crate::http::error::ApiError;
use crate::http::openapi::File;

const MOST_LISTED: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// Only photos whose name or caption holds this.
    #[serde(default)]
    find: String,
    #[serde(default)]
    offset: usize,
    /// At most 1,000, which is the default.
    limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct NamedPhoto {
    /// A photo's name or its id.
    photo: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct NamedFace {
    photo: String,
    face: usize,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Caption {
    /// An empty one takes the caption away.
    caption: String,
}

/// The photos in order of name, with their faces
#[utoipa::path(get, path = "/galleries/{gallery}/photos", params(GalleryName, Paging), responses((status = OK, body = Vec<ListedPhoto>)))]
pub async fn list_photos(
    gallery: AdminGallery,
    page: Parameters<Paging>,
) -> Result<Json<Vec<ListedPhoto>>, ApiError> {
    let page = page?.0;
    let limit = page.limit.unwrap_or(MOST_LISTED).min(MOST_LISTED);
    let photos = gallery.call(|service, row| service.photos(row, &page.find, page.offset, limit));
    photos.map(Json)
}

/// Stores a photo, which can be searched once it is indexed
#[utoipa::path(
    post, path = "/galleries/{gallery}/photos", params(GalleryName, NamedPhoto),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = CREATED, body = AddedPhoto))
)]
pub async fn add_photo(
    gallery: AdminGallery,
    named: Parameters<NamedPhoto>,
    body: Body,
) -> Result<(StatusCode, Json<AddedPhoto>), ApiError> {
    let limits = &gallery.app.limits;
    let file = limits.read(None, body, MAX_UPLOAD_BYTES).await?;
    let name = named?.0.photo;
    let added = gallery.call(|service, row| service.add_photo(row, &name, &file.bytes))?;
    Ok((StatusCode::CREATED, Json(added)))
}

/// Sets the words that are shown in place of a photo's name
#[utoipa::path(patch, path = "/galleries/{gallery}/photos", params(GalleryName, NamedPhoto), request_body = Caption, responses((status = NO_CONTENT)))]
pub async fn set_caption(
    gallery: AdminGallery,
    named: Parameters<NamedPhoto>,
    sent: JsonBody<Caption>,
) -> NoContent {
    let (photo, caption) = (named?.0.photo, sent?.0.caption);
    gallery.change(|service, row| service.set_caption(row, &photo, &caption))
}

/// Deletes a photo with its crops, thumbnails and vectors, and leaves the folder as it is
#[utoipa::path(delete, path = "/galleries/{gallery}/photos", params(GalleryName, NamedPhoto), responses((status = NO_CONTENT)))]
pub async fn delete_photo(gallery: AdminGallery, named: Parameters<NamedPhoto>) -> NoContent {
    let photo = named?.0.photo;
    gallery.change(|service, row| service.delete_photo(row, &photo))
}

/// Takes a wrong crop out of the search
#[utoipa::path(delete, path = "/galleries/{gallery}/faces", params(GalleryName, NamedFace), responses((status = NO_CONTENT)))]
pub async fn remove_face(gallery: AdminGallery, named: Parameters<NamedFace>) -> NoContent {
    let NamedFace { photo, face } = named?.0;
    gallery.change(|service, row| service.remove_face(row, &photo, face))
}

/// Brings back a folder's photo that was deleted, includes a picture with no face, or brings back the crops that were removed from a photo
#[utoipa::path(post, path = "/galleries/{gallery}/restore", params(GalleryName, NamedPhoto), responses((status = NO_CONTENT)))]
pub async fn restore_photo(gallery: AdminGallery, named: Parameters<NamedPhoto>) -> NoContent {
    let photo = named?.0.photo;
    gallery.change(|service, row| service.restore_photo(row, &photo))
}
