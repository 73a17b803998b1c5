//! What is scored: a model, or the embeddings that another program wrote.

use std::path::Path;

use anyhow::{Context, Result};
use sketchless_core::metrics::ScoredFrames;
use sketchless_faces::{Framing, PhotoFormat};
use sketchless_model::{ByHead, Network, extend_heads};
use sketchless_pictures::episode::Episode;

use super::test_set::TestSet;
use crate::datasets::embeddings_file::EmbeddingsFile;

const PHOTOS_A_BATCH: usize = 64;

#[derive(Clone, Copy)]
pub enum Method<'a> {
    Model(&'a Network, Framing),
    External(&'a EmbeddingsFile),
}

/// The embeddings of all the faces of a gallery, in the order of its photos.
pub(super) struct EmbeddedGallery {
    pub by_head: ByHead,
    /// How many faces each photo has.
    counts: Vec<usize>,
}

impl EmbeddedGallery {
    /// A photo is as close as its closest face.
    pub fn distances(&self, head: usize, distance: impl Fn(&[f32]) -> f32) -> Vec<f32> {
        let mut distances = self.by_head[head].iter().map(|face| distance(face));
        let closest = |&count: &usize| distances.by_ref().take(count).fold(f32::INFINITY, f32::min);
        self.counts.iter().map(closest).collect()
    }
}

impl Method<'_> {
    pub(super) fn embed_gallery(self, test_set: &TestSet) -> Result<EmbeddedGallery> {
        let (network, framing) = match self {
            Self::Model(network, framing) => (network, framing),
            Self::External(file) => {
                return Ok(EmbeddedGallery {
                    by_head: look_up(file, test_set.photos.iter().map(AsRef::as_ref))?,
                    counts: vec![1; test_set.photos.len()],
                });
            }
        };
        let architecture = &network.architecture;
        let mut by_head = vec![Vec::new(); architecture.dimensions().len()];
        let by_photo = &test_set.pixels[&PhotoFormat::of(architecture.input(), framing)];
        for photos in by_photo.concat().chunks(PHOTOS_A_BATCH) {
            extend_heads(&mut by_head, network.encoders.embed_photos(photos)?);
        }
        let counts = by_photo.iter().map(Vec::len).collect();
        Ok(EmbeddedGallery { by_head, counts })
    }

    pub(super) fn embed_episode(
        self,
        episode: &Episode,
        schedule: &ScoredFrames,
    ) -> Result<ByHead> {
        let numbers = schedule.frames_to_rank();
        match (self, episode, schedule) {
            (Self::Model(network, _), Episode::Pencil(pencil), ScoredFrames::Finished) => {
                let input = pencil.finished_input(network.architecture.input())?;
                network.encoders.embed_inputs(&[input])
            }
            (Self::Model(network, _), ..) => {
                let input = episode.model_input(&numbers, network.architecture.input())?;
                network.encoders.embed_inputs(&[input])
            }
            (Self::External(file), Episode::Pencil(pencil), ScoredFrames::Finished) => {
                look_up(file, [pencil.finished_file()])
            }
            (Self::External(file), ..) => {
                let frames: Option<Vec<_>> =
                    numbers.iter().map(|&number| episode.file(number)).collect();
                look_up(file, frames.context(
                    "--embeddings needs frames that are files; write them with `sketchless episodes`, and score the pairs.csv that it makes",
                )?)
            }
        }
    }
}

fn look_up<'a>(file: &EmbeddingsFile, paths: impl IntoIterator<Item = &'a Path>) -> Result<ByHead> {
    let embeddings = paths.into_iter().map(|path| file.of(path));
    Ok(vec![embeddings.collect::<Result<_>>()?])
}
