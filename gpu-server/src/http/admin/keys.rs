use anyhow::Result;
use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::StatusCode;
use qrcode::QrCode;
use qrcode::render::svg;
use serde::{Deserialize, Serialize};
use sketchless_service::{Key, KeyId, KeyOptions, Service};
use utoipa::ToSchema;

use super::extractors::{AdminGallery, GalleryName, JsonBody, NoContent};
use crate::http::error::ApiError;
use crate::http::link::link;

#[derive(Serialize, ToSchema)]
pub struct SearchKey {
    id: i64,
    label: String,
    key: String,
    names: bool,
    until: Option<String>,
    /// Whether its last day has passed.
    ended: bool,
    /// The drawing page, with this gallery and key.
    link: String,
    /// That link as a QR code, in SVG.
    qr: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    /// Who has it, or where it is published.
    #[serde(default)]
    label: String,
    /// Whether it is told the names of files. Otherwise it knows photos by their ids.
    #[serde(default)]
    names: bool,
    /// Its last day, as YYYY-MM-DD in the server's time zone.
    until: Option<String>,
}

fn described(gallery: &AdminGallery, key: Key) -> Result<SearchKey> {
    let link = link(&gallery.app.policy.address, &gallery.row, &key)?;
    Ok(SearchKey {
        id: key.id,
        label: key.label,
        key: key.secret,
        names: key.terms.names,
        until: key.terms.until,
        ended: key.ended,
        qr: QrCode::new(&link)?.render::<svg::Color>().build(),
        link,
    })
}

/// The gallery's search keys
#[utoipa::path(get, path = "/galleries/{gallery}/keys", params(GalleryName), responses((status = OK, body = Vec<SearchKey>)))]
pub async fn list_keys(gallery: AdminGallery) -> Result<Json<Vec<SearchKey>>, ApiError> {
    let keys = gallery.call(Service::keys)?.into_iter();
    let keys: Result<_> = keys.map(|key| described(&gallery, key)).collect();
    Ok(Json(keys?))
}

/// Makes a key that can search this gallery, and do nothing else
#[utoipa::path(post, path = "/galleries/{gallery}/keys", params(GalleryName), request_body = NewKey, responses((status = CREATED, body = SearchKey)))]
pub async fn create_key(
    gallery: AdminGallery,
    new: JsonBody<NewKey>,
) -> Result<(StatusCode, Json<SearchKey>), ApiError> {
    let new = new?.0;
    let (names, until) = (new.names, new.until);
    let terms = KeyOptions { names, until };
    let key = gallery.call(|service, row| service.create_key(row, &new.label, &terms))?;
    Ok((StatusCode::CREATED, Json(described(&gallery, key)?)))
}

/// Revokes a key, and closes the streams that were opened with it
#[utoipa::path(delete, path = "/galleries/{gallery}/keys/{id}", params(GalleryName, ("id" = i64, Path)), responses((status = NO_CONTENT)))]
pub async fn revoke_key(
    gallery: AdminGallery,
    path: Result<Path<(String, KeyId)>, PathRejection>,
) -> NoContent {
    let (_, id) = path.map_err(|_| ApiError::not_found())?.0;
    gallery.change(|service, row| service.revoke_key(row, id))
}
