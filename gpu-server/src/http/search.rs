//! The plain HTTP routes of searching.

use std::time::Instant;

use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{self, Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use sketchless_core::drawing::DrawingJson;
use sketchless_core::protocol::{Answer, GallerySummary, Query, QueryInk};
use sketchless_pictures::sketch_file::SketchFile;
use sketchless_pictures::text::decode_text;
use sketchless_service::sketch_process;
use utoipa::IntoParams;

use super::app::App;
use super::error::ApiError;
use super::limits::{MAX_BODY_BYTES, WorkKind};
use super::openapi::{File, SearchBody};
use super::searcher::{GalleryParameters, Searcher};

pub const CACHE_FOR_AN_HOUR: (header::HeaderName, &str) =
    (header::CACHE_CONTROL, "private, max-age=3600, immutable");

/// How many photos the gallery has, and a few of them
#[utoipa::path(get, path = "/api/v1/gallery", params(GalleryParameters), responses((status = OK, body = GallerySummary)))]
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

/// The photos closest to a drawing or a sketch file
#[utoipa::path(
    post, path = "/api/v1/search", params(GalleryParameters, FileOptions),
    request_body(content((SearchBody = "application/json"), (File = "application/octet-stream"))),
    responses((status = OK, body = Answer))
)]
pub async fn search(
    Extension(searcher): Extension<Searcher>,
    options: Result<extract::Query<FileOptions>, QueryRejection>,
    body: Body,
) -> Result<Json<Answer>, ApiError> {
    let body = searcher.read(body, MAX_BODY_BYTES).await?;
    let began = Instant::now();
    let is_picture = image::guess_format(&body.bytes).is_ok();
    let parse = || {
        let is_json = !is_picture && SketchFile::may_be_json(&body.bytes);
        let query = is_json.then(|| Query::from_json(&decode_text(&body.bytes)));
        Ok(query.transpose()?)
    };
    let kind = WorkKind::for_text(if is_picture { 0 } else { body.bytes.len() });
    let (gallery, query) = match searcher.run(kind, parse).await? {
        Some(mut query) => {
            let mut searcher = searcher.clone();
            searcher.gallery = query.gallery.take().or(searcher.gallery);
            (searcher.open_gallery()?, query)
        }
        None => {
            let bad_k = |why: QueryRejection| ApiError::unprocessable("bad_k", why.body_text());
            let k = options.map_err(bad_k)?.k;
            let mut query = Query {
                k,
                ..Query::default()
            }
            .checked()?;
            let read = || {
                let gallery = searcher.open_gallery()?;
                let (format, framing) = (gallery.engine.input(), gallery.engine.framing());
                let frames = sketch_process::model_input(&body.bytes, format, framing)?;
                query.ink = Some(QueryInk::Frames(frames.map_err(ApiError::bad_sketch)?));
                Ok((gallery, query))
            };
            searcher.run(WorkKind::SketchFiles, read).await?
        }
    };
    let (answer, _) = searcher.search(&gallery, query, began).await?;
    Ok(Json(answer))
}

/// A sketch file as a drawing
#[utoipa::path(
    post, path = "/api/v1/trace", params(GalleryParameters),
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
    Ok(Json(searcher.run(WorkKind::SketchFiles, trace).await?))
}

/// The head or the photo as a JPEG of at most 384 px, without the original's metadata
#[utoipa::path(
    get, path = "/api/v1/thumbnails/{id}", params(("id" = String, Path), GalleryParameters),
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
        false => searcher.visible_face(&id)?.1.thumbnail,
    };
    let read = || app.call(|service| service.thumbnail(id));
    let jpeg = searcher.run(WorkKind::Quick, read).await?;
    let headers = [(header::CONTENT_TYPE, "image/jpeg"), CACHE_FOR_AN_HOUR];
    Ok((headers, jpeg.ok_or_else(ApiError::not_found)?))
}
