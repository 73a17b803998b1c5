//! Shows searchers what the store holds.

use std::sync::Arc;

use anyhow::Result;
use sketchless_core::search::Photos;
use sketchless_store::{GalleryId, GalleryRow, PhotoSource};

use crate::exact_vectors::SpillingVectors;
use crate::gallery::Gallery;
use crate::service::Service;

impl Service {
    /// Applies what has been edited, by this process or another, and returns the galleries that are served.
    pub(crate) fn publish_edits(&self) -> Result<Vec<GalleryRow>> {
        let publishing = self.publishing.lock().expect("no holder panics");
        let mut rows = self.store.galleries()?;
        rows.retain(|row| row.is_live);
        self.live.follow(&rows);
        for row in &rows {
            let is_behind = |it: &Arc<Gallery>| {
                (it.last_edit, it.is_recording) != (row.last_photo_edit, row.is_recording)
            };
            if let Some(gallery) = self.live.status(row.id).gallery.filter(is_behind) {
                let edited = self.with_edits(Gallery::clone(&gallery), row)?;
                self.live.update(row.id, |it| it.gallery = Some(edited));
            }
        }
        drop(publishing);
        for row in &rows {
            if (self.live.status(row.id).gallery).is_some_and(|gallery| gallery.lacks_photos) {
                self.reload(row.id)?;
            }
        }
        Ok(rows)
    }

    /// Loads all the gallery's photos afresh.
    pub(crate) fn reload(&self, id: GalleryId) -> Result<()> {
        let _reloading = self.reloading.lock().expect("no holder panics");
        let Some(row) = self.store.gallery_with(id)? else {
            return Ok(());
        };
        let load = |model| {
            let (engine, exact) = (self.engine(model)?, SpillingVectors::new(self.data.path()));
            let photos = self.store.load_photos(id, model, Photos::new(exact))?;
            let mut gallery = Gallery::new(engine, photos)?;
            gallery.is_sample = matches!(row.source, Some(PhotoSource::Sample(_)));
            gallery.last_edit = row.last_photo_edit;
            anyhow::Ok(gallery)
        };
        // A gallery whose model has failed has none, and must stop showing its photos.
        let loaded = row.answering_model().map(load).transpose()?;
        // A photo may have been deleted while the others were being loaded.
        let _publishing = self.publishing.lock().expect("no holder panics");
        let now = loaded.zip(self.store.gallery_with(id)?);
        let gallery = (now.map(|(gallery, now)| self.with_edits(gallery, &now))).transpose()?;
        self.live.update(id, |status| {
            (status.gallery, status.is_whole) = (gallery, row.model.is_some())
        });
        Ok(())
    }

    fn with_edits(&self, mut gallery: Gallery, row: &GalleryRow) -> Result<Arc<Gallery>> {
        let model = gallery.engine.model_id();
        for photo in self.store.edited_photos(row.id, model, gallery.last_edit)? {
            gallery.lacks_photos |= !gallery.snapshot.apply_edit(photo);
        }
        (gallery.last_edit, gallery.is_recording) = (row.last_photo_edit, row.is_recording);
        Ok(Arc::new(gallery))
    }
}
