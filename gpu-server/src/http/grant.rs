//! Keys, and the gallery that a request may search.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use super::access::Caller;
use super::{ApiError, App};
use crate::gallery::Gallery;
use crate::library::{Shelf, Shelved};
use crate::store::{GalleryId, Key, is_same_secret};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Choice {
    /// The gallery's name. Without one it is PHOTOS.
    gallery: Option<String>,
    /// A search key, where an Authorization header cannot be sent.
    key: Option<String>,
    /// Whether photos that are still being indexed for the first time may be searched.
    #[serde(default)]
    live: bool,
}

#[derive(Clone)]
pub struct Searcher {
    app: App,
    /// Without one, it may search every gallery.
    key: Option<Key>,
    pub gallery: Option<String>,
    pub is_live: bool,
    pub is_admin: bool,
}

fn bearer(request: &Request) -> Option<&str> {
    let (scheme, secret) = request
        .headers()
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then_some(secret.trim())
}

fn unauthorised(code: &str, message: &str) -> ApiError {
    ApiError::new(StatusCode::UNAUTHORIZED, code, message)
}

fn bad_key() -> ApiError {
    unauthorised(
        "bad_key",
        "the key is wrong or has been revoked; ask for a new link",
    )
}

pub async fn admit_admin(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    if !bearer(&request).is_some_and(|secret| is_same_secret(secret, &app.policy.admin_key)) {
        let advice = "this needs the admin key, as `Authorization: Bearer KEY`; it is in admin.key in the data folder";
        return Err(unauthorised("needs_admin_key", advice));
    }
    Ok(next.run(request).await)
}

pub async fn admit_searcher(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let Choice { gallery, key, live } = axum::extract::Query::try_from_uri(request.uri())?.0;
    // Addresses end up in histories and logs, so the admin key never counts in one.
    let is_admin =
        bearer(&request).is_some_and(|secret| is_same_secret(secret, &app.policy.admin_key));
    let key = match bearer(&request).or(key.as_deref()) {
        _ if is_admin => None,
        Some(secret) => Some(app.library.store.key_with(secret)?.ok_or_else(bad_key)?),
        None if caller.is_local => None,
        None => {
            let advice = "this needs a search key. Open the link that the server printed, or copy the embed code from its admin page, which has the search-key attribute";
            return Err(unauthorised("needs_key", advice));
        }
    };
    request.extensions_mut().insert(Searcher {
        app,
        key,
        gallery,
        is_live: live,
        is_admin,
    });
    Ok(next.run(request).await)
}

impl Searcher {
    pub fn gallery_id(&self) -> Result<GalleryId, ApiError> {
        let library = &self.app.library;
        let named = match &self.gallery {
            Some(name) => library
                .store
                .gallery(name)
                .ok()
                .filter(|row| row.is_live)
                .map(|row| row.id),
            None => Some(library.default),
        };
        match (named, &self.key) {
            (_, Some(key)) if named != Some(key.gallery) => Err(ApiError::new(
                StatusCode::FORBIDDEN,
                "wrong_gallery",
                "the key is for another gallery; name that one with `gallery`",
            )),
            (Some(gallery), _) => Ok(gallery),
            (None, _) => Err(ApiError::new(
                StatusCode::NOT_FOUND,
                "unknown_gallery",
                format!(
                    "no gallery named {:?} is being served",
                    self.gallery.as_deref().unwrap_or_default()
                ),
            )),
        }
    }

    pub fn shelf(&self) -> Result<Shelf, ApiError> {
        Ok(self.app.library.shelf(self.gallery_id()?))
    }

    pub fn open_gallery(&self) -> Result<Arc<Gallery>, ApiError> {
        self.searchable(&self.shelf()?.borrow())
    }

    pub fn searchable(&self, shelved: &Shelved) -> Result<Arc<Gallery>, ApiError> {
        let gallery = shelved
            .gallery
            .clone()
            .filter(|_| shelved.is_whole || self.is_live);
        gallery.ok_or_else(|| ApiError::indexing(shelved))
    }

    /// Those whose thumbnails it may see.
    pub fn visible_galleries(&self) -> Vec<Arc<Gallery>> {
        match &self.key {
            Some(key) => self
                .app
                .library
                .shelf(key.gallery)
                .borrow()
                .gallery
                .clone()
                .into_iter()
                .collect(),
            None => self.app.library.live_galleries(),
        }
    }

    /// For a stream, which outlasts the request that opened it.
    pub fn ensure_not_revoked(&self) -> Result<(), ApiError> {
        match &self.key {
            Some(key) if !self.app.library.store.has_key(key.id)? => Err(bad_key()),
            _ => Ok(()),
        }
    }
}
