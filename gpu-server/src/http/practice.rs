//! The routes of practice, the shadow and the map.

use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{self, Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::Deserialize;
use sketchless_core::drawing::DrawingJson;
use sketchless_core::ink::Ink;
use sketchless_core::protocol::{FaceName, GalleryMap, Portrait};
use sketchless_core::{InputError, json};
use sketchless_pictures::text::decode_text;
use utoipa::{IntoParams, ToSchema};

use super::app::App;
use super::error::ApiError;
use super::limits::WorkKind;
use super::search::CACHE_FOR_AN_HOUR;
use super::searcher::{GalleryParameters, Searcher};

const MOST_RECORDING_BYTES: usize = 4 << 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PortraitParameters {
    /// Without one, a photo is picked at random.
    photo: Option<String>,
    #[serde(default)]
    face: usize,
    /// A photo that should not be picked.
    #[serde(default)]
    not: String,
}

/// A face to practise on
#[utoipa::path(get, path = "/api/v1/portrait", params(GalleryParameters, PortraitParameters), responses((status = OK, body = Portrait)))]
pub async fn portrait(
    Extension(mut searcher): Extension<Searcher>,
    wanted: Result<extract::Query<PortraitParameters>, QueryRejection>,
) -> Result<Json<Portrait>, ApiError> {
    searcher.is_live = true;
    let (gallery, PortraitParameters { photo, face, not }) = (searcher.open_gallery()?, wanted?.0);
    let (snapshot, naming) = (&gallery.snapshot, searcher.naming());
    let random = getrandom::u32().unwrap_or_default() as usize;
    Ok(Json(match photo {
        Some(photo) => snapshot.portrait(&FaceName { photo, face }, naming)?,
        None => snapshot.any_portrait(random, &not, naming)?,
    }))
}

/// The gallery's embeddings in two dimensions
#[utoipa::path(get, path = "/api/v1/map", params(GalleryParameters), responses((status = OK, body = GalleryMap)))]
pub async fn map(Extension(mut searcher): Extension<Searcher>) -> Result<Response, ApiError> {
    searcher.is_live = true;
    let gallery = searcher.open_gallery()?;
    let respond = || Ok(Json(gallery.snapshot.map()).into_response());
    searcher.run(WorkKind::Quick, respond).await
}

/// The main lines of a thumbnail, as a drawing on the canvas
#[utoipa::path(
    get, path = "/api/v1/thumbnails/{id}/lines", params(("id" = String, Path), GalleryParameters),
    responses((status = OK, body = DrawingJson))
)]
pub async fn lines(
    State(app): State<App>,
    Extension(searcher): Extension<Searcher>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    let (gallery, face) = searcher.visible_face(&id)?;
    let cached = || (app.outlines.lock().get(&face.thumbnail)).map(DrawingJson::from);
    let traced = || {
        // Another request may have traced it while this one waited its turn.
        if let Some(lines) = cached() {
            return Ok(lines);
        }
        let lines = app.call(|service| service.outline(&face, gallery.engine.framing()))?;
        let lines = lines.ok_or_else(ApiError::not_found)?;
        Ok((app.outlines.lock().get_or_insert(face.thumbnail, || lines)).into())
    };
    let lines = match cached() {
        Some(lines) => lines,
        None => searcher.run(WorkKind::Shadows, traced).await?,
    };
    Ok(([CACHE_FOR_AN_HOUR], Json(lines)))
}

/// Beside these, the body has a drawing's `size` and `drawing`.
#[derive(Deserialize, ToSchema)]
pub struct NewRecording {
    target: FaceName,
    /// That the person who drew it has agreed.
    consent: bool,
}

/// Keeps a practice drawing with its portrait, where the gallery records them
#[utoipa::path(post, path = "/api/v1/recordings", params(GalleryParameters), request_body = NewRecording, responses((status = CREATED, body = Object)))]
pub async fn record(
    State(app): State<App>,
    Extension(searcher): Extension<Searcher>,
    body: Body,
) -> Result<impl IntoResponse, ApiError> {
    let body = searcher.read(body, MOST_RECORDING_BYTES).await?;
    let keep = || {
        let text = decode_text(&body.bytes);
        let (NewRecording { target, consent }, ink) = (json::parse(&text)?, Ink::from_json(&text)?);
        if !consent {
            let message = "a drawing is kept only if the person who drew it agrees";
            return Err(ApiError::unprocessable("no_consent", message));
        }
        if ink.strokes.is_empty() {
            return Err(InputError::EmptyDrawing.into());
        }
        let gallery = searcher.open_gallery()?;
        let (photo, face) = gallery.snapshot.face_named(&target, searcher.naming())?;
        let gallery = searcher.gallery_id()?;
        app.call(|service| service.record(gallery, photo, face, &ink))
    };
    let kind = WorkKind::for_text(body.bytes.len());
    searcher.run(kind, keep).await?;
    Ok((StatusCode::CREATED, Json(serde_json::json!({}))))
}
