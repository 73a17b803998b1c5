//! Administration. Every route here needs the admin key.

mod erasure;
mod galleries;
mod keys;
mod models;
mod photos;
mod recordings;
mod training;

use std::io::{Cursor, Write};

use anyhow::Result;
use axum::Json;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::task::block_in_place;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{ApiError, App};
use crate::store::{GalleryRow, Store};

pub use galleries::gallery_states;
pub use keys::{link, qr_code};

pub fn routes() -> OpenApiRouter<App> {
    let routes = OpenApiRouter::new()
        .routes(routes!(
            galleries::list_galleries,
            galleries::create_gallery
        ))
        .routes(routes!(galleries::delete_gallery))
        .routes(routes!(galleries::left_out))
        .routes(routes!(
            photos::list_photos,
            photos::add_photo,
            photos::set_caption,
            photos::delete_photo
        ))
        .routes(routes!(photos::remove_face))
        .routes(routes!(photos::restore_photo))
        .routes(routes!(erasure::list_look_alikes))
        .routes(routes!(erasure::erase))
        .routes(routes!(keys::list_keys, keys::create_key))
        .routes(routes!(keys::revoke_key))
        .routes(routes!(
            training::watch_job,
            training::start_job,
            training::discard_job
        ))
        .routes(routes!(training::stop_job))
        .routes(routes!(training::resume_job))
        .routes(routes!(training::switch_model))
        .routes(routes!(training::roll_back))
        .routes(routes!(models::download_model, models::upload_model))
        .routes(routes!(recordings::set_recording))
        .routes(routes!(
            recordings::list_recordings,
            recordings::delete_recordings
        ))
        .routes(routes!(recordings::export_recordings));
    OpenApiRouter::new().nest("/api/v1/admin", routes)
}

type Asked<T> = Result<Query<T>, QueryRejection>;
type Done = Result<StatusCode, ApiError>;
type Sent<T> = Result<Json<T>, JsonRejection>;

#[derive(serde::Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct GalleryName {
    /// The gallery's name, or `default` for PHOTOS.
    gallery: String,
}

/// The gallery that the path names.
struct Managed {
    app: App,
    row: GalleryRow,
}

impl FromRequestParts<App> for Managed {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        let name = Path::<GalleryName>::from_request_parts(parts, app).await;
        let row = app
            .library
            .store
            .gallery(&name.map_err(|_| ApiError::not_found())?.gallery)?;
        Ok(Self {
            app: app.clone(),
            row,
        })
    }
}

impl Managed {
    fn read<T>(&self, work: impl FnOnce(&Store, &GalleryRow) -> Result<T>) -> Result<T, ApiError> {
        Ok(block_in_place(|| work(&self.app.library.store, &self.row))?)
    }

    /// Searchers see the change before its maker is told that it is done.
    fn change<T>(
        &self,
        work: impl FnOnce(&Store, &GalleryRow) -> Result<T>,
    ) -> Result<T, ApiError> {
        self.read(|store, row| {
            let outcome = work(store, row)?;
            self.app.library.catch_up().map(|_| outcome)
        })
    }
}

/// A zip of the files that `fill` adds, each by its name and its bytes.
fn zipped(
    fill: impl FnOnce(&mut dyn FnMut(&str, &[u8]) -> Result<()>) -> Result<()>,
) -> Result<Response> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    fill(&mut |name, bytes| {
        zip.start_file(name, SimpleFileOptions::default())?;
        Ok(zip.write_all(bytes)?)
    })?;
    Ok((
        [(header::CONTENT_TYPE, "application/zip")],
        zip.finish()?.into_inner(),
    )
        .into_response())
}
