//! The pages, the element and the wasm client, which are built into the binary.

use std::borrow::Cow;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use rust_embed::Embed;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;

use super::app::App;
use super::error::ApiError;

#[derive(Embed)]
#[folder = "../www/public"]
struct PublicFiles;

#[derive(Embed)]
#[folder = "$OUT_DIR"]
struct ClientFiles;

/// A frame that the policy forbids is blank, so its author is shown this instead.
const NOT_ALLOWED_TO_FRAME: &str = "<!doctype html><html lang=en><title>sketchless</title>\
    <p>This site is not allowed to show the canvas. Start the server with <code>--allow-origin</code> and this site's address.";

pub fn routes() -> Router<App> {
    let files = PublicFiles::iter()
        .chain(ClientFiles::iter())
        .map(|name| format!("/{name}"));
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
    named("index.html", &headers)
}

async fn admin_page(headers: HeaderMap) -> impl IntoResponse {
    let policy = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
    (
        [(header::CONTENT_SECURITY_POLICY, policy)],
        named("admin.html", &headers),
    )
}

async fn file(uri: Uri, headers: HeaderMap) -> Response {
    named(uri.path().trim_start_matches('/'), &headers)
}

fn named(name: &str, request: &HeaderMap) -> Response {
    let Some(file) = PublicFiles::get(name).or_else(|| ClientFiles::get(name)) else {
        return ApiError::not_found().into_response();
    };
    let tag = format!(
        "W/\"{}\"",
        &blake3::Hash::from(file.metadata.sha256_hash()).to_hex()[..24]
    );
    let (status, body) = match request
        .get(header::IF_NONE_MATCH)
        .is_some_and(|known| *known == *tag)
    {
        true => (StatusCode::NOT_MODIFIED, Cow::default()),
        false => (StatusCode::OK, file.data),
    };
    // Checked at every use, so that an upgraded server is not spoken to by an old client.
    let headers = [
        ("content-type", file.metadata.mimetype()),
        ("cache-control", "no-cache"),
        ("access-control-allow-origin", "*"),
        ("cross-origin-resource-policy", "cross-origin"),
        ("etag", &tag),
    ];
    (status, headers, body).into_response()
}
