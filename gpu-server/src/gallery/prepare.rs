//! From a photo to its faces' thumbnails and embeddings.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use sketchless_shared::embedding::Embedding;

use super::{Face, PhotoId, Photos, ThumbnailId};
use crate::engine::Engine;
use crate::photo::{self, Decoded, Fingerprint, Framing, Lens, PhotoFile};
use crate::terminal::{note, progress_bar};

pub struct PreparedFace {
    pub face: Face,
    pub jpeg: Vec<u8>,
    pub embedding: Embedding,
}

pub struct PreparedPhoto {
    pub faces: Vec<PreparedFace>,
    /// Whether its one face is the whole picture, because a face was looked for and none was found.
    pub is_faceless: bool,
    pub fingerprint: Fingerprint,
}

/// It waits for the engine, which may need rayon's global pool, so call it from another.
pub fn prepare(photo: Decoded, engine: &Engine) -> Result<PreparedPhoto> {
    let lens = Lens::of(engine.architecture(), engine.framing());
    let (fingerprint, framed) = Fingerprint::with_framed(photo, engine.framing());
    let (mut shown, mut pixels) = (Vec::new(), Vec::new());
    for (number, framed) in (0..).zip(framed) {
        let jpeg = photo::thumbnail(framed.picture())?;
        let face = Face {
            number,
            thumbnail: ThumbnailId::of(&jpeg),
            place: framed.place(),
        };
        shown.push((face, jpeg));
        pixels.push(framed.pixels(lens));
    }
    let faces = shown.into_iter().zip(engine.embed_photos(pixels)?);
    let faces = faces.map(|((face, jpeg), embedding)| PreparedFace {
        face,
        jpeg,
        embedding,
    });
    Ok(PreparedPhoto {
        faces: faces.collect(),
        is_faceless: engine.framing() == Framing::Face && fingerprint.heads.is_empty(),
        fingerprint,
    })
}

/// For one search, with nothing stored. Names and skips what cannot be read.
pub fn photos_in_folder(
    folder: &Path,
    start_engine: impl FnOnce() -> Result<Engine>,
) -> Result<(Engine, Photos)> {
    let mut files = photo::list_folder(folder)?;
    ensure!(
        !files.is_empty(),
        "the photo folder {} holds no photos",
        folder.display()
    );
    files.sort_by(|a, b| a.name.cmp(&b.name));
    let engine = start_engine()?;
    let progress = progress_bar("Indexing", files.len());
    let index = |file: &PhotoFile| {
        progress.inc(1);
        let opened = photo::read(&file.path).and_then(|bytes| {
            Ok((
                photo::content_hash(&bytes),
                engine.framing().decode(&bytes)?,
            ))
        });
        let skip = |error| progress.suspend(|| note(format!("Skipped {}: {error:#}", file.name)));
        let Ok((content, photo)) = opened.map_err(skip) else {
            return Ok(None);
        };
        let faces = prepare(photo, &engine)?.faces.into_iter();
        Ok(Some((
            content,
            faces.map(|it| (it.face, it.embedding)).collect(),
        )))
    };
    let pool = rayon::ThreadPoolBuilder::new().build()?;
    let indexed: Vec<_> = pool.install(|| files.par_iter().map(index).collect::<Result<_>>())?;
    let (mut photos, mut seen) = (Photos::default(), HashSet::new());
    for (file, indexed) in files.into_iter().zip(indexed) {
        if let Some((_, faces)) = indexed.filter(|(content, _)| seen.insert(content.clone())) {
            photos.add(PhotoId::default(), &file.name, None, faces);
        }
    }
    ensure!(
        photos.count() > 0,
        "no file in the photo folder could be read as a photo"
    );
    Ok((engine, photos))
}
