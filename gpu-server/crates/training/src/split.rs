//! Keeps the photos of validation out of training.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use rand::seq::SliceRandom;
use sketchless_core::random::Random;
use sketchless_engine::PhotoSet;
use sketchless_pictures::photo;
use sketchless_terminal::note;

use crate::inputs::NamedCases;

pub const FEWEST_PHOTOS: usize = 8;
const MOST_HELD_OUT: usize = 200;

/// Takes a tenth of the subjects, each of which is a photo with its sketches.
pub fn hold_out<S>(subjects: &mut Vec<S>, random: &mut Random) -> Result<Vec<S>> {
    ensure_enough(subjects.len())?;
    subjects.shuffle(random);
    let count = (subjects.len() / 10).clamp(2, MOST_HELD_OUT);
    Ok(subjects.drain(..count).collect())
}

/// Chooses one photo in `one_in` to hold out, from among those that no forerunner is `known` to have
/// learned from. A photo's hash decides, so tuning again on the same photos holds out the same ones.
pub fn choose_held_out<'a>(
    photos: impl Iterator<Item = &'a Path>,
    one_in: usize,
    known: &PhotoSet,
    seed: u64,
) -> PhotoHashes {
    let all: HashSet<_> = photos.filter_map(file_hash).collect();
    let count = (all.len() / one_in).clamp(2, MOST_HELD_OUT);
    let mut unknown: Vec<_> = all.into_iter().filter(|it| !known.contains(it)).collect();
    unknown.sort_by_cached_key(|it| {
        *blake3::keyed_hash(it.as_bytes(), &seed.to_le_bytes()).as_bytes()
    });
    // One photo cannot be ranked against another.
    let count = if unknown.len() < 2 { 0 } else { count };
    PhotoHashes(unknown.into_iter().take(count).collect())
}

/// Drops the subjects whose `photo` is one that `validation` depicts.
pub fn exclude<S>(subjects: &mut Vec<S>, photo: impl Fn(&S) -> &Path, validation: &[NamedCases]) {
    let depicted = PhotoHashes::depicted_by(validation);
    let is_depicted = |subject: &mut S| depicted.contains(photo(subject));
    let excluded = subjects.extract_if(.., is_depicted).count();
    if excluded > 0 {
        note(format!(
            "Left {excluded} photos out of training, because validation uses them."
        ));
    }
}

/// Photos known by their bytes, since a copy of one is still that photo.
pub struct PhotoHashes(HashSet<blake3::Hash>);

impl PhotoHashes {
    pub fn depicted_by(validation: &[NamedCases]) -> Self {
        let cases = validation.iter().flat_map(|(_, cases)| cases);
        Self(cases.filter_map(|case| file_hash(&case.photo)).collect())
    }

    pub fn contains(&self, photo: &Path) -> bool {
        file_hash(photo).is_some_and(|hash| self.0.contains(&hash))
    }
}

/// The hash of a file's bytes. An unreadable file gives none, and is reported when it is decoded.
pub fn file_hash(path: &Path) -> Option<blake3::Hash> {
    photo::read(path).ok().map(|bytes| blake3::hash(&bytes))
}

pub fn ensure_enough(count: usize) -> Result<()> {
    ensure!(
        count >= FEWEST_PHOTOS,
        "training needs sketches of at least {FEWEST_PHOTOS} photos, and has {count}"
    );
    Ok(())
}
