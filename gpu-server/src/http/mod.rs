//! Routes, access and limits. Retrieval itself is in `gallery` and `engine`.

mod access;
mod address;
mod admin;
mod api;
mod assets;
mod connection_limit;
mod connections;
mod error;
mod grant;
mod lessons;
mod limits;
mod metrics;
mod openapi;
mod stream;
mod tls;

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use axum::{Router, middleware};
use tokio::sync::watch;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::library::Library;
use error::ApiError;

pub use access::Policy;
pub use address::{Origin, PublicUrl};
pub use admin::{link, qr_code};
pub use connections::serve;
pub use openapi::described;
pub use tls::acceptor as tls_acceptor;

pub struct Shared {
    library: Arc<Library>,
    policy: Policy,
    connections: Arc<connection_limit::ConnectionLimit>,
    limits: limits::Limits,
    metrics: metrics::Metrics,
    lines: lessons::LineCache,
    /// Turns true when the server is asked to stop.
    stopping: watch::Sender<bool>,
}

type App = Arc<Shared>;

pub fn app(library: Arc<Library>, policy: Policy, connections: usize, idle: Duration) -> App {
    Arc::new(Shared {
        library,
        policy,
        connections: connection_limit::ConnectionLimit::new(connections),
        limits: limits::Limits::new(idle),
        metrics: Default::default(),
        lines: Default::default(),
        stopping: Default::default(),
    })
}

/// Those that are open, those that take a search key, and those that take the admin key.
fn routes() -> [OpenApiRouter<App>; 3] {
    let open = OpenApiRouter::with_openapi(openapi::Head::openapi())
        .routes(routes!(api::health))
        .routes(routes!(api::ready));
    let searching = OpenApiRouter::new()
        .routes(routes!(api::gallery))
        .routes(routes!(api::search))
        .routes(routes!(api::trace))
        .routes(routes!(api::thumbnail))
        .routes(routes!(stream::open))
        .routes(routes!(lessons::portrait))
        .routes(routes!(lessons::map))
        .routes(routes!(lessons::lines))
        .routes(routes!(lessons::record))
        .routes(routes!(openapi::document));
    [
        open,
        searching,
        admin::routes().routes(routes!(metrics::report)),
    ]
}

fn router(app: App) -> Router {
    let [open, searching, admin] = routes().map(Router::from);
    let searchers = middleware::from_fn_with_state(app.clone(), grant::admit_searcher);
    let admins = middleware::from_fn_with_state(app.clone(), grant::admit_admin);
    let guarded = (searching.route_layer(searchers)).merge(admin.route_layer(admins));
    let all = open
        .merge(guarded.route_layer(middleware::from_fn_with_state(
            app.clone(),
            access::refuse_other_origins,
        )))
        .merge(assets::routes())
        .method_not_allowed_fallback(async || {
            ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "wrong_method",
                "this path takes another method; see the Allow header",
            )
        })
        .layer(middleware::from_fn_with_state(app.clone(), access::guard))
        .layer(middleware::from_fn_with_state(
            app.clone(),
            metrics::observe,
        ));
    all.with_state(app)
}
