use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use rayon::prelude::*;
use sketchless_shared::protocol::GalleryPhoto;

use super::{Gallery, Thumbnails};
use crate::data::sample::{GALLERY_SEED, Portrait};
use crate::engine::Engine;
use crate::photo::{self, Framing, PhotoFile};
use crate::terminal::{note, progress_bar};

const PHOTOS_A_BATCH: usize = 32;

pub enum Source {
    Files(Vec<PhotoFile>),
    /// This many generated portraits.
    Sample(usize),
}

impl Source {
    pub fn folder(folder: &Path) -> Result<Self> {
        let files = photo::list_folder(folder)?;
        ensure!(
            !files.is_empty(),
            "the photo folder {} holds no photos",
            folder.display()
        );
        Ok(Self::Files(files))
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Files(files) => files.len(),
            Self::Sample(count) => *count,
        }
    }

    fn photo(&self, index: usize) -> (String, Result<RgbImage>) {
        match self {
            Self::Files(files) => (files[index].name.clone(), photo::load(&files[index].path)),
            Self::Sample(_) => (
                format!("{}.png", Portrait::name(index)),
                Ok(Portrait::new(GALLERY_SEED, index).photo()),
            ),
        }
    }
}

impl Gallery {
    /// Names and skips what cannot be read. `on_progress` is told how many files are done.
    pub fn index(
        source: &Source,
        framing: Framing,
        engine: &Engine,
        thumbnails: Thumbnails,
        on_progress: impl Fn(usize),
    ) -> Result<Self> {
        let mut gallery = Self {
            engine: engine.clone(),
            photos: Vec::new(),
            embeddings: Vec::new(),
            thumbnails,
            sample: matches!(source, Source::Sample(_)),
        };
        let progress = progress_bar("Indexing", source.count());
        let prepare = |index: usize| {
            let (name, picture) = source.photo(index);
            let prepared = picture.and_then(|picture| {
                Ok((
                    photo::thumbnail(&picture)?,
                    framing.pixels(&picture, engine.architecture().photo_side()),
                ))
            });
            prepared
                .with_context(|| format!("Skipped {name}"))
                .map(|(jpeg, pixels)| (name, jpeg, pixels))
        };
        for start in (0..source.count()).step_by(PHOTOS_A_BATCH) {
            let end = (start + PHOTOS_A_BATCH).min(source.count());
            let mut batch = Vec::new();
            for prepared in (start..end)
                .into_par_iter()
                .map(prepare)
                .collect::<Vec<_>>()
            {
                match prepared {
                    Ok((photo, jpeg, pixels)) => {
                        let thumbnail =
                            format!("api/v1/thumbnails/{}", gallery.thumbnails.add(&jpeg)?);
                        gallery.photos.push(GalleryPhoto { photo, thumbnail });
                        batch.push(pixels);
                    }
                    Err(skipped) => progress.suspend(|| note(format!("{skipped:#}"))),
                }
            }
            if !batch.is_empty() {
                gallery
                    .embeddings
                    .extend(engine.embed_photos(batch)?.concat());
            }
            progress.set_position(end as u64);
            on_progress(end);
        }
        ensure!(
            !gallery.photos.is_empty(),
            "no file in the photo folder could be read as a photo"
        );
        Ok(gallery)
    }
}
