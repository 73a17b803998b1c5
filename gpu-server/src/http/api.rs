//! The plain HTTP routes.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;

use sketchless_shared::protocol::{SearchRequest, SearchResponse};
use tokio::task::block_in_place;

use super::{ApiError, App};
use crate::data::decode_text;
use crate::model::Replay;

pub async fn ready(State(app): State<App>) -> Result<&'static str, ApiError> {
    app.gallery().map(|_| "ready\n")
}

pub async fn search(
    State(app): State<App>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<SearchResponse>, ApiError> {
    let (body, gallery) = (body?, app.gallery()?);
    let (replay, k) = block_in_place(|| {
        let request = SearchRequest::from_json(&decode_text(&body));
        request.map(|request| {
            (
                Replay::of_drawing(&request.drawing, &app.architecture),
                request.k,
            )
        })
    })?;
    let (response, _) = gallery.search(replay, k).await?;
    Ok(Json(response))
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
