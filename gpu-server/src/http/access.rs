//! Keeps other websites away from the photos. A page elsewhere can reach this server by calling
//! it, which Origin shows, or by embedding a thumbnail or the page, which the response headers forbid.

use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::app::App;
use super::error::ApiError;

pub fn cors(app: App) -> CorsLayer {
    let is_allowed = move |_: &HeaderValue, request: &Parts| {
        // Here a foreign site reads only its refusal, which is how the element can name --allow-origin.
        let is_diagnosis = request.uri.path() == "/api/v1/gallery";
        is_diagnosis || app.policy.foreign_origin(&request.headers).is_none()
    };
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(is_allowed))
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
        .allow_private_network(true)
        .max_age(Duration::from_secs(7200))
        .vary([header::ORIGIN])
}

/// Adds these headers to every response, unless the route has set its own value.
pub async fn add_security_headers(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = next.run(request).await;
    let policy = app.policy.content_security_policy();
    for (name, value) in [
        ("content-security-policy", &*policy),
        ("cross-origin-resource-policy", "same-origin"),
        ("cache-control", "no-store"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ] {
        let value = HeaderValue::try_from(value).expect("origins are ASCII");
        response.headers_mut().entry(name).or_insert(value);
    }
    response
}

/// Refuses a request from a site that is not allowed. Only the routes that need no key skip this.
pub async fn refuse_other_origins(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let advice = match app.policy.foreign_origin(request.headers()) {
        None => return Ok(next.run(request).await),
        Some("null") => "this page has no origin, as when it is opened from a file or is sandboxed. Serve it from a site that --allow-origin names".into(),
        Some(origin) => format!("this site is not allowed to use the server. Start the server with --allow-origin {origin}"),
    };
    Err(ApiError::forbidden("foreign_origin", advice))
}
