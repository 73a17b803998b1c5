//! The routes of practice, the shadow and the map.

use std::num::NonZero;
use std::sync::{Mutex, MutexGuard};

use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use lru::LruCache;
use serde::Deserialize;
use sketchless_shared::drawing::{Drawing, DrawingJson};
use sketchless_shared::ink::Ink;
use sketchless_shared::lesson::{GalleryMap, Portrait};
use sketchless_shared::steering::FaceName;
use sketchless_shared::{InputError, json};
use utoipa::{IntoParams, ToSchema};

use super::api::{KEPT_AN_HOUR, visible_face};
use super::grant::{Choice, Searcher};
use super::limits::Lane;
use super::{ApiError, App};
use crate::data::decode_text;
use crate::data::outline::outline;
use crate::gallery::ThumbnailId;
use crate::photo::{WORKING_SIDE, decode_photo};

const MOST_RECORDING_BYTES: usize = 4 << 20;

pub struct LineCache(Mutex<LruCache<ThumbnailId, Drawing>>);

impl Default for LineCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(
            const { NonZero::new(4096).unwrap() },
        )))
    }
}

impl LineCache {
    fn lock(&self) -> MutexGuard<'_, LruCache<ThumbnailId, Drawing>> {
        self.0.lock().expect("no holder panics")
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wanted {
    /// Without one, a photo is picked at random.
    photo: Option<String>,
    #[serde(default)]
    face: usize,
    /// A photo that should not be picked.
    #[serde(default)]
    not: String,
}

/// A face to practise on
#[utoipa::path(get, path = "/api/v1/portrait", params(Choice, Wanted), responses((status = OK, body = Portrait)))]
pub async fn portrait(
    Extension(mut searcher): Extension<Searcher>,
    wanted: Result<Query<Wanted>, QueryRejection>,
) -> Result<Json<Portrait>, ApiError> {
    searcher.is_live = true;
    let (gallery, Wanted { photo, face, not }) = (searcher.open_gallery()?, wanted?.0);
    Ok(Json(match photo {
        Some(photo) => gallery.portrait(&FaceName { photo, face }, searcher.naming())?,
        None => gallery.any_portrait(
            getrandom::u32().unwrap_or_default() as usize,
            &not,
            searcher.naming(),
        )?,
    }))
}

/// The gallery's embeddings in two dimensions
#[utoipa::path(get, path = "/api/v1/map", params(Choice), responses((status = OK, body = GalleryMap)))]
pub async fn map(Extension(mut searcher): Extension<Searcher>) -> Result<Response, ApiError> {
    searcher.is_live = true;
    let gallery = searcher.open_gallery()?;
    (searcher.run(Lane::Quick, || Ok(Json(gallery.map()).into_response()))).await
}

/// The main lines of a thumbnail, as a drawing on the canvas
#[utoipa::path(
    get, path = "/api/v1/thumbnails/{id}/lines", params(("id" = String, Path), Choice),
    responses((status = OK, body = DrawingJson))
)]
pub async fn lines(
    State(app): State<App>,
    Extension(searcher): Extension<Searcher>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    let (gallery, face) = visible_face(&searcher, &id)?;
    let cached = || app.lines.lock().get(&face.thumbnail).map(DrawingJson::from);
    let traced = || {
        // A whole class asks for the same face at once.
        if let Some(lines) = cached() {
            return Ok(lines);
        }
        let jpeg = app
            .library
            .store
            .thumbnail(face.thumbnail)?
            .ok_or_else(ApiError::not_found)?;
        let lines = outline(
            &decode_photo(&jpeg, WORKING_SIDE)?,
            gallery.engine.framing(),
            face.place,
        );
        Ok(app
            .lines
            .lock()
            .get_or_insert(face.thumbnail, || lines)
            .into())
    };
    let lines = match cached() {
        Some(lines) => lines,
        None => searcher.run(Lane::Shadows, traced).await?,
    };
    Ok(([KEPT_AN_HOUR], Json(lines)))
}

/// Beside these, the body has a drawing's `size` and `drawing`.
#[derive(Deserialize, ToSchema)]
pub struct Gift {
    target: FaceName,
    /// That the person who drew it has agreed.
    consent: bool,
}

/// Keeps a practice drawing with its portrait, where the gallery records them
#[utoipa::path(post, path = "/api/v1/recordings", params(Choice), request_body = Gift, responses((status = CREATED, body = Object)))]
pub async fn record(
    State(app): State<App>,
    Extension(searcher): Extension<Searcher>,
    body: Body,
) -> Result<impl IntoResponse, ApiError> {
    let body = searcher.read(body, MOST_RECORDING_BYTES).await?;
    let keep = || {
        let text = decode_text(&body.bytes);
        let (Gift { target, consent }, ink) = (json::parse(&text)?, Ink::from_json(&text)?);
        if !consent {
            return Err(ApiError::unprocessable(
                "no_consent",
                "a drawing is kept only if the person who drew it agrees",
            ));
        }
        if ink.strokes.is_empty() {
            return Err(InputError::EmptyDrawing.into());
        }
        let gallery = searcher.open_gallery()?;
        let (photo, face) = gallery.face_named(&target, searcher.naming())?;
        Ok(app
            .library
            .store
            .record(searcher.gallery_id()?, photo, face.thumbnail, &ink)?)
    };
    searcher.run(Lane::for_text(body.bytes.len()), keep).await?;
    Ok((StatusCode::CREATED, Json(serde_json::json!({}))))
}
