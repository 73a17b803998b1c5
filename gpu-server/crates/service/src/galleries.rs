//! Listing, making and deleting galleries.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use sketchless_store::{GalleryId, GalleryRow, PhotoSource, RequestError};
use tracing::error;
use utoipa::ToSchema;

use crate::models::model_row;
use crate::served_folder::recognise;
use crate::service::Service;

/// What the store knows of a gallery.
#[derive(Serialize, ToSchema)]
pub struct GalleryListing {
    pub name: String,
    #[schema(value_type = Option<String>)]
    pub folder: Option<PathBuf>,
    /// Whether it is PHOTOS, which answers a request that names no gallery.
    pub default: bool,
    /// False for a folder that was once served as PHOTOS. It is kept, and cannot be searched.
    pub live: bool,
    pub photos: usize,
    pub skipped: usize,
    /// The pictures that are left out because no face was found in them.
    faceless: usize,
}

/// A gallery's listing, with what only a running server knows of it.
#[derive(Serialize, ToSchema)]
pub struct GalleryState {
    #[serde(flatten)]
    pub listing: GalleryListing,
    /// How many of its files indexing has been through.
    pub done: usize,
    pub total: usize,
    /// Why it cannot be kept up to date.
    pub problem: Option<String>,
    /// Why it is searched with the server's model, and not with its own.
    model_failure: Option<String>,
}

/// What deleting a gallery loses, and its folder cannot give back.
#[derive(Serialize)]
pub struct GalleryLosses {
    pub gallery: String,
    pub uploads: usize,
    pub recordings: usize,
    pub deletions: usize,
}

impl Service {
    pub fn gallery(&self, name: &str) -> Result<GalleryRow> {
        self.store.gallery(name)
    }

    /// The gallery of that name, if there is one that can be searched.
    pub fn served_gallery(&self, name: &str) -> Result<Option<GalleryId>> {
        let row = self.store.gallery_named(name)?;
        Ok(row.filter(|row| row.is_live).map(|row| row.id))
    }

    pub fn galleries(&self) -> Result<Vec<GalleryState>> {
        let rows = self.store.galleries()?.into_iter();
        rows.map(|row| self.state_of(row)).collect()
    }

    /// Makes `source` the default gallery. A folder that was served before keeps its gallery.
    pub fn serve(&self, source: &PhotoSource) -> Result<GalleryRow> {
        // The copy in memory serves, so a full disk may put this off.
        if let Err(error) = self.store.repair_model(&model_row(&self.models.own)?) {
            error!("Cannot mend the stored copy of the model: {error:#}");
        }
        let known = match source {
            PhotoSource::Folder(folder) => recognise(&self.store, folder, self.models.own.framing)?,
            PhotoSource::Sample(_) => None,
        };
        self.store.serve_gallery(source, known)
    }

    pub fn create_gallery(&self, name: &str, folder: Option<&Path>) -> Result<GalleryState> {
        let folder = folder.map(|it| self.data.photo_folder(it)).transpose();
        let folder = folder.map_err(|error| RequestError::Invalid(format!("{error:#}")))?;
        self.state_of(self.store.create_gallery(name, folder.as_deref())?)
    }

    pub fn move_gallery(&self, gallery: &GalleryRow, folder: &Path) -> Result<()> {
        (self.store).move_gallery(gallery, &self.data.photo_folder(folder)?)
    }

    /// `confirm` is told what will be lost, and can refuse.
    pub fn delete_gallery(
        &self,
        gallery: &GalleryRow,
        confirm: impl FnOnce(&GalleryLosses) -> Result<()>,
    ) -> Result<GalleryLosses> {
        let lock = gallery.is_default.then(|| self.data.lock_for_serving());
        let served = "this gallery is being served as PHOTOS; stop the server first";
        let _lock = (lock.transpose()).map_err(|_| RequestError::Conflict(served.into()))?;
        let [uploads, recordings, deletions] = self.store.count_irreplaceable(gallery.id)?;
        let lost = GalleryLosses {
            gallery: gallery.name.clone(),
            uploads,
            recordings,
            deletions,
        };
        confirm(&lost)?;
        self.change(|store| store.delete_gallery(gallery.id).map(|()| lost))
    }

    fn state_of(&self, row: GalleryRow) -> Result<GalleryState> {
        let (photos, faceless) = self.store.count_photos(row.id)?;
        let status = self.live.status(row.id);
        Ok(GalleryState {
            done: status.done,
            total: status.total,
            problem: status.problem,
            model_failure: (row.chosen_model.as_ref()).and_then(|id| self.models.failure(id)),
            listing: GalleryListing {
                folder: row.folder().map(Into::into),
                default: row.is_default,
                live: row.is_live,
                skipped: self.store.count_skipped(row.id)?,
                name: row.name,
                photos,
                faceless,
            },
        })
    }
}
