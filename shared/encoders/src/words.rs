//! The table that has a row of meaning for each word.

use serde::{Deserialize, Serialize};
use sketchless_core::embedding::{Embedding, add_scaled};
use sketchless_core::words::Description;

use crate::packed;

/// What an absent thing counts for, against a present one. Most people lack most things, so it tells less.
pub const ABSENT_WEIGHT: f32 = -0.6;

#[derive(Serialize, Deserialize)]
pub struct WordTable {
    pub row_size: usize,
    #[serde(with = "packed::halves")]
    pub rows: Vec<f32>,
}

impl WordTable {
    pub fn embed(&self, description: &Description) -> Embedding {
        let mut sum = vec![0.0; self.row_size];
        for (rows, weight) in description.rows().into_iter().zip([1.0, ABSENT_WEIGHT]) {
            for row in rows {
                add_scaled(&mut sum, &self.rows[row * self.row_size..], weight);
            }
        }
        sum
    }
}
