//! Divides what the user gave between training and validation.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sketchless_core::drawing::Drawing;
use sketchless_core::job_status::Evidence;
use sketchless_core::random::{Random, random};
use sketchless_faces::{Framing, PhotoFormat};
use sketchless_pictures::photo::{PhotoFile, list_folder};
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_portraits::SamplePortrait;
use sketchless_terminal::note;

use super::dataset::{Dataset, Entry};
use crate::augmentation::augment;
use crate::datasets::cases::Case;
use crate::datasets::files::short_name;
use crate::inputs::Inputs;
use crate::job::Job;
use crate::split::{self, FEWEST_PHOTOS};
use crate::validation::{RunData, ValidationSet};

/// How many drawings are derived from the gallery's faces for validation.
const DERIVED_DRAWINGS: usize = 150;
const MOST_DRAWINGS_A_FACE: usize = 4;
const GENERAL_PORTRAITS: usize = 80;
/// No model is trained on the portraits of this seed.
const GENERAL_SEED: u64 = 0x5ce7_c4ed;

/// `photo_formats` are those of the new model and of the one that it is compared with.
pub fn prepare(
    job: &Job,
    inputs: Inputs,
    photo_formats: [PhotoFormat; 2],
) -> Result<(Dataset, RunData)> {
    let mut validation = inputs.validation;
    let mut dataset = Dataset::new(photo_formats[0], &job.out)?;
    dataset.add_paired(inputs.pairs, inputs.drawings)?;
    let mut random = random(job.seed, 0);
    let is_pairs_only =
        job.photos.is_empty() || !job.sketches.is_empty() && inputs.gallery.is_empty();
    if !validation.is_empty() {
        split::exclude(&mut dataset.paired, |entry| &entry.path, &validation);
    } else if is_pairs_only || dataset.paired.len() >= FEWEST_PHOTOS {
        let held_out = split::hold_out(&mut dataset.paired, &mut random)?;
        let cases = held_out
            .into_iter()
            .flat_map(|it| cases_of(it, &mut random));
        validation.push(("held out".into(), cases.collect()));
    }
    if is_pairs_only {
        split::ensure_enough(dataset.paired.len())?;
    }

    // All the gallery's photos are trained on, since they are what will be searched. A photo whose
    // drawings are held out is trained on without them.
    let depicted = split::PhotoHashes::depicted_by(&validation);
    let hash = |entry: &Entry| split::file_hash(&entry.path);
    let mut taken: HashSet<_> = dataset.paired.iter().filter_map(hash).collect();
    let mut without_duplicates = |mut files: Vec<PhotoFile>| {
        files.retain(|file| {
            split::file_hash(&file.path).is_none_or(|file_hash| taken.insert(file_hash))
        });
        files
    };
    let gallery = without_duplicates(inputs.gallery);
    let mut unpaired = without_duplicates(inputs.unpaired);
    unpaired.retain(|file| !depicted.contains(&file.path));
    let own = dataset.load_unpaired(&gallery, true)?;
    let mut derived = Vec::new();
    if !is_pairs_only {
        let entries: Vec<_> = own.iter().chain(&dataset.paired).collect();
        let count = entries.len();
        ensure!(
            count >= FEWEST_PHOTOS,
            "tuning needs at least {FEWEST_PHOTOS} faces or photos, and has {count}"
        );
        derived = derive(&entries, DERIVED_DRAWINGS, &mut random);
    }
    dataset.unpaired = own;
    dataset
        .unpaired
        .extend(dataset.load_unpaired(&unpaired, false)?);
    note(format!(
        "Training on {} photos with sketches and {} without.",
        dataset.paired.len(),
        dataset.unpaired.len()
    ));

    let formats = BTreeSet::from(photo_formats);
    let set = |name: &str, evidence, cases, distractors: &[PhotoFile]| {
        ValidationSet::new(name, evidence, cases, distractors, &formats)
    };
    // Among a few held-out photos alone, every model would rank well.
    let distractors = &gallery[..gallery.len().min(DERIVED_DRAWINGS)];
    let drawn = validation
        .into_iter()
        .map(|(name, cases)| set(&name, Evidence::Drawn, cases, distractors));
    let mut sets: Vec<_> = drawn.collect::<Result<_>>()?;
    if !derived.is_empty() {
        sets.push(set("these photos", Evidence::Derived, derived, &[])?);
    }
    if job.start.is_some() && job.framing == Framing::Face {
        let folder = tempfile::tempdir()?;
        let cases = general_cases(&dataset, folder.path())?;
        sets.push(set("other faces", Evidence::General, cases, &[])?);
    }
    let data = RunData {
        sources: inputs.sources,
        sets,
        fingerprint: dataset.fingerprint()?,
    };
    Ok((dataset, data))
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

/// Derives drawings for validation. Training derives its own, so it never sees these.
fn derive(entries: &[&Entry], count: usize, random: &mut Random) -> Vec<Case> {
    let chosen: Vec<_> = entries.sample(random, count).copied().collect();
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
    Ok(derive(&Vec::from_iter(&entries), GENERAL_PORTRAITS, random))
}
