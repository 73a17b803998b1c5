//! The galleries that a server answers from, kept in step with the store and the photo folders.

mod engines;
mod indexer;
mod plan;
mod trainer;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use tokio::sync::watch;

use crate::gallery::Gallery;
use crate::model::StoredModel;
use crate::store::{DataFolder, GalleryId, GalleryRow, Source, Store};
use engines::Engines;

pub use indexer::Indexer;

/// A gallery as searchers find it. It is told of every change, and closes when the gallery goes.
pub type Shelf = watch::Receiver<Shelved>;

#[derive(Clone, Default)]
pub struct Shelved {
    pub gallery: Option<Arc<Gallery>>,
    /// False while its photos are indexed for the first time.
    pub is_whole: bool,
    /// Whether, since the start, the model that was asked for has been through all of them.
    pub is_ready: bool,
    pub done: usize,
    pub total: usize,
    /// Why it cannot be kept up to date. It may hold the server's paths.
    pub problem: Option<String>,
    /// Those of the administrators' changes that `gallery` shows.
    edits: i64,
}

pub struct Library {
    pub store: Store,
    pub data: DataFolder,
    pub default: GalleryId,
    /// The server's own model, for galleries that have chosen no other.
    model: StoredModel,
    pub model_id: String,
    engines: Engines,
    shelves: Mutex<HashMap<GalleryId, watch::Sender<Shelved>>>,
    /// Held from reading a gallery to publishing it, so that an older view never replaces a newer.
    loading: Mutex<()>,
}

impl Library {
    pub fn open(data: DataFolder, source: &Source, model: StoredModel) -> Result<Self> {
        let store = Store::open(&data)?;
        Ok(Self {
            default: store.serve_gallery(source)?.id,
            model_id: model.id()?,
            model,
            store,
            data,
            engines: Engines::default(),
            shelves: Mutex::default(),
            loading: Mutex::default(),
        })
    }

    pub fn shelf(&self, gallery: GalleryId) -> Shelf {
        self.shelves().entry(gallery).or_default().subscribe()
    }

    pub fn live_galleries(&self) -> Vec<Arc<Gallery>> {
        let shelves = self.shelves();
        shelves
            .values()
            .filter_map(|shelf| shelf.borrow().gallery.clone())
            .collect()
    }

    /// Shows searchers what administrators have changed, and gives the galleries that are live.
    pub fn catch_up(&self) -> Result<Vec<GalleryRow>> {
        let _loading = self.loading.lock().expect("no holder panics");
        let mut rows = self.store.galleries()?;
        rows.retain(|row| row.is_live);
        self.shelves()
            .retain(|&id, _| rows.iter().any(|row| row.id == id));
        for row in &rows {
            let Shelved { gallery, edits, .. } = self.shelf(row.id).borrow().clone();
            if gallery.is_some() && edits != row.edits {
                self.publish_row(row)?;
            }
        }
        Ok(rows)
    }

    fn publish(&self, gallery: GalleryId) -> Result<()> {
        let _loading = self.loading.lock().expect("no holder panics");
        let rows = self.store.galleries()?;
        rows.iter()
            .find(|row| row.id == gallery)
            .map_or(Ok(()), |row| self.publish_row(row))
    }

    fn publish_row(&self, row: &GalleryRow) -> Result<()> {
        let Some(model) = row.answering_model() else {
            return Ok(());
        };
        let engine = self.engines.of(model, &self.store)?;
        let mut gallery = Gallery::new(engine, self.store.photos(row.id, model)?)?;
        gallery.is_sample = matches!(row.source, Some(Source::Sample(_)));
        gallery.is_recording = row.is_recording;
        self.update(row.id, |shelved| {
            shelved.gallery = Some(Arc::new(gallery));
            (shelved.is_whole, shelved.edits) = (row.model.is_some(), row.edits);
        });
        Ok(())
    }

    fn update(&self, gallery: GalleryId, change: impl FnOnce(&mut Shelved)) {
        if let Some(shelf) = self.shelves().get(&gallery) {
            shelf.send_modify(change);
        }
    }

    fn shelves(&self) -> MutexGuard<'_, HashMap<GalleryId, watch::Sender<Shelved>>> {
        self.shelves.lock().expect("no holder panics")
    }
}
