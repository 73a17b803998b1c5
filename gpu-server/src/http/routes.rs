//! Puts the routes together, each behind the key that it needs.

use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::{Json, Router};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::app::App;
use super::error::ApiError;
use super::{access, admin, assets, monitoring, openapi, practice, search, searcher, stream};

/// The routes that are open, those that take a search key, and those that take the admin key.
fn routes() -> [OpenApiRouter<App>; 3] {
    let open = OpenApiRouter::with_openapi(openapi::Head::openapi())
        .routes(routes!(monitoring::health))
        .routes(routes!(monitoring::ready));
    let searching = OpenApiRouter::new()
        .routes(routes!(search::gallery))
        .routes(routes!(search::search))
        .routes(routes!(search::trace))
        .routes(routes!(search::thumbnail))
        .routes(routes!(stream::open))
        .routes(routes!(practice::portrait))
        .routes(routes!(practice::map))
        .routes(routes!(practice::lines))
        .routes(routes!(practice::record))
        .routes(routes!(document));
    let admin = admin::routes().routes(routes!(monitoring::report));
    [open, searching, admin]
}

pub fn router(app: App) -> Router {
    let [open, searching, admin] = routes().map(Router::from);
    let searchers = from_fn_with_state(app.clone(), searcher::require_search_key);
    let admins = from_fn_with_state(app.clone(), searcher::require_admin_key);
    let origins = from_fn_with_state(app.clone(), access::refuse_other_origins);
    let headers = from_fn_with_state(app.clone(), access::add_security_headers);
    let guarded = (searching.route_layer(searchers)).merge(admin.route_layer(admins));
    open.merge(guarded.route_layer(origins))
        .merge(assets::routes())
        .method_not_allowed_fallback(async || {
            let message = "this path takes another method; see the Allow header";
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", message)
        })
        .layer(access::cors(app.clone()))
        .layer(headers)
        .layer(from_fn_with_state(app.clone(), monitoring::observe))
        .with_state(app)
}

pub fn openapi_document() -> utoipa::openapi::OpenApi {
    openapi::merged(routes().map(OpenApiRouter::into_openapi))
}

/// This document
#[utoipa::path(get, path = "/api/v1/openapi.json", responses((status = OK, body = Object)))]
async fn document() -> Json<utoipa::openapi::OpenApi> {
    Json(openapi_document())
}
