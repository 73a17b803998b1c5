//! Pairs traced into strokes and held in memory, and the batches drawn from them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::model::{Example, TwinConfig};

use crate::data::cases::Case;
use crate::data::episode::{self, Episode};
use crate::data::hand::Habit;
use crate::data::pair_list::Pair;
use crate::data::subject::Subject;
use crate::data::{augment, group_by, random, short_name};
use crate::photo::{Lens, PhotoFile};
use crate::terminal::{note, progress_bar};
use crate::training::job::ValidationSet;
use crate::training::recipe::Recipe;
use crate::training::split;

pub struct Dataset {
    /// A batch takes one sketch of each, so no photo is its own negative.
    subjects: Vec<Subject>,
    /// Photos that have no sketch.
    unpaired: Vec<Subject>,
    lens: Lens,
}

impl Dataset {
    pub fn load(pairs: Vec<Pair>, lens: Lens) -> Result<Self> {
        let progress = progress_bar("Tracing sketches", pairs.len());
        let groups = group_by(pairs, |pair| pair.photo.clone());
        let load = |(path, sketches): (PathBuf, Vec<Pair>)| {
            let trace = |pair: &Pair| Ok(episode::finished_sketch(&pair.sketch)?.traced);
            let traced = sketches.iter().map(trace).collect::<Result<_>>()?;
            progress.inc(sketches.len() as u64);
            Subject::load(&path, traced, lens)
                .with_context(|| format!("cannot train on {}", path.display()))
        };
        Ok(Self {
            subjects: groups.into_par_iter().map(load).collect::<Result<_>>()?,
            unpaired: Vec::new(),
            lens,
        })
    }

    /// Names and skips what cannot be read, and passes over photos that `validation` depicts.
    pub fn add_unpaired(&mut self, files: &[PhotoFile], validation: &[ValidationSet]) {
        let progress = progress_bar("Studying photos", files.len());
        let depicted = split::Photos::depicted_by(validation);
        let paired: BTreeSet<_> = self.subjects.iter().map(|subject| &subject.path).collect();
        let is_taken = |path: &PathBuf| paired.contains(path) || depicted.contains(path);
        let loaded = files
            .par_iter()
            .inspect(|_| progress.inc(1))
            .filter_map(|file| {
                Subject::load(&file.path, Vec::new(), self.lens)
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
        for Subject { path, sketches, .. } in split::hold_out(&mut self.subjects, &mut random)? {
            for mut drawing in sketches {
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
            hasher.update(&subject.whole.picture);
            hasher.update(&[u8::from(subject.head.is_some())]);
            for value in subject.sketches.iter().flat_map(Drawing::points).flatten() {
                hasher.update(&value.to_le_bytes());
            }
        }
        hasher.finalize().to_string()
    }

    /// Half is unpaired photos, where there are any.
    pub fn batch(&self, step: usize, recipe: &Recipe, architecture: &TwinConfig) -> Vec<Example> {
        let stream = |slot: usize| recipe.random(step, slot);
        let mut picker = stream(0);
        let mut subjects: Vec<_> = self
            .unpaired
            .sample(&mut picker, recipe.batch / 2)
            .collect();
        subjects.extend(
            self.subjects
                .sample(&mut picker, recipe.batch - subjects.len()),
        );
        subjects
            .par_iter()
            .enumerate()
            .map(|(slot, subject)| augment::sample(subject, architecture, &mut stream(slot + 1)))
            .collect()
    }
}
