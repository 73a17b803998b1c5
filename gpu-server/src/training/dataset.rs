//! Pairs traced into strokes and held in memory, and the batches drawn from them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::model::{Architecture, PhotoPixels};
use sketchless_shared::prepass::{Frame, rasterise};

use super::Recipe;
use crate::data::drawings_file::Depiction;
use crate::data::hand::Habit;
use crate::data::pair_list::Pair;
use crate::data::{augment, random, tracing};
use crate::photo::{self, Framing, PhotoFile};
use crate::terminal::{note, progress_bar};

/// Half as large again as the network takes, so that a zoomed view stays sharp.
const STORED_SIDE: u32 = 96;
const FEWEST_PHOTOS: usize = 8;
const MOST_HELD_OUT: usize = 200;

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
        // In the order listed, so that where the files lie has no effect on the model.
        let mut places = BTreeMap::new();
        let mut groups: Vec<(PathBuf, Vec<PathBuf>)> = Vec::new();
        for Pair { photo, sketch } in pairs {
            let place = *places.entry(photo.clone()).or_insert(groups.len());
            if place == groups.len() {
                groups.push((photo, Vec::new()));
            }
            groups[place].1.push(sketch);
        }
        let load = |(path, sketches): (PathBuf, Vec<PathBuf>)| {
            let named = |path: &Path| format!("cannot train on {}", path.display());
            let photo = framing.square(
                &photo::load(&path).with_context(|| named(&path))?,
                STORED_SIDE,
            );
            let trace = |path: &PathBuf| {
                photo::load(path)
                    .and_then(|sketch| tracing::trace_sketch(&sketch))
                    .with_context(|| named(path))
            };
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
        validation: &[Depiction],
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
        let taken: BTreeSet<_> = validation
            .iter()
            .map(|depiction| &depiction.photo)
            .chain(self.subjects.iter().map(|subject| &subject.path))
            .collect();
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
            .par_extend(loaded.filter(|subject| !taken.contains(&subject.path)));
    }

    pub fn unpaired_count(&self) -> usize {
        self.unpaired.len()
    }

    pub fn photo_count(&self) -> usize {
        self.subjects.len()
    }

    /// Takes a tenth of the photos out of training, and returns drawings of them.
    pub fn hold_out(&mut self, seed: u64) -> Result<Vec<Depiction>> {
        self.ensure_enough()?;
        let mut random = random(seed, 0);
        self.subjects.shuffle(&mut random);
        let count = (self.subjects.len() / 10).clamp(2, MOST_HELD_OUT);
        let mut depictions = Vec::new();
        for Subject { path, drawings, .. } in self.subjects.drain(..count) {
            for mut drawing in drawings {
                Habit::any(&mut random).reorder(&mut drawing, &mut random);
                depictions.push(Depiction {
                    photo: path.clone(),
                    drawing,
                });
            }
        }
        Ok(depictions)
    }

    /// Takes the photos that `validation` depicts out of training.
    pub fn exclude(&mut self, validation: &[Depiction]) -> Result<()> {
        let depicted: BTreeSet<_> = validation
            .iter()
            .map(|depiction| &depiction.photo)
            .collect();
        let excluded = self
            .subjects
            .extract_if(.., |subject| depicted.contains(&subject.path))
            .count();
        if excluded > 0 {
            note(format!(
                "Left {excluded} photos out of training, because validation uses them."
            ));
        }
        self.ensure_enough()
    }

    fn ensure_enough(&self) -> Result<()> {
        let count = self.photo_count();
        ensure!(
            count >= FEWEST_PHOTOS,
            "training needs sketches of at least {FEWEST_PHOTOS} photos, and has {count}"
        );
        Ok(())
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
    /// Depends on the seed and the step alone, so a resumed run sees what an unbroken one would.
    pub fn batch(
        &self,
        step: usize,
        recipe: &Recipe,
        architecture: &Architecture,
    ) -> (Vec<Frame>, Vec<PhotoPixels>) {
        let stream = |slot: usize| random(recipe.seed, ((step as u64) << 32) + slot as u64);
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
