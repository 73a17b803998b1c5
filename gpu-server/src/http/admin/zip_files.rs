//! Models and recordings travel as zip files.

use std::io::{Cursor, Read, Write};

use anyhow::{Context, Result, ensure};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use sketchless_engine::{CARD_FILE, StoredModel, WEIGHTS_FILE};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The largest, SLFIR, has about 150 MB.
pub const MOST_MODEL_BYTES: usize = 256 << 20;
const MOST_CARD_BYTES: usize = 16 << 20;

/// A zip of the files that `fill` adds, each by its name and its bytes.
pub fn zipped(
    fill: impl FnOnce(&mut dyn FnMut(&str, &[u8]) -> Result<()>) -> Result<()>,
) -> Result<Response> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    fill(&mut |name, bytes| {
        zip.start_file(name, SimpleFileOptions::default())?;
        Ok(zip.write_all(bytes)?)
    })?;
    let kind = [(header::CONTENT_TYPE, "application/zip")];
    Ok((kind, zip.finish()?.into_inner()).into_response())
}

/// The two files may lie in a folder, as they do when a person zips one.
pub fn unzipped_model(archive: &[u8]) -> Result<StoredModel> {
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
    StoredModel::checked(
        &read(CARD_FILE, MOST_CARD_BYTES)?,
        read(WEIGHTS_FILE, MOST_MODEL_BYTES)?,
    )
}
