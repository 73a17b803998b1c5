//! Models and recordings travel as zip files.

use std::io::{Cursor, Read, Write};

use anyhow::{Context, Result, ensure};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use sketchless_engine::{CARD_FILE, StoredModel, WEIGHTS_FILE};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The largest model, SLFIR, has about 150 MB.
pub const MOST_MODEL_BYTES: usize = 256 << 20;
const MOST_CARD_BYTES: u64 = 16 << 20;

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
    let mut read = |wanted: &str, most: u64| {
        let names = archive.file_names().flatten();
        let names = names.filter(|name| name.rsplit(['/', '\\']).next() == Some(wanted));
        let name = names.min_by_key(|name| name.len());
        let name = name.map(|name| name.into_owned());
        let file = archive.by_name(&name.with_context(|| format!("the zip has no {wanted}"))?)?;
        ensure!(file.size() <= most, "{wanted} is over {} MiB", most >> 20);
        let mut bytes = Vec::new();
        let read = file.take(most).read_to_end(&mut bytes);
        read.with_context(|| format!("{wanted} is damaged"))?;
        Ok(bytes)
    };
    let card = read(CARD_FILE, MOST_CARD_BYTES)?;
    StoredModel::from_bytes(&card, read(WEIGHTS_FILE, MOST_MODEL_BYTES as u64)?)
}
