//! The routes that tell a monitor how the server is doing.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sketchless_service::Service;

use super::app::App;
use super::error::ApiError;

/// Whether the process lives
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = String)))]
pub async fn health() -> &'static str {
    "ok\n"
}

/// Whether the model is warm and PHOTOS has been indexed with it
#[utoipa::path(get, path = "/readyz", responses((status = OK, body = String)))]
pub async fn ready(State(app): State<App>) -> Result<&'static str, ApiError> {
    // This route is open, so it keeps the number of photos to itself.
    let message = "the photos are being indexed";
    let indexing = ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "indexing", message);
    let is_ready = app.live.status(app.default_gallery).is_ready;
    is_ready.then_some("ready\n").ok_or(indexing)
}

/// Metrics in Prometheus's text format
#[utoipa::path(get, path = "/metrics", responses((status = OK, body = String)))]
pub async fn report(State(app): State<App>) -> Result<impl IntoResponse, ApiError> {
    let galleries = app.call(Service::galleries)?;
    let text = app.metrics.report(&galleries, app.connections.count())?;
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}

/// Only a route's pattern is recorded, since an address may hold a key or a photo's name.
pub async fn observe(State(app): State<App>, request: Request, next: Next) -> Response {
    let route = request.extensions().get();
    let route = route.map_or("unknown", MatchedPath::as_str).to_owned();
    let (method, began) = (request.method().clone(), Instant::now());
    let response = next.run(request).await;
    let status = response.status().as_u16();
    let ms = began.elapsed().as_millis() as u64;
    tracing::debug!(%method, route, status, ms, "Answered.");
    app.metrics.answered(&route, status);
    response
}
