use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use rayon::prelude::*;

use super::{Gallery, Photo, Thumbnails};
use crate::data::sample::{GALLERY_SEED, Portrait};
use crate::engine::Engine;
use crate::photo::{self, Framed, Framing, Lens, PhotoFile};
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

    fn photo(&self, index: usize, framing: Framing) -> (String, Result<Vec<Framed>>) {
        match self {
            Self::Files(files) => (files[index].name.clone(), framing.open(&files[index].path)),
            Self::Sample(_) => (
                format!("{}.png", Portrait::name(index)),
                Ok(framing.apply(Portrait::new(GALLERY_SEED, index).photo())),
            ),
        }
    }
}

impl Gallery {
    /// Names and skips what cannot be read. `on_progress` is told how many files are done.
    pub fn index(
        source: &Source,
        engine: &Engine,
        thumbnails: Thumbnails,
        on_progress: impl Fn(usize),
    ) -> Result<Self> {
        let mut gallery = Self {
            engine: engine.clone(),
            photos: Vec::new(),
            places: HashMap::new(),
            embeddings: Vec::new(),
            thumbnail_urls: Vec::new(),
            thumbnails,
            sample: matches!(source, Source::Sample(_)),
        };
        let progress = progress_bar("Indexing", source.count());
        let prepare = |index: usize| {
            let (name, faces) = source.photo(index, engine.framing());
            let lens = Lens::of(engine.architecture(), engine.framing());
            let prepare = |face: Framed| Ok((photo::thumbnail(face.picture())?, face.pixels(lens)));
            let prepared: Result<Vec<_>> =
                faces.and_then(|faces| faces.into_iter().map(prepare).collect());
            prepared
                .with_context(|| format!("Skipped {name}"))
                .map(|faces| (name, faces))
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
                    Ok((name, faces)) => {
                        let (jpegs, pixels): (Vec<_>, Vec<_>) = faces.into_iter().unzip();
                        gallery.add(name, &jpegs)?;
                        batch.extend(pixels);
                    }
                    Err(skipped) => progress.suspend(|| note(format!("{skipped:#}"))),
                }
            }
            for faces in batch.chunks(PHOTOS_A_BATCH) {
                gallery
                    .embeddings
                    .extend(engine.embed_photos(faces.to_vec())?.concat());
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

    fn add(&mut self, name: String, thumbnails: &[Vec<u8>]) -> Result<()> {
        let first = self.thumbnail_urls.len();
        for jpeg in thumbnails {
            let id = self.thumbnails.add(jpeg)?;
            self.thumbnail_urls.push(format!("api/v1/thumbnails/{id}"));
        }
        self.places.insert(name.clone(), self.photos.len());
        let faces = first..self.thumbnail_urls.len();
        self.photos.push(Photo { name, faces });
        Ok(())
    }
}
