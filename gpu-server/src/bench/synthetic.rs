//! Vectors for a gallery that is larger than any folder at hand. They cluster as real ones do.

use anyhow::Result;
use rand::RngExt;
use sketchless_core::embedding::{Embedding, with_unit_length};
use sketchless_core::random::random;
use sketchless_core::search::Photos;

const MOST_PARENTS: usize = 4000;

/// A made-up photo's name, which sorts after the real names and is about as long as one.
pub fn name(place: usize) -> String {
    format!("~/{place:012}.jpg")
}

pub struct VectorGenerator(Vec<Embedding>);

impl VectorGenerator {
    pub fn of(photos: &Photos) -> Result<Self> {
        let parents =
            (0..photos.face_count().min(MOST_PARENTS)).map(|face| photos.vectors.exact(face));
        Ok(Self(parents.collect::<Result<_, _>>()?))
    }

    /// One real face, moved part of the way from a second to a third.
    pub fn vector(&self, place: usize) -> Embedding {
        let mut random = random(0, place as u64);
        let [base, from, to] = [(); 3].map(|()| &self.0[random.random_range(0..self.0.len())]);
        let share = random.random_range(0.2..0.7);
        let moved = (0..base.len()).map(|at| base[at] + share * (to[at] - from[at]));
        with_unit_length(moved.collect())
    }
}
