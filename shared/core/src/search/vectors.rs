//! Each embedding is kept twice: as one byte a number for the scan, and exactly for scoring the few
//! faces that come close.

use std::io;
use std::ops::Range;

use crate::embedding::Embedding;

/// A query of unit length becomes whole numbers at this scale, whose products cannot overflow.
const QUERY_SCALE: f32 = 16384.0;
/// A rough score is within this many deviations of the exact one, but for one in a billion.
const DEVIATIONS: f32 = 6.0;

/// Holds the exact embeddings. A search reads only a few dozen, so they need not be in memory.
pub trait ExactVectors: Send + Sync {
    fn push(&mut self, vector: &[f32]);
    fn get(&self, place: usize) -> io::Result<Embedding>;
}

impl ExactVectors for Vec<Embedding> {
    fn push(&mut self, vector: &[f32]) {
        Vec::push(self, vector.into());
    }

    fn get(&self, place: usize) -> io::Result<Embedding> {
        Ok(self[place].clone())
    }
}

pub struct Vectors {
    pub dimension: usize,
    codes: Vec<i8>,
    /// What one unit of each vector's codes is worth.
    steps: Vec<f32>,
    largest_step: f32,
    exact: Box<dyn ExactVectors>,
}

impl Default for Vectors {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

/// A query's embedding as whole numbers, for rough scoring.
pub struct RoughQuery(Vec<i16>);

impl RoughQuery {
    pub fn of(query: &[f32]) -> Self {
        let code = |value: &f32| (value * QUERY_SCALE).round() as i16;
        Self(query.iter().map(code).collect())
    }
}

impl Vectors {
    pub fn new(exact: impl ExactVectors + 'static) -> Self {
        Self {
            dimension: 0,
            codes: Vec::new(),
            steps: Vec::new(),
            largest_step: 0.0,
            exact: Box::new(exact),
        }
    }

    pub fn push(&mut self, vector: &[f32]) {
        let steps = vector.iter().map(|value| value.abs() / 127.0);
        let step = steps.fold(f32::MIN_POSITIVE, f32::max);
        // `round` is a slow call where the CPU's instructions are not known in advance.
        let code = |value: &f32| (value / step + 0.5f32.copysign(*value)) as i8;
        self.codes.extend(vector.iter().map(code));
        self.steps.push(step);
        (self.dimension, self.largest_step) = (vector.len(), self.largest_step.max(step));
        self.exact.push(vector);
    }

    pub fn exact(&self, place: usize) -> io::Result<Embedding> {
        self.exact.get(place)
    }

    /// Decodes a vector from its one-byte codes, which is close enough for a map or a first pass.
    pub fn rough(&self, place: usize) -> impl Iterator<Item = f32> + '_ {
        let codes = &self.codes[place * self.dimension..][..self.dimension];
        let value = move |&code: &i8| f32::from(code) * self.steps[place];
        codes.iter().map(value)
    }

    /// How far a rough score may be from the exact one. Each code is off by up to half a step.
    pub fn rounding_error(&self) -> f32 {
        let of_query = 1.0 / QUERY_SCALE;
        DEVIATIONS * self.largest_step.hypot(of_query) / 12f32.sqrt()
    }

    /// Fills `scores`, one for each of `places`, with the widest vector instructions that the CPU has.
    pub fn score_roughly(&self, query: &RoughQuery, places: Range<usize>, scores: &mut [f32]) {
        let codes = self.codes[places.start * self.dimension..places.end * self.dimension]
            .chunks_exact(self.dimension);
        let rows = codes.zip(&self.steps[places]).zip(scores);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for ((codes, step), score) in rows {
                    let mut sum = 0i32;
                    for (&code, &weight) in codes.iter().zip(&query.0) {
                        sum += i32::from(code) * i32::from(weight);
                    }
                    *score = sum as f32 * step / QUERY_SCALE;
                }
            },
        );
    }
}
