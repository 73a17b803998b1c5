//! Replays drawings against a gallery, and scores how soon each finds its photo.

mod metrics;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use indicatif::ProgressBar;
use rayon::prelude::*;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::embedding::{Embedding, similarity};
use sketchless_shared::model::{Architecture, PhotoPixels, TwinEncoders};
use sketchless_shared::prepass::{FrameFormat, rasterise};

use crate::data::drawings_file::Depiction;
use crate::photo::{self, Framing, PhotoFile};
use crate::terminal::note;

pub use metrics::{EPISODE_FRAMES, Metrics, Schedule};

const PHOTOS_A_BATCH: usize = 64;

/// Drawings with known answers, and the gallery to find them in.
pub struct Trial {
    /// Each drawing, with the place of its photo in `gallery`.
    queries: Vec<(Drawing, usize)>,
    gallery: Vec<PhotoPixels>,
    format: FrameFormat,
}

impl Trial {
    /// The gallery is the depicted photos and the readable `distractors`, each once.
    pub fn new(
        depictions: Vec<Depiction>,
        distractors: &[PhotoFile],
        framing: Framing,
        architecture: &Architecture,
    ) -> Result<Self> {
        let load = |path: &PathBuf| {
            anyhow::Ok(framing.pixels(&photo::load(path)?, architecture.photo_side))
        };
        let mut places = BTreeMap::new();
        let mut targets = Vec::new();
        let mut queries = Vec::new();
        for Depiction { photo, drawing } in depictions {
            let place = *places.entry(photo.clone()).or_insert_with(|| {
                targets.push(photo);
                targets.len() - 1
            });
            queries.push((drawing, place));
        }
        let mut gallery: Vec<_> = targets
            .par_iter()
            .map(|path| load(path).with_context(|| format!("cannot read {}", path.display())))
            .collect::<Result<_>>()?;
        let is_target = |file: &PhotoFile| {
            file.path
                .canonicalize()
                .is_ok_and(|path| places.contains_key(&path))
        };
        gallery.par_extend(
            distractors
                .par_iter()
                .filter(|file| !is_target(file))
                .filter_map(|file| {
                    load(&file.path)
                        .inspect_err(|error| note(format!("Skipped {}: {error}", file.name)))
                        .ok()
                }),
        );
        ensure!(
            gallery.len() > 1,
            "ranks mean nothing in a gallery of one photo; score drawings of at least two"
        );
        Ok(Self {
            queries,
            gallery,
            format: architecture.frame,
        })
    }

    pub fn query_count(&self) -> usize {
        self.queries.len()
    }

    pub fn gallery_size(&self) -> usize {
        self.gallery.len()
    }

    pub fn run(
        &self,
        network: &TwinEncoders,
        device: &Device,
        schedule: &Schedule,
        progress: &ProgressBar,
    ) -> Result<Metrics> {
        let mut gallery = Vec::new();
        for photos in self.gallery.chunks(PHOTOS_A_BATCH) {
            gallery.extend(network.embed_photos(photos, device)?);
        }
        let numbers = schedule.frames_to_rank();
        let mut episodes = Vec::new();
        for (drawing, target) in &self.queries {
            let frame = |&number: &usize| {
                rasterise(
                    &drawing.prefix(number as f32 / EPISODE_FRAMES as f32),
                    self.format,
                )
            };
            let frames: Vec<_> = numbers.par_iter().map(frame).collect();
            let embeddings = network.embed_frames(&frames, device)?;
            let ranks = embeddings
                .iter()
                .map(|query| rank(query, &gallery, *target));
            episodes.push(numbers.iter().copied().zip(ranks).collect());
            progress.inc(1);
        }
        Ok(Metrics::of(&episodes, schedule, gallery.len()))
    }
}

/// From 1. Every photo that does not score lower counts against the target.
fn rank(query: &Embedding, gallery: &[Embedding], target: usize) -> usize {
    let own = similarity(query, &gallery[target]);
    gallery.len()
        - gallery
            .iter()
            .filter(|photo| similarity(query, photo) < own)
            .count()
}

#[cfg(test)]
mod tests {
    use super::rank;

    #[test]
    fn ties_count_against_the_target() {
        let gallery = [vec![0.9], vec![0.5], vec![0.5], vec![0.1]];
        assert_eq!(
            [0, 1, 2, 3].map(|target| rank(&vec![1.0], &gallery, target)),
            [1, 3, 3, 4]
        );
    }
}
