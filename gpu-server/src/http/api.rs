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
use super::limits::{Lane, MAX_BODY_BYTES};
use super::openapi::{File, SearchBody};
use super::{ApiError, App};
use crate::data::decode_text;
use crate::data::query::Query;
use crate::gallery::{Face, Gallery, Wishes};
use crate::model::Replay;
use crate::sketch_process;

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
    Ok(Json(searcher.open_gallery()?.summary(searcher.naming())))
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
    let body = searcher.read(body, MAX_BODY_BYTES).await?;
    let began = Instant::now();
    let (gallery, replay, wishes) = match as_json(&searcher, &body.bytes).await? {
        Some((request, gallery)) => by_drawing(&searcher, request, gallery).await?,
        None => {
            let bad_k =
                |rejection: QueryRejection| ApiError::unprocessable("bad_k", rejection.body_text());
            let k = options
                .map_err(bad_k)?
                .k
                .map_or(Ok(DEFAULT_MATCHES), match_count)?;
            (searcher.run(Lane::SketchFiles, || by_file(&searcher, &body.bytes, k))).await?
        }
    };
    let (response, _) = searcher.search(&gallery, replay, &wishes).await?;
    app.metrics.searched(began.elapsed());
    Ok(Json(response))
}

/// The request and the gallery that it names, unless the body is a sketch file.
async fn as_json(
    searcher: &Searcher,
    body: &[u8],
) -> Result<Option<(SearchRequest, Option<String>)>, ApiError> {
    if image::guess_format(body).is_ok() {
        return Ok(None);
    }
    let parse = || SearchRequest::with_gallery_from_json(&decode_text(body));
    let parse_json = || Ok(Query::may_be_json(body).then(parse).transpose()?);
    searcher.run(Lane::for_text(body.len()), parse_json).await
}

async fn by_drawing(
    searcher: &Searcher,
    request: SearchRequest,
    gallery: Option<String>,
) -> Result<Search, ApiError> {
    let mut searcher = searcher.clone();
    searcher.gallery = gallery.or(searcher.gallery);
    let gallery = searcher.open_gallery()?;
    let wishes = gallery.wishes(
        request.k,
        &request.steering,
        &request.lesson,
        searcher.naming(),
    )?;
    let replay = searcher.rasterise(&request.drawing, &gallery).await?;
    Ok((gallery, replay, wishes))
}

fn by_file(searcher: &Searcher, file: &[u8], k: usize) -> Result<Search, ApiError> {
    let gallery = searcher.open_gallery()?;
    let (architecture, framing) = (gallery.engine.architecture(), gallery.engine.framing());
    let replay =
        sketch_process::replay(file, architecture, framing)?.map_err(ApiError::bad_sketch)?;
    let wishes = gallery.wishes(
        k,
        &Default::default(),
        &Default::default(),
        searcher.naming(),
    )?;
    Ok((gallery, replay, wishes))
}

/// A sketch file as a drawing
#[utoipa::path(
    post, path = "/api/v1/trace", params(Choice),
    request_body(content = File, content_type = "application/octet-stream"),
    responses((status = OK, body = DrawingJson))
)]
pub async fn trace(
    Extension(mut searcher): Extension<Searcher>,
    body: Body,
) -> Result<Json<DrawingJson>, ApiError> {
    searcher.is_live = true;
    let body = searcher.read(body, MAX_BODY_BYTES).await?;
    let framing = searcher.open_gallery()?.engine.framing();
    let trace = || sketch_process::trace(&body.bytes, framing)?.map_err(ApiError::bad_sketch);
    Ok(Json(searcher.run(Lane::SketchFiles, trace).await?))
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
    let id = match searcher.is_admin() {
        true => id.parse().map_err(|_| ApiError::not_found())?,
        false => visible_face(&searcher, &id)?.1.thumbnail,
    };
    let jpeg = (searcher.run(Lane::Quick, || Ok(app.library.store.thumbnail(id)?))).await?;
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
