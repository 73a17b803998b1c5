//! Seeded random numbers.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A generator whose output is the same on every platform and in every release of `rand`.
pub type Random = ChaCha8Rng;

/// The `stream`-th of the independent generators that one seed gives.
pub fn random(seed: u64, stream: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream(stream);
    random
}

/// Close to a normal distribution of this deviation, but never beyond three times it.
pub fn roughly_normal(random: &mut Random, deviation: f32) -> f32 {
    (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f32>() * deviation
}
