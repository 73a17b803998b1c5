//! Divides what the user gave between training and validation.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sketchless_core::drawing::Drawing;
use sketchless_core::job_status::Evidence;
use sketchless_core::random::{Random, random};
use sketchless_engine::PhotoSet;
use sketchless_faces::{Framing, PhotoFormat};
use sketchless_pictures::photo::{PhotoFile, list_folder};
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_portraits::SamplePortrait;
use sketchless_terminal::note;

use super::dataset::{Dataset, Entry};
use crate::augmentation::{augment, freehand};
use crate::datasets::cases::Case;
use crate::datasets::files::short_name;
use crate::inputs::{Inputs, NamedCases};
use crate::job::Job;
use crate::split::{self, FEWEST_PHOTOS};
use crate::validation::{RunData, ValidationSet};

/// How many drawings are derived from the gallery's faces for validation.
const DERIVED_DRAWINGS: usize = 150;
const MOST_DRAWINGS_A_FACE: usize = 4;
const GENERAL_PORTRAITS: usize = 80;
/// No model is trained on the portraits of this seed.
const GENERAL_SEED: u64 = 0x5ce7_c4ed;

/// `photo_formats` are those of the new model and of the one that it is compared with. `known` is
/// what the model's forerunner has learned from.
pub fn prepare(
    job: &Job,
    inputs: Inputs,
    mut dataset: Dataset,
    photo_formats: &BTreeSet<PhotoFormat>,
    known: PhotoSet,
) -> Result<(Dataset, RunData)> {
    dataset.add_paired(inputs.pairs, inputs.drawings)?;
    let mut random = random(job.seed, 0);
    let is_pairs_only =
        job.photos.is_empty() || !job.sketches.is_empty() && inputs.gallery.is_empty();
    let mut validation = without_known(inputs.validation, &known);
    if !validation.is_empty() {
        split::exclude(&mut dataset.paired, |entry| &entry.path, &validation);
    } else if is_pairs_only || dataset.paired.len() >= FEWEST_PHOTOS {
        split::ensure_enough(dataset.paired.len())?;
        let photos = dataset.paired.iter().map(|entry| entry.path.as_path());
        let chosen = split::choose_held_out(photos, 10, &known, job.seed);
        let held_out = dataset
            .paired
            .extract_if(.., |it| chosen.contains(&it.path));
        let cases: Vec<_> = held_out.flat_map(|it| cases_of(it, &mut random)).collect();
        validation.extend((!cases.is_empty()).then(|| ("held out".into(), cases)));
    }
    if is_pairs_only {
        split::ensure_enough(dataset.paired.len())?;
    }
    freehand::mark(dataset.paired.iter_mut().map(|entry| &mut entry.subject));

    let hash = |entry: &Entry| split::file_hash(&entry.path);
    let mut taken: HashSet<_> = dataset.paired.iter().filter_map(hash).collect();
    let depicted = split::PhotoHashes::depicted_by(&validation);
    let mut not_yet_used = |mut files: Vec<PhotoFile>| {
        files.retain(|file| {
            !depicted.contains(&file.path)
                && split::file_hash(&file.path).is_none_or(|hash| taken.insert(hash))
        });
        files
    };
    let (gallery, unpaired) = (not_yet_used(inputs.gallery), not_yet_used(inputs.unpaired));
    dataset.unpaired = dataset.load_unpaired(&gallery, true)?;
    let mut derived = Vec::new();
    if !is_pairs_only {
        let count = dataset.unpaired.len() + dataset.paired.len();
        ensure!(
            count >= FEWEST_PHOTOS,
            "tuning needs at least {FEWEST_PHOTOS} faces or photos, and has {count}"
        );
        let photos = dataset.unpaired.iter().map(|entry| entry.path.as_path());
        let chosen = split::choose_held_out(photos, 5, &known, job.seed);
        let left = dataset
            .unpaired
            .iter()
            .filter(|it| !chosen.contains(&it.path));
        // The faces of a gallery may all be in a few group photos.
        if left.count() + dataset.paired.len() >= FEWEST_PHOTOS / 2 {
            let held_out = Vec::from_iter(
                dataset
                    .unpaired
                    .extract_if(.., |it| chosen.contains(&it.path)),
            );
            derived = derive(&held_out, DERIVED_DRAWINGS, &mut random);
        }
    }
    let others = dataset.load_unpaired(&unpaired, false)?;
    dataset.unpaired.extend(others);
    note(format!(
        "Training on {} photos with sketches and {} without.",
        dataset.paired.len(),
        dataset.unpaired.len()
    ));

    let set = |name: &str, evidence, cases, distractors: &[PhotoFile]| {
        ValidationSet::new(name, evidence, cases, distractors, photo_formats)
    };
    // Among a few held-out photos alone, every model would rank well.
    let distractors = &gallery[..gallery.len().min(DERIVED_DRAWINGS)];
    let drawn = validation
        .into_iter()
        .map(|(name, cases)| set(&name, Evidence::Drawn, cases, distractors));
    let mut sets: Vec<_> = drawn.collect::<Result<_>>()?;
    if !derived.is_empty() {
        sets.push(set(
            "these photos",
            Evidence::Derived,
            derived,
            distractors,
        )?);
    }
    if job.start.is_some() && job.framing == Framing::Face {
        let folder = tempfile::tempdir()?;
        let cases = general_cases(&dataset, folder.path())?;
        sets.push(set("other faces", Evidence::General, cases, &[])?);
    }
    ensure!(
        !sets.is_empty(),
        "the model has already learned from these photos, so none can be held out; give --validation with other photos"
    );
    let data = RunData {
        trained_on: known.with(
            dataset
                .paired
                .iter()
                .chain(&dataset.unpaired)
                .filter_map(hash),
        ),
        sources: inputs.sources,
        sets,
        fingerprint: dataset.fingerprint()?,
    };
    Ok((dataset, data))
}

/// A model would score too well on the photos that its forerunner has learned from.
fn without_known(mut validation: Vec<NamedCases>, known: &PhotoSet) -> Vec<NamedCases> {
    for (name, cases) in &mut validation {
        let is_known =
            |case: &mut Case| split::file_hash(&case.photo).is_some_and(|it| known.contains(&it));
        let count = cases.extract_if(.., is_known).count();
        if count > 0 {
            note(format!(
                "Left {count} drawings of {name} out of validation, because the model has learned from their photos."
            ));
        }
    }
    validation.retain(|(_, cases)| !cases.is_empty());
    validation
}

fn case(photo: &Path, drawing: Drawing) -> Case {
    Case::of_drawing(short_name(photo), photo.into(), drawing)
}

fn cases_of(Entry { path, subject, .. }: Entry, random: &mut Random) -> Vec<Case> {
    let (mut sketches, mut drawings) = (subject.sketches, subject.drawings);
    for sketch in &mut sketches {
        StrokeOrder::any(random).reorder(sketch, random);
    }
    for drawing in &mut drawings {
        drawing.map_points(|point| subject.canvas.to_region(point));
    }
    let all = sketches.into_iter().chain(drawings);
    all.map(|drawing| case(&path, drawing)).collect()
}

fn derive(entries: &[Entry], count: usize, random: &mut Random) -> Vec<Case> {
    let chosen: Vec<_> = entries.sample(random, count).collect();
    let count = count.min(MOST_DRAWINGS_A_FACE * chosen.len());
    let draw = |entry: &&Entry| Some(case(&entry.path, augment::derived(&entry.subject, random)?));
    chosen.iter().cycle().take(count).filter_map(draw).collect()
}

/// Drawings of generated portraits, which stand for the faces that a gallery does not have.
fn general_cases(dataset: &Dataset, folder: &Path) -> Result<Vec<Case>> {
    let save = |index| {
        let photo = SamplePortrait::new(GENERAL_SEED, index).photo();
        photo.save(folder.join(format!("{index}.bmp")))
    };
    (0..GENERAL_PORTRAITS).into_par_iter().try_for_each(save)?;
    let entries = dataset.load_unpaired(&list_folder(folder)?, true)?;
    let random = &mut random(GENERAL_SEED, 0);
    Ok(derive(&entries, GENERAL_PORTRAITS, random))
}
