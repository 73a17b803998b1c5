//! Keeps the photos of validation out of training.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rand::seq::SliceRandom;

use super::job::ValidationSet;
use crate::data::Random;
use crate::terminal::note;

const FEWEST_PHOTOS: usize = 8;
const MOST_HELD_OUT: usize = 200;

/// Takes a tenth of the subjects, each of which is a photo with its sketches.
pub fn hold_out<S>(subjects: &mut Vec<S>, random: &mut Random) -> Result<Vec<S>> {
    ensure_enough(subjects.len())?;
    subjects.shuffle(random);
    let count = (subjects.len() / 10).clamp(2, MOST_HELD_OUT);
    Ok(subjects.drain(..count).collect())
}

/// Drops the subjects whose `photo` is one that `validation` depicts.
pub fn exclude<S>(
    subjects: &mut Vec<S>,
    photo: impl Fn(&S) -> &Path,
    validation: &[ValidationSet],
) -> Result<()> {
    let depicted = depicted(validation);
    let excluded = subjects
        .extract_if(.., |subject| depicted.contains(photo(subject)))
        .count();
    if excluded > 0 {
        note(format!(
            "Left {excluded} photos out of training, because validation uses them."
        ));
    }
    ensure_enough(subjects.len())
}

pub fn depicted(validation: &[ValidationSet]) -> BTreeSet<PathBuf> {
    let cases = validation.iter().flat_map(|(_, cases)| cases);
    cases.map(|case| case.photo.clone()).collect()
}

fn ensure_enough(count: usize) -> Result<()> {
    ensure!(
        count >= FEWEST_PHOTOS,
        "training needs sketches of at least {FEWEST_PHOTOS} photos, and has {count}"
    );
    Ok(())
}
