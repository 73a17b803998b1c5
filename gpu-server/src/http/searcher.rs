//! Checks a request's key, and finds the gallery that it may search.

use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use serde::Deserialize;
use sketchless_core::protocol::{Answer, Query, QueryInk, Timings};
use sketchless_core::search::{Face, Naming};
use sketchless_service::{Gallery, GalleryId, GalleryStatus, GalleryWatch, Key, is_same_secret};
use utoipa::IntoParams;

use super::app::App;
use super::connection_limit::Connection;
use super::error::ApiError;
use super::limits::{BufferedBody, Client, ClientId, WorkKind};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct GalleryParameters {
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
    /// An administrator has none, and may search every gallery.
    key: Option<Key>,
    client: Arc<Client>,
    pub gallery: Option<String>,
    pub is_live: bool,
}

fn bearer(request: &Request) -> Option<&str> {
    let value = request.headers().get(header::AUTHORIZATION)?;
    let (scheme, secret) = value.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

fn unauthorised(code: &str, message: &str) -> ApiError {
    ApiError::new(StatusCode::UNAUTHORIZED, code, message)
}

fn valid_key(key: Option<Key>) -> Result<Key, ApiError> {
    let why = match key {
        Some(key) if !key.ended => return Ok(key),
        Some(key) => format!("this link ended on {}", key.terms.until.unwrap_or_default()),
        None => "the key is wrong or has been revoked".into(),
    };
    let message = format!("{why}; ask for a new link");
    Err(unauthorised("bad_key", &message))
}

/// Addresses end up in histories and logs, so the admin key never counts in one.
fn has_admin_key(app: &App, request: &Request) -> bool {
    bearer(request).is_some_and(|secret| is_same_secret(secret, &app.policy.admin_key))
}

fn register(connection: &Connection, key: Option<&Key>) -> Result<ClientId, ApiError> {
    let client = ClientId {
        key: key.map(|key| key.id),
        address: connection.address,
    };
    let full =
        || ApiError::too_busy("the server has as many connections as --max-connections allows");
    let has_room = connection.register(client);
    has_room.then_some(client).ok_or_else(full)
}

pub async fn require_admin_key(
    State(app): State<App>,
    Extension(connection): Extension<Arc<Connection>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    if !has_admin_key(&app, &request) {
        let advice = "this needs the admin key, as `Authorization: Bearer KEY`; it is in admin.key in the data folder";
        return Err(unauthorised("needs_admin_key", advice));
    }
    register(&connection, None)?;
    Ok(next.run(request).await)
}

pub async fn require_search_key(
    State(app): State<App>,
    Extension(connection): Extension<Arc<Connection>>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let GalleryParameters { gallery, key, live } =
        axum::extract::Query::try_from_uri(request.uri())?.0;
    let key = match bearer(&request).or(key.as_deref()) {
        _ if has_admin_key(&app, &request) => None,
        Some(secret) => Some(valid_key(app.call(|service| service.key_with(secret))?)?),
        None => {
            let advice = "this needs a search key. Open the link that the server printed, or copy the embed code from its admin page, which has the search-key attribute";
            return Err(unauthorised("needs_key", advice));
        }
    };
    request.extensions_mut().insert(Searcher {
        client: app.limits.client(register(&connection, key.as_ref())?),
        app,
        key,
        gallery,
        is_live: live,
    });
    Ok(next.run(request).await)
}

impl Searcher {
    pub fn is_admin(&self) -> bool {
        self.key.is_none()
    }

    pub fn naming(&self) -> Naming {
        match self.key.as_ref().is_none_or(|key| key.terms.names) {
            true => Naming::FileNames,
            false => Naming::Ids,
        }
    }

    pub async fn read(&self, body: Body, most: usize) -> Result<BufferedBody<'_>, ApiError> {
        self.app.limits.read(Some(&self.client), body, most).await
    }

    /// Runs `work`, which may block its thread, when this searcher's turn comes for that kind of work.
    pub async fn run<T>(
        &self,
        kind: WorkKind,
        work: impl FnOnce() -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        self.app.limits.run(&self.client, kind, work).await
    }

    /// `began` is when the whole query had arrived.
    pub async fn search(
        &self,
        gallery: &Gallery,
        mut query: Query,
        began: Instant,
    ) -> Result<(Answer, Timings), ApiError> {
        // A long drawing is slow to rasterise, so that waits in its own queue and not among the searches.
        if let Some(kind) = query.drawing().map(WorkKind::for_drawing) {
            let rasterise =
                |ink: QueryInk| QueryInk::Frames(ink.into_frames(gallery.engine.input()));
            let work = || Ok(query.ink.take().map(rasterise));
            query.ink = self.run(kind, work).await?;
        }
        // A GPU embeds all the waiting queries as one batch, so they need not take turns.
        let _turn = match gallery.engine.is_on_gpu() {
            true => None,
            false => Some(self.app.limits.turn(&self.client, WorkKind::Search).await?),
        };
        let found = gallery.search(query, self.naming()).await?;
        (self.app.metrics.search_seconds).observe(began.elapsed().as_secs_f64());
        Ok(found)
    }

    pub fn gallery_id(&self) -> Result<GalleryId, ApiError> {
        let named = match &self.gallery {
            Some(name) => self.app.call(|service| service.served_gallery(name))?,
            None => Some(self.app.default_gallery),
        };
        if (self.key.as_ref()).is_some_and(|key| named != Some(key.gallery)) {
            let advice = "the key is for another gallery; name that one with `gallery`";
            return Err(ApiError::forbidden("wrong_gallery", advice));
        }
        named.ok_or_else(|| {
            let name = self.gallery.as_deref().unwrap_or_default();
            let message = format!("no gallery named {name:?} is being served");
            ApiError::new(StatusCode::NOT_FOUND, "unknown_gallery", message)
        })
    }

    pub fn watch_gallery(&self) -> Result<GalleryWatch, ApiError> {
        Ok(self.app.live.watch(self.gallery_id()?))
    }

    pub fn open_gallery(&self) -> Result<Arc<Gallery>, ApiError> {
        self.searchable(&self.app.live.status(self.gallery_id()?))
    }

    pub fn searchable(&self, status: &GalleryStatus) -> Result<Arc<Gallery>, ApiError> {
        let gallery = (status.gallery.clone()).filter(|_| status.is_whole || self.is_live);
        gallery.ok_or_else(|| ApiError::indexing(status))
    }

    /// The face with this thumbnail, if it is in a gallery that this searcher may see.
    pub fn visible_face(&self, thumbnail: &str) -> Result<(Arc<Gallery>, Face), ApiError> {
        let thumbnail = thumbnail.parse().map_err(|_| ApiError::not_found())?;
        let galleries = match &self.key {
            Some(key) => Vec::from_iter(self.app.live.status(key.gallery).gallery),
            None => self.app.live.all(),
        };
        let holding = |it: &Arc<Gallery>| Some((it.clone(), *it.snapshot.face_with(thumbnail)?));
        (galleries.iter().find_map(holding)).ok_or_else(ApiError::not_found)
    }

    /// Checks the key again, since a stream outlasts the request that opened it.
    pub fn ensure_not_revoked(&self) -> Result<(), ApiError> {
        let check = |key: &Key| valid_key(self.app.call(|service| service.key(key.id))?).map(drop);
        self.key.as_ref().map_or(Ok(()), check)
    }
}
