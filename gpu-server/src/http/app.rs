//! What every request can reach.

use std::sync::Arc;
use std::time::Duration;

use sketchless_service::{GalleryId, LiveGalleries, Service};
use tokio::sync::watch;

use super::connection_limit::ConnectionLimit;
use super::error::ApiError;
use super::limits::Limits;
use super::metrics::Metrics;
use super::outline_cache::OutlineCache;
use super::policy::Policy;

pub type App = Arc<AppState>;

pub struct AppState {
    /// Private, so that no handler can call the service on an async worker.
    service: Arc<Service>,
    pub live: Arc<LiveGalleries>,
    /// The gallery of a request that names none.
    pub default_gallery: GalleryId,
    pub policy: Policy,
    pub connections: Arc<ConnectionLimit>,
    pub limits: Limits,
    pub metrics: Metrics,
    pub outlines: OutlineCache,
    /// Turns true when the server is asked to stop.
    pub stopping: watch::Sender<bool>,
}

impl AppState {
    pub fn new(
        service: Arc<Service>,
        default_gallery: GalleryId,
        policy: Policy,
        connections: usize,
        idle: Duration,
    ) -> anyhow::Result<App> {
        Ok(Arc::new(Self {
            live: service.live.clone(),
            service,
            default_gallery,
            policy,
            connections: ConnectionLimit::new(connections),
            limits: Limits::new(idle),
            metrics: Metrics::new()?,
            outlines: OutlineCache::default(),
            stopping: watch::Sender::default(),
        }))
    }

    /// The service may wait for the database, so other tasks first move to another thread.
    pub fn call<T>(&self, work: impl FnOnce(&Service) -> anyhow::Result<T>) -> Result<T, ApiError> {
        Ok(tokio::task::block_in_place(|| work(&self.service))?)
    }
}
