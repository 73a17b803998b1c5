//! The plain HTTP routes of searching.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{self, Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use sketchless_shared::drawing::DrawingJson;
use sketchless_shared::protocol::{
    DEFAULT_MATCHES, GallerySummary, SearchRequest, SearchResponse, match_count,
};
use utoipa::IntoParams;

use super::grant::{Choice, Searcher};
use super::limits::MAX_BODY_BYTES;
use super::openapi::{File, SearchBody};
use super::{ApiError, App};
use crate::data::decode_text;
use crate::data::query::Query;
use crate::gallery::{Face, Gallery, Wishes};
use crate::model::Replay;

pub const KEPT_AN_HOUR: (header::HeaderName, &str) =
    (header::CACHE_CONTROL, "private, max-age=3600, immutable");

/// Whether the process lives
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = String)))]
pub async fn health() -> &'static str {
    "ok\n"
}

/// Whether the model is warm and PHOTOS has been indexed with it
#[utoipa::path(get, path = "/readyz", responses((status = OK, body = String)))]
pub async fn ready(State(app): State<App>) -> Result<&'static str, ApiError> {
    match app.library.shelf(app.library.default).borrow().is_ready {
        true => Ok("ready\n"),
        // This route is open, so it keeps the number of photos to itself.
        false => Err(ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "indexing",
            "the photos are being indexed",
        )),
    }
}

/// How many photos the gallery has, and a few of them
#[utoipa::path(get, path = "/api/v1/gallery", params(Choice), responses((status = OK, body = GallerySummary)))]
pub async fn gallery(
    Extension(searcher): Extension<Searcher>,
) -> Result<Json<GallerySummary>, ApiError> {
    Ok(Json(searcher.open_gallery()?.summary()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FileOptions {
    /// How many matches to give, where the body is a sketch file.
    #[param(value_type = Option<u16>, minimum = 1, maximum = 1000)]
    k: Option<f64>,
}

type Search = (Arc<Gallery>, Replay, Wishes);

/// The photos closest to a drawing or a sketch file
#[utoipa::path(
    post, path = "/api/v1/search", params(Choice, FileOptions),
    request_body(content((SearchBody = "application/json"), (File = "application/octet-stream"))),
    responses((status = OK, body = SearchResponse))
)]
pub async fn search(
    State(app): State<App>,
    Extension(searcher): Extension<Searcher>,
    options: Result<extract::Query<FileOptions>, QueryRejection>,
    body: Body,
) -> Result<Json<SearchResponse>, ApiError> {
    let body = app.limits.read(body, MAX_BODY_BYTES).await?;
    let began = Instant::now();
    let as_json = || {
        Query::may_be_json(&body.bytes)
            .then(|| by_drawing(searcher.clone(), &decode_text(&body.bytes)))
    };
    let (gallery, replay, wishes) = match app.limits.light(as_json).await {
        Some(search) => search?,
        None => {
            let bad_k =
                |rejection: QueryRejection| ApiError::unprocessable("bad_k", rejection.body_text());
            let k = options
                .map_err(bad_k)?
                .k
                .map_or(Ok(DEFAULT_MATCHES), match_count)?;
            app.limits
                .heavy(|| by_file(&searcher, &body.bytes, k))
                .await?
        }
    };
    let (response, _) = gallery.search(replay, &wishes).await?;
    app.metrics.searched(began.elapsed());
    Ok(Json(response))
}

fn by_drawing(mut searcher: Searcher, json: &str) -> Result<Search, ApiError> {
    let (request, gallery) = SearchRequest::with_gallery_from_json(json)?;
    searcher.gallery = gallery.or(searcher.gallery);
    let gallery = searcher.open_gallery()?;
    let wishes = gallery.wishes(request.k, &request.steering, &request.lesson)?;
    let replay = Replay::of_drawing(&request.drawing, gallery.engine.architecture());
    Ok((gallery, replay, wishes))
}

fn by_file(searcher: &Searcher, file: &[u8], k: usize) -> Result<Search, ApiError> {
    let gallery = searcher.open_gallery()?;
    let (architecture, framing) = (gallery.engine.architecture(), gallery.engine.framing());
    let replay =
        Query::read(file).and_then(|query| Replay::of_query(&query, architecture, framing));
    Ok((
        gallery,
        replay.map_err(ApiError::bad_sketch)?,
        Wishes::plain(k),
    ))
}

/// A sketch file as a drawing
#[utoipa::path(
    post, path = "/api/v1/trace", params(Choice),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = OK, body = DrawingJson))
)]
pub async fn trace(
    State(app): State<App>,
    Extension(mut searcher): Extension<Searcher>,
    body: Body,
) -> Result<Json<DrawingJson>, ApiError> {
    let body = app.limits.read(body, MAX_BODY_BYTES).await?;
    searcher.is_live = true;
    let framing = searcher.open_gallery()?.engine.framing();
    let traced = || match Query::read(&body.bytes)? {
        Query::Drawing(drawing) => Ok(drawing),
        Query::Picture(picture) => picture.traced(framing),
    };
    let drawing = app
        .limits
        .heavy(|| traced().map_err(ApiError::bad_sketch))
        .await?;
    Ok(Json((&drawing).into()))
}

/// The head or the photo as a JPEG of at most 384 px, without the original's metadata
#[utoipa::path(
    get, path = "/api/v1/thumbnails/{id}", params(("id" = String, Path), Choice),
    responses((status = OK, body = File, content_type = "image/jpeg"))
)]
pub async fn thumbnail(
    State(app): State<App>,
    Extension(searcher): Extension<Searcher>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    // The admin page lists what the store has, which may not be searchable yet.
    let id = match searcher.is_admin {
        true => id.parse().map_err(|_| ApiError::not_found())?,
        false => visible_face(&searcher, &id)?.1.thumbnail,
    };
    let jpeg = app.limits.light(|| app.library.store.thumbnail(id)).await?;
    Ok((
        [(header::CONTENT_TYPE, "image/jpeg"), KEPT_AN_HOUR],
        jpeg.ok_or_else(ApiError::not_found)?,
    ))
}

pub fn visible_face(
    searcher: &Searcher,
    thumbnail: &str,
) -> Result<(Arc<Gallery>, Face), ApiError> {
    let thumbnail = thumbnail.parse().map_err(|_| ApiError::not_found())?;
    let holding = |gallery: Arc<Gallery>| {
        gallery
            .face_with(thumbnail)
            .copied()
            .map(|face| (gallery, face))
    };
    searcher
        .visible_galleries()
        .into_iter()
        .find_map(holding)
        .ok_or_else(ApiError::not_found)
}
