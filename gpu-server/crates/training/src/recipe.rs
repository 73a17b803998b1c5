//! The numbers that every run has.

use serde::{Deserialize, Serialize};
use sketchless_core::random::{Random, random};

const WARM_UP_SHARE: f64 = 0.05;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub steps: usize,
    pub batch: usize,
    pub learning_rate: f64,
    pub seed: u64,
}

/// What the user set in place of a recipe's own numbers.
pub struct Overrides {
    pub steps: Option<usize>,
    pub batch: Option<usize>,
    pub learning_rate: Option<f64>,
}

impl Overrides {
    pub(crate) fn apply(&self, recipe: Recipe) -> Recipe {
        Recipe {
            steps: self.steps.unwrap_or(recipe.steps),
            batch: self.batch.unwrap_or(recipe.batch),
            learning_rate: self.learning_rate.unwrap_or(recipe.learning_rate),
            seed: recipe.seed,
        }
    }
}

impl Recipe {
    /// The flags that give this recipe.
    pub fn flags(&self) -> String {
        let (steps, batch, rate, seed) = (self.steps, self.batch, self.learning_rate, self.seed);
        format!("--steps {steps} --batch {batch} --learning-rate {rate} --seed {seed}")
    }

    /// The rate rises linearly during the warm-up, then falls linearly to zero. Steps count from 1.
    pub fn learning_rate_at(&self, step: usize) -> f64 {
        let done = (step as f64 - 0.5) / self.steps as f64;
        self.learning_rate * (done / WARM_UP_SHARE).min((1.0 - done) / (1.0 - WARM_UP_SHARE))
    }

    /// A generator that depends only on the seed, step and slot, so a resumed run draws what an
    /// unbroken one would. Step 0 is for what is prepared before training.
    pub fn random(&self, step: usize, slot: usize) -> Random {
        random(self.seed, ((step as u64) << 32) + slot as u64)
    }
}
