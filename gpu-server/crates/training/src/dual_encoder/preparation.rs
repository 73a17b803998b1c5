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
use sketchless_pictures::episode::Episode;
use sketchless_pictures::photo::{PhotoFile, list_folder};
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_portraits::SamplePortrait;
use sketchless_terminal::note;

use super::dataset::{Dataset, Entry};
use crate::augmentation::augment;
use crate::datasets::cases::Case;
use crate::datasets::files::short_name;
use crate::evaluation::Trial;
use crate::inputs::Inputs;
use crate::job::Job;
use crate::split;
use crate::split::FEWEST_PHOTOS;
use crate::validation::{RunData, ValidationSet};

/// Of the gallery's faces, each of which is drawn at most a few times.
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
    let Inputs {
        pairs,
        drawings,
        unpaired,
        gallery,
        mut validation,
        sources,
    } = inputs;
    let mut dataset = Dataset::new(photo_formats[0], &job.out)?;
    dataset.add_paired(pairs, drawings)?;
    let mut random = random(job.seed, 0);
    let is_pairs_only = job.photos.is_empty() || !job.sketches.is_empty() && gallery.is_empty();
    if !validation.is_empty() {
        split::exclude(&mut dataset.paired, |entry| &entry.path, &validation);
    } else if is_pairs_only || dataset.paired.len() >= FEWEST_PHOTOS {
        let held_out = split::hold_out(&mut dataset.paired, &mut random)?;
        validation.push((
            "held out".into(),
            held_out
                .into_iter()
                .flat_map(|it| cases_of(it, &mut random))
                .collect(),
        ));
    }
    if is_pairs_only {
        split::ensure_enough(dataset.paired.len())?;
    }

    // The gallery's photos are what will be searched, so all of them are trained on. Those whose
    // drawings are held out are trained on without those.
    let depicted = split::PhotoHashes::depicted_by(&validation);
    let mut taken: HashSet<_> = dataset
        .paired
        .iter()
        .filter_map(|entry| split::content(&entry.path))
        .collect();
    let mut fresh = |mut files: Vec<PhotoFile>| {
        files.retain(|file| split::content(&file.path).is_none_or(|content| taken.insert(content)));
        files
    };
    let gallery = fresh(gallery);
    let mut unpaired = fresh(unpaired);
    unpaired.retain(|file| !depicted.contains(&file.path));
    let own = dataset.study(&gallery, true)?;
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
    dataset.unpaired.extend(dataset.study(&unpaired, false)?);
    note(format!(
        "Training on {} photos with sketches and {} without.",
        dataset.paired.len(),
        dataset.unpaired.len()
    ));

    let set = |name: String, evidence, cases, distractors: &[PhotoFile]| {
        let trial = Trial::new(cases, distractors, &BTreeSet::from(photo_formats))?;
        anyhow::Ok(ValidationSet {
            name,
            evidence,
            trial,
        })
    };
    // Among a few held-out photos alone, every model would rank well.
    let distractors = &gallery[..gallery.len().min(DERIVED_DRAWINGS)];
    let drawn = validation
        .into_iter()
        .map(|(name, cases)| set(name, Evidence::Drawn, cases, distractors));
    let mut sets: Vec<_> = drawn.collect::<Result<_>>()?;
    if !derived.is_empty() {
        sets.push(set("these photos".into(), Evidence::Derived, derived, &[])?);
    }
    if job.start.is_some() && job.framing == Framing::Face {
        let folder = tempfile::tempdir()?;
        sets.push(set(
            "other faces".into(),
            Evidence::General,
            general(&dataset, folder.path())?,
            &[],
        )?);
    }
    let fingerprint = dataset.fingerprint()?;
    Ok((
        dataset,
        RunData {
            sources,
            sets,
            fingerprint,
        },
    ))
}

fn case(photo: &Path, drawing: Drawing) -> Case {
    Case {
        name: short_name(photo),
        photo: photo.into(),
        class: None,
        episode: Episode::Pen(drawing),
    }
}

fn cases_of(Entry { path, subject, .. }: Entry, random: &mut Random) -> Vec<Case> {
    let (mut sketches, mut drawings) = (subject.sketches, subject.drawings);
    for sketch in &mut sketches {
        StrokeOrder::any(random).reorder(sketch, random);
    }
    for drawing in &mut drawings {
        drawing.map_points(|point| subject.canvas.inward(point));
    }
    sketches
        .into_iter()
        .chain(drawings)
        .map(|drawing| case(&path, drawing))
        .collect()
}

/// Drawings of their own, which no training step has.
fn derive(entries: &[&Entry], count: usize, random: &mut Random) -> Vec<Case> {
    let chosen: Vec<_> = entries.sample(random, count).collect();
    let turns = chosen
        .iter()
        .cycle()
        .take(count.min(MOST_DRAWINGS_A_FACE * chosen.len()));
    turns
        .filter_map(|entry| Some(case(&entry.path, augment::derived(&entry.subject, random)?)))
        .collect()
}

/// Drawings of generated portraits, which stand for the faces that a gallery does not have.
fn general(dataset: &Dataset, folder: &Path) -> Result<Vec<Case>> {
    let save = |index| {
        SamplePortrait::new(GENERAL_SEED, index)
            .photo()
            .save(folder.join(format!("{index}.bmp")))
    };
    (0..GENERAL_PORTRAITS).into_par_iter().try_for_each(save)?;
    let entries = dataset.study(&list_folder(folder)?, true)?;
    Ok(derive(
        &Vec::from_iter(&entries),
        GENERAL_PORTRAITS,
        &mut random(GENERAL_SEED, 0),
    ))
}
