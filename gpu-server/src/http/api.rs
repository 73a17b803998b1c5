//! The plain HTTP routes.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{self, Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use sketchless_shared::drawing::DrawingJson;
use sketchless_shared::protocol::{DEFAULT_MATCHES, SearchRequest, SearchResponse, match_count};
use tokio::task::block_in_place;

use super::{ApiError, App};
use crate::data::decode_text;
use crate::data::query::Query;
use crate::gallery::Judged;
use crate::model::Replay;

pub async fn ready(State(app): State<App>) -> Result<&'static str, ApiError> {
    app.gallery().map(|_| "ready\n")
}

/// For a body that is a sketch file, which has no room for them.
#[derive(Deserialize)]
pub struct FileOptions {
    k: Option<f64>,
}

pub async fn search(
    State(app): State<App>,
    options: Result<extract::Query<FileOptions>, QueryRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<SearchResponse>, ApiError> {
    let (body, gallery) = (body?, app.gallery()?);
    let is_json = Query::may_be_json(&body);
    let _turn = match is_json {
        true => None,
        false => Some(app.tracing.acquire().await),
    };
    let (replay, judged, k) = block_in_place(|| {
        if is_json {
            let SearchRequest {
                drawing,
                k,
                steering,
            } = SearchRequest::from_json(&decode_text(&body))?;
            let replay = Replay::of_drawing(&drawing, &app.architecture);
            return Ok((replay, gallery.judged(&steering)?, k));
        }
        let k = options?.k.map_or(Ok(DEFAULT_MATCHES), match_count)?;
        let replay = Query::read(&body)
            .and_then(|query| Replay::of_query(&query, &app.architecture, app.framing));
        Ok::<_, ApiError>((replay.map_err(ApiError::bad_sketch)?, Judged::default(), k))
    })?;
    let (response, _) = gallery.search(replay, &judged, k).await?;
    Ok(Json(response))
}

pub async fn trace(
    State(app): State<App>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<DrawingJson>, ApiError> {
    let (body, _turn) = (body?, app.tracing.acquire().await);
    let drawing = block_in_place(|| match Query::read(&body)? {
        Query::Drawing(drawing) => Ok(drawing),
        Query::Picture(picture) => picture.traced(app.framing),
    });
    Ok(Json((&drawing.map_err(ApiError::bad_sketch)?).into()))
}

pub async fn thumbnail(
    State(app): State<App>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, ApiError> {
    let gallery = app.gallery()?;
    let jpeg = block_in_place(|| gallery.thumbnails.read(&id)).map_err(anyhow::Error::from)?;
    let headers = [
        (header::CONTENT_TYPE, "image/jpeg"),
        (header::CACHE_CONTROL, "private, max-age=3600, immutable"),
    ];
    Ok((headers, jpeg.ok_or_else(ApiError::not_found)?))
}
