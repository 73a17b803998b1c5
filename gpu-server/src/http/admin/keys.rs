use anyhow::Result;
use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::StatusCode;
use qrcode::QrCode;
use qrcode::render::{svg, unicode::Dense1x2};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ApiError, GalleryName, Managed, Sent};
use crate::store::{GalleryRow, Key, KeyId, KeyTerms};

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

/// `address` ends in a slash.
pub fn link(address: &str, gallery: &GalleryRow, key: &Key) -> Result<String> {
    let name = Some(&gallery.name).filter(|_| !gallery.is_default);
    let query = serde_urlencoded::to_string([("gallery", name), ("key", Some(&key.secret))])?;
    Ok(format!("{address}?{query}"))
}

/// For a terminal. It sets its own colours, since a camera needs dark on light.
pub fn qr_code(link: &str, in_colour: bool) -> Result<String> {
    let code = QrCode::new(link)?.render::<Dense1x2>().build();
    let (before, after) = if in_colour {
        ("\x1b[30;107m", "\x1b[0m")
    } else {
        ("", "")
    };
    Ok(code
        .lines()
        .map(|line| format!("{before}{line}{after}\n"))
        .collect())
}

fn shown(gallery: &Managed, key: Key) -> Result<SearchKey> {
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
pub async fn list_keys(gallery: Managed) -> Result<Json<Vec<SearchKey>>, ApiError> {
    gallery.read(|store, row| {
        let keys = store
            .keys(row.id)?
            .into_iter()
            .map(|key| shown(&gallery, key));
        keys.collect::<Result<_>>().map(Json)
    })
}

/// Makes a key that can search this gallery, and do nothing else
#[utoipa::path(post, path = "/galleries/{gallery}/keys", params(GalleryName), request_body = NewKey, responses((status = CREATED, body = SearchKey)))]
pub async fn create_key(
    gallery: Managed,
    new: Sent<NewKey>,
) -> Result<(StatusCode, Json<SearchKey>), ApiError> {
    let NewKey {
        label,
        names,
        until,
    } = new?.0;
    let terms = KeyTerms { names, until };
    let key =
        gallery.read(|store, row| shown(&gallery, store.create_key(row.id, &label, &terms)?))?;
    Ok((StatusCode::CREATED, Json(key)))
}

/// Revokes a key, and closes the streams that were opened with it
#[utoipa::path(delete, path = "/galleries/{gallery}/keys/{id}", params(GalleryName, ("id" = i64, Path)), responses((status = NO_CONTENT)))]
pub async fn revoke_key(
    gallery: Managed,
    path: Result<Path<(String, KeyId)>, PathRejection>,
) -> Result<StatusCode, ApiError> {
    let (_, id) = path.map_err(|_| ApiError::not_found())?.0;
    gallery.read(|store, row| store.revoke_key(row.id, id))?;
    Ok(StatusCode::NO_CONTENT)
}
