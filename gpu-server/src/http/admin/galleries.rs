use std::path::PathBuf;

use anyhow::{Result, ensure};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::{ApiError, App, GalleryName, Managed, Sent};
use crate::store::{GalleryRow, LeftOut, Refused};

#[derive(Serialize, ToSchema)]
pub struct GalleryState {
    pub name: String,
    #[schema(value_type = Option<String>)]
    folder: Option<PathBuf>,
    /// Whether it is PHOTOS, which answers a request that names no gallery.
    default: bool,
    /// False for a folder that was once served as PHOTOS. It is kept, and cannot be searched.
    pub live: bool,
    pub photos: usize,
    pub skipped: usize,
    /// The pictures that are left out because no face was found in them.
    faceless: usize,
    /// How many of its files indexing has been through.
    pub done: usize,
    pub total: usize,
    /// Why it cannot be kept up to date.
    pub problem: Option<String>,
    /// Why it is searched with the server's model, and not with its own.
    model_failure: Option<String>,
}

fn state_of(app: &App, row: GalleryRow) -> Result<GalleryState> {
    let (library, folder) = (&app.library, row.folder().map(Into::into));
    let shelved = match row.is_live {
        true => library.shelf(row.id).borrow().clone(),
        false => Default::default(),
    };
    let (photos, faceless) = library.store.count_photos(row.id)?;
    Ok(GalleryState {
        model_failure: library.model_failure(&row),
        faceless,
        folder,
        default: row.is_default,
        live: row.is_live,
        photos,
        skipped: library.store.count_skipped(row.id)?,
        done: shelved.done,
        total: shelved.total,
        problem: shelved.problem,
        name: row.name,
    })
}

pub fn gallery_states(app: &App) -> Result<Vec<GalleryState>> {
    app.library
        .store
        .galleries()?
        .into_iter()
        .map(|row| state_of(app, row))
        .collect()
}

/// Every gallery, with how far it is indexed
#[utoipa::path(get, path = "/galleries", responses((status = OK, body = Vec<GalleryState>)))]
pub async fn list_galleries(State(app): State<App>) -> Result<Json<Vec<GalleryState>>, ApiError> {
    Ok(Json(block_in_place(|| gallery_states(&app))?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGallery {
    name: String,
    /// A folder on the server to keep in step with.
    #[schema(value_type = Option<String>)]
    folder: Option<PathBuf>,
}

/// Makes a gallery
#[utoipa::path(post, path = "/galleries", request_body = NewGallery, responses((status = CREATED, body = GalleryState)))]
pub async fn create_gallery(
    State(app): State<App>,
    new: Sent<NewGallery>,
) -> Result<(StatusCode, Json<GalleryState>), ApiError> {
    let NewGallery { name, folder } = new?.0;
    let state = block_in_place(|| {
        let folder = folder
            .map(|folder| app.library.data.photo_folder(&folder))
            .transpose();
        let folder = folder.map_err(|error| Refused::Invalid(format!("{error:#}")))?;
        state_of(
            &app,
            app.library.store.create_gallery(&name, folder.as_deref())?,
        )
    })?;
    Ok((StatusCode::CREATED, Json(state)))
}

/// Deletes a gallery with its uploads and keys, and leaves its folder as it is
#[utoipa::path(delete, path = "/galleries/{gallery}", params(GalleryName), responses((status = NO_CONTENT)))]
pub async fn delete_gallery(gallery: Managed) -> Result<StatusCode, ApiError> {
    gallery.change(|store, row| {
        ensure!(
            !row.is_default,
            Refused::Conflict(
                "this gallery is being served as PHOTOS; stop the server first".into()
            )
        );
        store
            .delete_gallery(row.id)
            .map(|()| StatusCode::NO_CONTENT)
    })
}

/// The files that could not be read, and the photos that are not shown
#[utoipa::path(get, path = "/galleries/{gallery}/left-out", params(GalleryName), responses((status = OK, body = LeftOut)))]
pub async fn left_out(gallery: Managed) -> Result<Json<LeftOut>, ApiError> {
    gallery.read(|store, row| store.left_out(row).map(Json))
}
