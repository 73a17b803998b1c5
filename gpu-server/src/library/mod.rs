//! The galleries that a server answers from, kept in step with the store and the photo folders.

mod engines;
mod indexer;
mod look_alikes;
mod plan;
mod served_folder;
mod trainer;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use tokio::sync::watch;
use tracing::error;

use crate::engine::Engine;
use crate::gallery::Gallery;
use crate::model::StoredModel;
use crate::store::{DataFolder, GalleryId, GalleryRow, Source, Store};
use engines::Engines;

pub use indexer::Indexer;
pub use look_alikes::{LookAlike, USUAL_LOOK_ALIKES, look_alikes};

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
    /// Why each model that has failed since the start did so.
    failed_models: Mutex<HashMap<String, String>>,
    shelves: Mutex<HashMap<GalleryId, watch::Sender<Shelved>>>,
    /// Held from reading a gallery to publishing it, so that an older view never replaces a newer.
    loading: Mutex<()>,
}

impl Library {
    pub fn open(data: DataFolder, source: &Source, model: StoredModel) -> Result<Self> {
        let (store, model_id) = (Store::open(&data)?, model.id()?);
        // The copy in memory serves, so a full disk may put this off.
        (store.mend_model(&model_id, &model))
            .unwrap_or_else(|error| error!("Cannot mend the stored copy of the model: {error:#}"));
        let known = match source {
            Source::Folder(folder) => served_folder::recognise(&store, folder, model.framing)?,
            Source::Sample(_) => None,
        };
        Ok(Self {
            default: store.serve_gallery(source, known)?.id,
            failed_models: Mutex::default(),
            model_id,
            model,
            store,
            data,
            engines: Engines::default(),
            shelves: Mutex::default(),
            loading: Mutex::default(),
        })
    }

    /// The one that the gallery has chosen, or the server's own if it has none that works.
    pub fn model_for<'a>(&'a self, gallery: &'a GalleryRow) -> &'a str {
        let chosen = gallery.chosen_model.as_deref();
        (chosen.filter(|id| !self.failed_models().contains_key(*id))).unwrap_or(&self.model_id)
    }

    /// Why the gallery is not searched with the model that it has chosen.
    pub fn model_failure(&self, gallery: &GalleryRow) -> Option<String> {
        self.failed_models()
            .get(gallery.chosen_model.as_ref()?)
            .cloned()
    }

    pub fn try_model_again(&self, id: &str) {
        self.failed_models().remove(id);
    }

    pub fn engine(&self, id: &str) -> Result<Engine> {
        let is_own = id == self.model_id;
        let model = || match is_own {
            true => Ok(self.model.clone()),
            false => self.store.model(id),
        };
        let has_device = self.engines.device.get().is_some();
        self.engines.of(id, model).inspect_err(|error| {
            if has_device {
                self.note_model_failure(id, error);
            }
        })
    }

    /// The indexer then moves its galleries to the server's own model, which has nothing behind it.
    fn note_model_failure(&self, id: &str, error: &anyhow::Error) {
        if id != self.model_id {
            self.failed_models().insert(id.into(), format!("{error:#}"));
        }
    }

    fn failed_models(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.failed_models.lock().expect("no holder panics")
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
            // What was published with a model that has failed could no longer follow deletions.
            self.update(row.id, |shelved| {
                (shelved.gallery, shelved.is_whole) = (None, false)
            });
            return Ok(());
        };
        let engine = self.engine(model)?;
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
