//! Pairs traced into strokes and held in memory, and the batches drawn from them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use image::RgbImage;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::model::{PhotoPixels, TwinConfig};
use sketchless_shared::prepass::{Frame, rasterise};

use crate::data::cases::Case;
use crate::data::episode::{self, Episode};
use crate::data::hand::Habit;
use crate::data::pair_list::Pair;
use crate::data::{augment, group_by, random, short_name, tracing};
use crate::photo::{self, Framing, PhotoFile};
use crate::terminal::{note, progress_bar};
use crate::training::job::ValidationSet;
use crate::training::recipe::Recipe;
use crate::training::split;

/// Half as large again as the network takes, so that a zoomed view stays sharp.
const STORED_SIDE: u32 = 96;

/// A photo with all its sketches. A batch takes one of them, so no photo is its own negative.
struct Subject {
    path: PathBuf,
    photo: RgbImage,
    drawings: Vec<Drawing>,
}

pub struct Dataset {
    subjects: Vec<Subject>,
    /// Photos that have no sketch, and are drawn from their own edges.
    unpaired: Vec<Subject>,
}

impl Dataset {
    pub fn load(pairs: Vec<Pair>, framing: Framing) -> Result<Self> {
        let progress = progress_bar("Tracing sketches", pairs.len());
        let groups = group_by(pairs, |pair| pair.photo.clone());
        let load = |(path, sketches): (PathBuf, Vec<Pair>)| {
            let named = || format!("cannot train on {}", path.display());
            let photo = framing.square(&photo::load(&path).with_context(named)?, STORED_SIDE);
            let trace = |pair: &Pair| Ok(episode::finished_sketch(&pair.sketch)?.traced);
            let drawings = sketches.iter().map(trace).collect::<Result<_>>()?;
            progress.inc(sketches.len() as u64);
            Ok(Subject {
                path,
                photo,
                drawings,
            })
        };
        Ok(Self {
            subjects: groups.into_par_iter().map(load).collect::<Result<_>>()?,
            unpaired: Vec::new(),
        })
    }

    /// Names and skips what cannot be read, and passes over photos that `validation` depicts.
    pub fn add_unpaired(
        &mut self,
        files: &[PhotoFile],
        validation: &[ValidationSet],
        framing: Framing,
    ) {
        let progress = progress_bar("Tracing photos", files.len());
        let load = |file: &PhotoFile| {
            let picture = photo::load(&file.path)?;
            let drawings = vec![tracing::trace_photo(&picture)?];
            anyhow::Ok(Subject {
                path: file.path.canonicalize()?,
                photo: framing.square(&picture, STORED_SIDE),
                drawings,
            })
        };
        let depicted = split::Photos::depicted_by(validation);
        let paired: BTreeSet<_> = self.subjects.iter().map(|subject| &subject.path).collect();
        let is_taken = |path: &PathBuf| paired.contains(path) || depicted.contains(path);
        let loaded = files
            .par_iter()
            .inspect(|_| progress.inc(1))
            .filter_map(|file| {
                load(file)
                    .inspect_err(|error| {
                        progress.suspend(|| note(format!("Skipped {}: {error}", file.name)))
                    })
                    .ok()
            });
        self.unpaired
            .par_extend(loaded.filter(|subject| !is_taken(&subject.path)));
    }

    pub fn unpaired_count(&self) -> usize {
        self.unpaired.len()
    }

    pub fn photo_count(&self) -> usize {
        self.subjects.len()
    }

    /// Takes a tenth of the photos out of training, and returns drawings of them.
    pub fn hold_out(&mut self, seed: u64) -> Result<Vec<Case>> {
        let (mut random, mut cases) = (random(seed, 0), Vec::new());
        for Subject { path, drawings, .. } in split::hold_out(&mut self.subjects, &mut random)? {
            for mut drawing in drawings {
                Habit::any(&mut random).reorder(&mut drawing, &mut random);
                cases.push(Case {
                    name: short_name(&path),
                    photo: path.clone(),
                    class: None,
                    episode: Episode::Pen(drawing),
                });
            }
        }
        Ok(cases)
    }

    pub fn exclude(&mut self, validation: &[ValidationSet]) -> Result<()> {
        split::exclude(&mut self.subjects, |subject| &subject.path, validation)
    }

    /// Changes when any photo or sketch does.
    pub fn fingerprint(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for subject in self.subjects.iter().chain(&self.unpaired) {
            hasher.update(&subject.photo);
            for value in subject.drawings.iter().flat_map(Drawing::points).flatten() {
                hasher.update(&value.to_le_bytes());
            }
        }
        hasher.finalize().to_string()
    }

    /// A third is unpaired photos, where there are any.
    pub fn batch(
        &self,
        step: usize,
        recipe: &Recipe,
        architecture: &TwinConfig,
    ) -> (Vec<Frame>, Vec<PhotoPixels>) {
        let stream = |slot: usize| recipe.random(step, slot);
        let mut picker = stream(0);
        let mut subjects: Vec<_> = self
            .unpaired
            .sample(&mut picker, recipe.batch / 3)
            .collect();
        subjects.extend(
            self.subjects
                .sample(&mut picker, recipe.batch - subjects.len()),
        );
        subjects
            .par_iter()
            .enumerate()
            .map(|(slot, subject)| {
                let mut random = stream(slot + 1);
                let traced = subject
                    .drawings
                    .choose(&mut random)
                    .expect("a subject has a sketch");
                let (photo, drawing) =
                    augment::sample(&subject.photo, traced, architecture.photo_side, &mut random);
                (rasterise(&drawing, architecture.frame), photo)
            })
            .unzip()
    }
}
