//! A model travels as a zip of its folder.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, ensure};
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use burn::tensor::Device;
use zip::ZipArchive;

use super::{ApiError, Done, GalleryName, Managed, zipped};
use crate::engine::Engine;
use crate::http::openapi::File;
use crate::model::{CARD_FILE, StoredModel, WEIGHTS_FILE};
use crate::store::Refused;

/// The largest, SLFIR, has about 150 MB.
const MOST_BYTES: usize = 256 << 20;
const MOST_CARD_BYTES: usize = 16 << 20;

/// The model that answers the gallery's searches, with its data, recipe, seed and scores
#[utoipa::path(
    get, path = "/galleries/{gallery}/model", params(GalleryName),
    responses((status = OK, body = File, content_type = "application/zip"))
)]
pub async fn download_model(gallery: Managed) -> Result<impl IntoResponse, ApiError> {
    gallery.read(|store, row| {
        let model = store.model(
            row.answering_model()
                .ok_or(Refused::Conflict("the gallery has no model yet".into()))?,
        )?;
        zipped(|add| {
            add(CARD_FILE, &model.card()?).and_then(|()| add(WEIGHTS_FILE, model.weights()))
        })
    })
}

/// Switches the gallery to this model. The old one answers until the photos are embedded again
#[utoipa::path(
    put, path = "/galleries/{gallery}/model", params(GalleryName),
    request_body(content = File, content_type = "application/zip"), responses((status = NO_CONTENT))
)]
pub async fn upload_model(gallery: Managed, body: Body) -> Done {
    let archive = gallery.app.limits.read(None, body, MOST_BYTES).await?;
    gallery.read(|store, row| {
        let model = unzipped(&archive.bytes)
            .map_err(|error| Refused::Invalid(format!("cannot use the model: {error:#}")))?;
        let library = &gallery.app.library;
        store.choose_model(row.id, &model, &library.model_id)?;
        library.try_model_again(&model.id()?);
        Ok(StatusCode::NO_CONTENT)
    })
}

/// The two files may lie in a folder, as they do when a person zips one.
fn unzipped(archive: &[u8]) -> Result<StoredModel> {
    let mut archive = ZipArchive::new(Cursor::new(archive)).context("it is not a zip file")?;
    let mut read = |wanted: &str, most: usize| {
        let names = archive
            .file_names()
            .flatten()
            .filter(|name| name.rsplit(['/', '\\']).next() == Some(wanted));
        let name = names
            .min_by_key(|name| name.len())
            .with_context(|| format!("the zip has no {wanted}"))?
            .into_owned();
        let file = archive.by_name(&name)?;
        ensure!(
            file.size() <= most as u64,
            "{wanted} is over {} MiB",
            most >> 20
        );
        let mut bytes = Vec::new();
        let whole = file.take(most as u64).read_to_end(&mut bytes);
        whole
            .map(|_| bytes)
            .with_context(|| format!("{wanted} is damaged"))
    };
    let model = StoredModel::checked(
        &read(CARD_FILE, MOST_CARD_BYTES)?,
        read(WEIGHTS_FILE, MOST_BYTES)?,
    )?;
    // Starting tries both of its encoders.
    Engine::start(model.clone(), Device::flex()).map(|_| model)
}
