//! Indexing one file, for a server's gallery and for a single search alike.

use std::path::PathBuf;

use anyhow::Result;
use image::RgbImage;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sketchless_core::ids::content_hash;
use sketchless_engine::Engine;
use sketchless_pictures::photo;
use sketchless_pictures::photo::{Decoded, PhotoFile};
use sketchless_store::{FileOutcome, FileRecord, GalleryId, Store};

use super::prepare::prepare;

/// Makes the generated portraits, which a server shows when it is given no photos.
#[derive(Clone, Copy)]
pub struct SampleGallery {
    pub name: fn(usize) -> String,
    pub photo: fn(usize) -> RgbImage,
}

pub struct Task {
    pub name: String,
    /// `None` for an upload.
    pub stamp: Option<String>,
    pub origin: Origin,
}

pub enum Origin {
    File(PathBuf),
    Sample(SampleGallery, usize),
    Upload(String),
    Unreadable(String),
}

impl SampleGallery {
    pub(crate) fn task(self, index: usize) -> Task {
        Task {
            name: format!("{}.png", (self.name)(index)),
            stamp: Some(env!("CARGO_PKG_VERSION").into()),
            origin: Origin::Sample(self, index),
        }
    }
}

/// Tasks wait for the engine, which may need rayon's global pool, so they run in a pool of their own.
pub fn task_pool() -> Result<ThreadPool> {
    // One more thread than there are cores makes up for that waiting.
    let threads = rayon::current_num_threads() + 1;
    Ok(ThreadPoolBuilder::new().num_threads(threads).build()?)
}

impl Task {
    /// `unreadable` is what a folder's listing could not look into, each with the reason.
    pub fn all_of(files: Vec<PhotoFile>, unreadable: Vec<(String, String)>) -> Vec<Self> {
        let task = |name, stamp, origin| Self {
            name,
            stamp: Some(stamp),
            origin,
        };
        let files =
            (files.into_iter()).map(|file| task(file.name, file.stamp, Origin::File(file.path)));
        let unreadable = (unreadable.into_iter())
            .map(|(name, why)| task(name, why.clone(), Origin::Unreadable(why)));
        files.chain(unreadable).collect()
    }

    /// Indexes the file. If a `stored` gallery is given, the photo is decoded only if the store needs it.
    /// Returns `None` if the file has gone since it was listed. An error is the store's or the device's.
    pub fn run(
        self,
        stored: Option<(&Store, GalleryId)>,
        engine: &Engine,
    ) -> Result<Option<FileRecord>> {
        let is_needed = |content: &str| {
            stored.map_or(Ok(true), |(store, gallery)| {
                store.needs_decoding(gallery, content, engine.model_id())
            })
        };
        let decode = |file: &[u8]| -> Result<Result<(String, Option<Decoded>)>> {
            let content = content_hash(file);
            let photo = is_needed(&content)?.then(|| Decoded::for_framing(file, engine.framing()));
            Ok(photo.transpose().map(|photo| (content, photo)))
        };
        let is_sample = matches!(self.origin, Origin::Sample(..));
        let opened = match self.origin {
            Origin::File(path) => match photo::read(&path) {
                Ok(file) => decode(&file)?,
                Err(_) if path.metadata().is_err() => return Ok(None),
                Err(error) => Err(error),
            },
            Origin::Upload(content) => {
                match stored.map_or(Ok(None), |(store, _)| store.upload(&content))? {
                    Some(file) => decode(&file)?,
                    None => return Ok(None),
                }
            }
            Origin::Sample(sample, index) => {
                let photo = (sample.photo)(index);
                let content = content_hash(&photo);
                let photo = is_needed(&content)?.then(|| photo.into());
                Ok((content, photo))
            }
            Origin::Unreadable(reason) => Err(anyhow::Error::msg(reason)),
        };
        let outcome = match opened {
            Ok((content, photo)) => {
                let mut photo = photo.map(|photo| prepare(photo, engine)).transpose()?;
                // A generated portrait is of a face, whether or not the detector sees it.
                (photo.iter_mut()).for_each(|photo| photo.is_faceless &= !is_sample);
                FileOutcome::Read { content, photo }
            }
            Err(error) => FileOutcome::Skipped {
                reason: format!("{error:#}"),
                may_pass: error.is::<std::io::Error>(),
            },
        };
        Ok(Some(FileRecord {
            name: self.name,
            stamp: self.stamp,
            outcome,
        }))
    }
}
