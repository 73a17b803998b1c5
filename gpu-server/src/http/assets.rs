//! The pages, the element and the wasm client, which are built into the binary.

use std::borrow::Cow;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;

use super::app::App;
use super::error::ApiError;
use crate::web_files;

/// A frame that the policy forbids is blank, so its author is shown this instead.
const NOT_ALLOWED_TO_FRAME: &str = "<!doctype html><html lang=en><title>sketchless</title>\
    <p>This site is not allowed to show the canvas. Start the server with <code>--allow-origin</code> and this site's address.";

pub fn routes() -> Router<App> {
    let files = web_files::names().map(|name| format!("/{name}"));
    let served = files.filter(|path| !path.ends_with(".html"));
    (served.fold(Router::new(), |router, path| router.route(&path, get(file))))
        .route("/", get(page))
        .route("/admin", get(admin_page))
        .fallback(async || ApiError::not_found())
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(6)))
}

async fn page(State(app): State<App>, headers: HeaderMap) -> Response {
    let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let framer = text("referer").filter(|_| text("sec-fetch-dest") == Some("iframe"));
    if framer.is_some_and(|framer| !app.policy.allows(framer, &headers)) {
        let policy = [(header::CONTENT_SECURITY_POLICY, "default-src 'none'")];
        return (StatusCode::FORBIDDEN, policy, Html(NOT_ALLOWED_TO_FRAME)).into_response();
    }
    file_response("index.html", &headers)
}

async fn admin_page(headers: HeaderMap) -> impl IntoResponse {
    let policy = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
    let policy = [(header::CONTENT_SECURITY_POLICY, policy)];
    (policy, file_response("admin.html", &headers))
}

async fn file(uri: Uri, headers: HeaderMap) -> Response {
    file_response(uri.path().trim_start_matches('/'), &headers)
}

fn file_response(name: &str, request: &HeaderMap) -> Response {
    let Some(file) = web_files::get(name) else {
        return ApiError::not_found().into_response();
    };
    let hash = blake3::Hash::from(file.metadata.sha256_hash()).to_hex();
    let tag = format!("W/\"{}\"", &hash[..24]);
    let known = request.get(header::IF_NONE_MATCH);
    let (status, body) = match known.is_some_and(|known| *known == *tag) {
        true => (StatusCode::NOT_MODIFIED, Cow::default()),
        false => (StatusCode::OK, file.data),
    };
    // Browsers revalidate at every use, so that an old client never speaks to an upgraded server.
    let headers = [
        ("content-type", file.metadata.mimetype()),
        ("cache-control", "no-cache"),
        ("access-control-allow-origin", "*"),
        ("cross-origin-resource-policy", "cross-origin"),
        ("etag", &tag),
    ];
    (status, headers, body).into_response()
}
