use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{ApiError, Asked, Done, GalleryName, Managed, Sent};
use crate::http::openapi::File;
use crate::store::{Added, ListedPhoto, MAX_UPLOAD_BYTES};

const MOST_LISTED: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Page {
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
pub struct Named {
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
#[utoipa::path(get, path = "/galleries/{gallery}/photos", params(GalleryName, Page), responses((status = OK, body = Vec<ListedPhoto>)))]
pub async fn list_photos(
    gallery: Managed,
    page: Asked<Page>,
) -> Result<Json<Vec<ListedPhoto>>, ApiError> {
    let Page {
        find,
        offset,
        limit,
    } = page?.0;
    let limit = limit.unwrap_or(MOST_LISTED).min(MOST_LISTED);
    gallery.read(|store, row| store.list_photos(row, &find, offset, limit).map(Json))
}

/// Stores a photo, which can be searched once it is indexed
#[utoipa::path(
    post, path = "/galleries/{gallery}/photos", params(GalleryName, Named),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = CREATED, body = Added))
)]
pub async fn add_photo(
    gallery: Managed,
    named: Asked<Named>,
    body: Body,
) -> Result<(StatusCode, Json<Added>), ApiError> {
    let file = gallery
        .app
        .limits
        .read(None, body, MAX_UPLOAD_BYTES)
        .await?;
    let name = named?.0.photo;
    let added = gallery.read(|store, row| store.add_photo(row, &name, &file.bytes))?;
    Ok((StatusCode::CREATED, Json(added)))
}

/// Sets the words that are shown in place of a photo's name
#[utoipa::path(patch, path = "/galleries/{gallery}/photos", params(GalleryName, Named), request_body = Caption, responses((status = NO_CONTENT)))]
pub async fn set_caption(gallery: Managed, named: Asked<Named>, sent: Sent<Caption>) -> Done {
    let (photo, caption) = (named?.0.photo, sent?.0.caption);
    gallery.change(|store, row| store.set_caption(row.id, &photo, &caption))?;
    Ok(StatusCode::NO_CONTENT)
}

/// Deletes a photo with its crops, thumbnails and vectors, and leaves the folder as it is
#[utoipa::path(delete, path = "/galleries/{gallery}/photos", params(GalleryName, Named), responses((status = NO_CONTENT)))]
pub async fn delete_photo(gallery: Managed, named: Asked<Named>) -> Done {
    let photo = named?.0.photo;
    gallery.change(|store, row| store.delete_photo(row.id, &photo))?;
    Ok(StatusCode::NO_CONTENT)
}

/// Takes a wrong crop out of the search
#[utoipa::path(delete, path = "/galleries/{gallery}/faces", params(GalleryName, NamedFace), responses((status = NO_CONTENT)))]
pub async fn remove_face(gallery: Managed, named: Asked<NamedFace>) -> Done {
    let NamedFace { photo, face } = named?.0;
    gallery.change(|store, row| store.remove_face(row, &photo, face))?;
    Ok(StatusCode::NO_CONTENT)
}

/// Brings back a folder's photo that was deleted, includes a picture with no face, or brings back the crops that were removed from a photo
#[utoipa::path(post, path = "/galleries/{gallery}/restore", params(GalleryName, Named), responses((status = NO_CONTENT)))]
pub async fn restore_photo(gallery: Managed, named: Asked<Named>) -> Done {
    let photo = named?.0.photo;
    gallery.change(|store, row| store.restore_photo(row.id, &photo))?;
    Ok(StatusCode::NO_CONTENT)
}
