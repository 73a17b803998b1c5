//! The galleries that searchers can reach, and how far each is indexed. All of it is in memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use sketchless_store::{GalleryId, GalleryRow};
use tokio::sync::watch;

use crate::gallery::Gallery;

/// Reports every change to a gallery, and closes when the gallery is deleted.
pub type GalleryWatch = watch::Receiver<GalleryStatus>;

#[derive(Clone, Default)]
pub struct GalleryStatus {
    pub gallery: Option<Arc<Gallery>>,
    /// False while its photos are indexed for the first time.
    pub is_whole: bool,
    /// Whether, since the start, the model that was asked for has been through all its photos.
    pub is_ready: bool,
    pub done: usize,
    pub total: usize,
    /// Why it cannot be kept up to date. It may hold the server's paths.
    pub problem: Option<String>,
}

#[derive(Default)]
pub struct LiveGalleries(Mutex<HashMap<GalleryId, watch::Sender<GalleryStatus>>>);

impl LiveGalleries {
    pub fn watch(&self, gallery: GalleryId) -> GalleryWatch {
        self.lock().entry(gallery).or_default().subscribe()
    }

    pub fn status(&self, gallery: GalleryId) -> GalleryStatus {
        let status = self.lock().get(&gallery).map(|it| it.borrow().clone());
        status.unwrap_or_default()
    }

    pub fn all(&self) -> Vec<Arc<Gallery>> {
        let all = self.lock();
        Vec::from_iter(all.values().filter_map(|it| it.borrow().gallery.clone()))
    }

    pub(crate) fn update(&self, gallery: GalleryId, change: impl FnOnce(&mut GalleryStatus)) {
        if let Some(status) = self.lock().get(&gallery) {
            status.send_modify(change);
        }
    }

    /// Begins to follow these galleries, and closes any other.
    pub(crate) fn follow(&self, rows: &[GalleryRow]) {
        let mut all = self.lock();
        all.retain(|&id, _| rows.iter().any(|row| row.id == id));
        for row in rows {
            all.entry(row.id).or_default();
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<GalleryId, watch::Sender<GalleryStatus>>> {
        self.0.lock().expect("no holder panics")
    }
}
