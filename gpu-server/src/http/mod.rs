//! Routes, access and limits. Retrieval itself is in `gallery` and `engine`.

mod access;
mod api;
mod assets;
mod error;
mod stream;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Router, middleware};
use sketchless_shared::model::Architecture;
use tokio::sync::{Semaphore, watch};

use crate::gallery::Gallery;
use crate::model::StoredModel;
use crate::photo::Framing;
use error::ApiError;

pub use access::OwnHosts;

/// Room for the most points that a drawing may have, with times and pressures, in full precision.
const MAX_BODY_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub enum Readiness {
    Indexing { done: usize, total: usize },
    Ready(Arc<Gallery>),
}

#[derive(Clone)]
pub struct App {
    architecture: Arc<Architecture>,
    framing: Framing,
    readiness: watch::Receiver<Readiness>,
    /// One sketch file is worked on at a time, which leaves room for those who are drawing.
    tracing: Arc<Semaphore>,
}

impl App {
    pub fn new(model: &StoredModel, readiness: watch::Receiver<Readiness>) -> Self {
        Self {
            architecture: Arc::new(model.architecture.clone()),
            framing: model.framing,
            readiness,
            tracing: Arc::new(Semaphore::new(1)),
        }
    }

    fn gallery(&self) -> Result<Arc<Gallery>, ApiError> {
        match &*self.readiness.borrow() {
            Readiness::Ready(gallery) => Ok(gallery.clone()),
            Readiness::Indexing { done, total } => Err(ApiError::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "indexing",
                format!("{done} of {total} photos are indexed; try again when /readyz answers 200"),
            )),
        }
    }
}

pub fn router(app: App, hosts: OwnHosts) -> Router {
    assets::routes()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(api::ready))
        .route("/api/v1/search", post(api::search))
        .route("/api/v1/trace", post(api::trace))
        .route("/api/v1/stream", get(stream::open))
        .route("/api/v1/thumbnails/{id}", get(api::thumbnail))
        .fallback(async || ApiError::not_found())
        .method_not_allowed_fallback(async || {
            ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "wrong_method",
                "this path takes another method; see the Allow header",
            )
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(hosts, access::guard))
        .with_state(app)
}
